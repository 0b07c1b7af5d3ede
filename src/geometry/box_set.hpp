// Set operations on boxes with equal numbers of axes.
#pragma once

#include <selvage/geometry/box.hpp>
#include <vector>

namespace selvage::detail {

/// The box from the origin with that shape.
[[nodiscard]] Box box_of(const Shape& shape);

/// The strides of the cells of `box`, dense and row-major, if each takes `unit`.
[[nodiscard]] Point dense_strides(const Box& box, Index unit = 1);

/// Returns the cells that are in both, which may be none.
[[nodiscard]] Box intersection(const Box& a, const Box& b);

/// Returns the smallest box around both. It ignores an empty box, and a `Box{}` beside one that has axes.
[[nodiscard]] Box hull(const Box& a, const Box& b);
[[nodiscard]] Box hull(const std::vector<Box>& boxes);

[[nodiscard]] Box moved(Box box, const Point& offset);

/// Returns the cells at any of `offsets` from any cell of `box`. Neither may be empty.
[[nodiscard]] Box dilated(Box box, const Box& offsets);

/// The box of just the offset 0.
[[nodiscard]] Box no_offset(int axes);

/// Disjoint, non-empty boxes that cover the cells of `box` outside `hole`. Earlier axes get the larger slabs.
[[nodiscard]] std::vector<Box> difference(const Box& box, const Box& hole);

/// Disjoint, non-empty boxes that cover the same cells as `boxes`, with rows as long as can be. The result
/// depends on those cells alone.
[[nodiscard]] std::vector<Box> disjoint_union(std::vector<Box> boxes);

}  // namespace selvage::detail
