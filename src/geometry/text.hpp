// Boxes, widths and walls in error messages.
#pragma once

#include <selvage/geometry/boundary.hpp>
#include <selvage/geometry/box.hpp>
#include <selvage/geometry/stencil.hpp>

#include "base/text.hpp"

namespace selvage::detail {

/// "[0:4, 2:6]", which for Fortran is "[1:4, 3:6]"
[[nodiscard]] std::string box_text(const Box& box);

/// "2" if every side has that width, or else "{{2, 3}, {0, 0}}".
[[nodiscard]] std::string widths_text(const PerAxis<Width>& widths);

/// "periodic", "negated reflect"
[[nodiscard]] std::string wall_text(const Wall& wall);

/// Describes the boundaries, as in "periodic, edge/open".
[[nodiscard]] std::string walls_text(const Boundaries& boundaries, int axes);

/// Whether copies can negate cells of that type.
[[nodiscard]] bool has_sign(CellType type);

/// Throws an error in `call` if the wall flips signs that cells of `type` do not have.
void require_negatable(const char* call, const Wall& wall, CellType type);

}  // namespace selvage::detail
