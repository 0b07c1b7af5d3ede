// The XML file through which ParaView and VisIt read a series.
#pragma once

#include <selvage/geometry/indices.hpp>
#include <string>
#include <utility>
#include <vector>

namespace selvage::driver {

/// The name of an axis, and of its coordinates in a series. The last three are z, y and x.
[[nodiscard]] std::string axis_name(int axis, int axes);

/// "run.xdmf" for "run.h5".
[[nodiscard]] std::string xdmf_path(const std::string& series);

/// Whether XDMF can refer to a file at that path: it has no way to escape a colon or a control character.
[[nodiscard]] bool suits_xdmf(const std::string& series);

/// The fields have at most three axes, and are given at the centres of their cells. Each has a name and a
/// cell size: 1 for bytes, and otherwise that of a floating type.
[[nodiscard]] std::string xdmf_text(const std::string& series, const Shape& shape,
                                    const std::vector<std::pair<std::string, std::size_t>>& fields,
                                    const std::vector<Index>& steps, double dt);

}  // namespace selvage::driver
