// The cells that slices select. `call` is the name of the operation in the errors for bad arguments.
#pragma once

#include <selvage/geometry/range.hpp>
#include <vector>

#include "geometry/decomposition.hpp"

namespace selvage::detail {

/// The most results of one multi-op.
inline constexpr Index max_results = 65536;

/// The number of results, `left + right + 1`.
Index checked_result_count(const char* call, Index left, Index right);

/// One slice per axis of `shape`.
[[nodiscard]] std::vector<Stride> checked_slices(const char* call, const Shape& shape, const Ranges& ranges);

/// The slices of each result of a multi-slice.
[[nodiscard]] std::vector<std::vector<Stride>> checked_windows(const char* call, const Shape& shape,
                                                               const Ranges& ranges, Index axis, Index left,
                                                               Index right);

[[nodiscard]] Shape shape_of(const std::vector<Stride>& slices);

/// Returns the decomposition of the selected cells on which each stays on its rank.
[[nodiscard]] Decomposition sliced(Decomposition source, const std::vector<Stride>& slices);

/// The box of the selected cells, if they have no gaps.
[[nodiscard]] std::optional<Box> box_of(const std::vector<Stride>& slices);

}  // namespace selvage::detail
