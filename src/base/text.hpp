// The pieces of error messages.
#pragma once

#include <fmt/format.h>

#include <selvage/geometry/cell_type.hpp>
#include <selvage/geometry/error.hpp>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <string>
#include <utility>

#include "base/quoting.hpp"

namespace selvage::detail {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// The value of an environment variable, which is empty if it is not set.
[[nodiscard]] std::string_view environment(const char* name);

/// What the caller calls the first axis, cell or item of a list: 0, or 1 during a call from Fortran.
[[nodiscard]] Index& first_index();

/// An axis, an index or a position in a list, as the caller counts.
[[nodiscard]] inline Index counted(Index index) { return index + first_index(); }

/// "2.5", "true" or "(0, 1)"; or "..." for a type that kernels cannot compute with.
[[nodiscard]] std::string cell_text(CellType type, const std::byte* cell);

/// "32x48", or "()" with no axes.
[[nodiscard]] std::string shape_text(std::span<const Index> shape);

/// "(3, -1)"
[[nodiscard]] std::string point_text(std::span<const Index> point);

/// "512 B", "1.5 MiB"
[[nodiscard]] std::string bytes_text(double bytes);

/// "1 axis", "3 axes"
[[nodiscard]] std::string axes_text(Index axes);

/// `axis` counted from the first. Throws an error in `call` if there is no such axis.
[[nodiscard]] int checked_axis(const char* call, Index axis, int axes);

}  // namespace selvage::detail
