// Set operations on boxes with equal numbers of axes.
#pragma once

#include <selvage/geometry/box.hpp>
#include <vector>

namespace selvage::detail {

/// The box from the origin with that shape.
[[nodiscard]] Box box_of(const Shape& shape);

/// May be empty.
[[nodiscard]] Box intersection(const Box& a, const Box& b);

/// Disjoint, non-empty boxes that cover the cells of `box` outside `hole`. Earlier axes get the larger slabs.
[[nodiscard]] std::vector<Box> difference(const Box& box, const Box& hole);

/// Disjoint, non-empty boxes that cover the same cells as `boxes`, with rows as long as can be. The result
/// depends on those cells alone.
[[nodiscard]] std::vector<Box> disjoint_union(std::vector<Box> boxes);

}  // namespace selvage::detail
