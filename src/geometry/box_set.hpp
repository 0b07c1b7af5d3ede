// Set operations on boxes with equal numbers of axes.
#pragma once

#include <selvage/geometry/box.hpp>
#include <vector>

namespace selvage::detail {

/// The box from the origin with that shape.
[[nodiscard]] Box box_of(const Shape& shape);

/// The strides of the cells of `box`, dense and row-major, if each takes `unit`.
[[nodiscard]] Point dense_strides(const Box& box, Index unit = 1);

/// May be empty.
[[nodiscard]] Box intersection(const Box& a, const Box& b);

/// The least box around both. An empty one does not count, nor does `Box{}` beside one that has axes.
[[nodiscard]] Box hull(const Box& a, const Box& b);

[[nodiscard]] Box moved(Box box, const Point& offset);

/// The cells that lie at any of `offsets` from a cell of `box`. Neither is empty.
[[nodiscard]] Box dilated(Box box, const Box& offsets);

/// The box of just the offset 0.
[[nodiscard]] Box no_offset(int axes);

/// Disjoint, non-empty boxes that cover the cells of `box` outside `hole`. Earlier axes get the larger slabs.
[[nodiscard]] std::vector<Box> difference(const Box& box, const Box& hole);

/// Disjoint, non-empty boxes that cover the same cells as `boxes`, with rows as long as can be. The result
/// depends on those cells alone.
[[nodiscard]] std::vector<Box> disjoint_union(std::vector<Box> boxes);

}  // namespace selvage::detail
