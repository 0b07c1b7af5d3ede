#include "geometry/box_set.hpp"

#include <algorithm>
#include <compare>

namespace selvage::detail {

namespace {

/// Orders boxes by their bounds on the axes from `first`, leaving out `skipped`.
std::strong_ordering compare(const Box& x, const Box& y, int first, int skipped = -1) {
  for (int a = first; a < x.axes(); ++a) {
    if (a == skipped) continue;
    if (x.lo[a] != y.lo[a]) return x.lo[a] <=> y.lo[a];
    if (x.hi[a] != y.hi[a]) return x.hi[a] <=> y.hi[a];
  }
  return std::strong_ordering::equal;
}

/// Joins the boxes that touch along `axis` and are equal on the others. The thousands of windows of a wide
/// multi-op become one box here, before the quadratic sweep sees them.
void join_along(std::vector<Box>& boxes, int axis) {
  std::sort(boxes.begin(), boxes.end(), [&](const Box& x, const Box& y) {
    const auto order = compare(x, y, 0, axis);
    return std::is_eq(order) ? x.lo[axis] < y.lo[axis] : std::is_lt(order);
  });
  std::size_t kept = 0;
  for (const Box& box : boxes) {
    Box* last = kept > 0 ? &boxes[kept - 1] : nullptr;
    if (last != nullptr && std::is_eq(compare(*last, box, 0, axis)) && box.lo[axis] <= last->hi[axis]) {
      last->hi[axis] = std::max(last->hi[axis], box.hi[axis]);
    } else {
      boxes[kept++] = box;
    }
  }
  boxes.resize(kept);
}

/// The union on the axes from `axis`, as slabs across it. Bounds on earlier axes are left for the caller.
std::vector<Box> sweep(const std::vector<Box>& boxes, int axis) {
  if (boxes.size() <= 1) return boxes;
  if (axis == boxes.front().axes()) return {boxes.front()};
  std::vector<Index> planes;
  for (const Box& box : boxes) planes.insert(planes.end(), {box.lo[axis], box.hi[axis]});
  std::sort(planes.begin(), planes.end());
  planes.erase(std::unique(planes.begin(), planes.end()), planes.end());

  std::vector<Box> result;
  std::size_t previous = 0;  // where the last slab starts in `result`
  for (std::size_t i = 0; i + 1 < planes.size(); ++i) {
    std::vector<Box> crossing;
    for (const Box& box : boxes) {
      if (box.lo[axis] <= planes[i] && planes[i] < box.hi[axis]) crossing.push_back(box);
    }
    const std::vector<Box> slab = sweep(crossing, axis + 1);
    const auto alike = [&](const Box& x, const Box& y) { return std::is_eq(compare(x, y, axis + 1)); };
    if (!std::equal(slab.begin(), slab.end(), result.begin() + previous, result.end(), alike)) {
      previous = result.size();
      for (const Box& box : slab) result.emplace_back(box).lo[axis] = planes[i];
    }
    for (std::size_t b = previous; b < result.size(); ++b) result[b].hi[axis] = planes[i + 1];
  }
  return result;
}

}  // namespace

Box box_of(const Shape& shape) { return {Point::filled(shape.axes(), 0), shape}; }

Point dense_strides(const Box& box, Index unit) {
  Point strides = Point::filled(box.axes(), unit);
  for (int a = box.axes() - 1; a > 0; --a) strides[a - 1] = strides[a] * box.extent(a);
  return strides;
}

Box intersection(const Box& a, const Box& b) {
  Box result = a;
  for (int axis = 0; axis < a.axes(); ++axis) {
    result.lo[axis] = std::max(a.lo[axis], b.lo[axis]);
    result.hi[axis] = std::max(result.lo[axis], std::min(a.hi[axis], b.hi[axis]));
  }
  return result;
}

Box hull(const Box& a, const Box& b) {
  if (a.axes() != b.axes()) return a.axes() > b.axes() ? a : b;
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  Box result = a;
  for (int axis = 0; axis < a.axes(); ++axis) {
    result.lo[axis] = std::min(a.lo[axis], b.lo[axis]);
    result.hi[axis] = std::max(a.hi[axis], b.hi[axis]);
  }
  return result;
}

Box hull(const std::vector<Box>& boxes) {
  Box result;
  for (const Box& box : boxes) result = hull(result, box);
  return result;
}

Box moved(Box box, const Point& offset) {
  for (int a = 0; a < box.axes(); ++a) {
    box.lo[a] += offset[a];
    box.hi[a] += offset[a];
  }
  return box;
}

Box dilated(Box box, const Box& offsets) {
  for (int a = 0; a < box.axes(); ++a) {
    box.lo[a] += offsets.lo[a];
    box.hi[a] += offsets.hi[a] - 1;
  }
  return box;
}

Box no_offset(int axes) { return box_of(Shape::filled(axes, 1)); }

std::vector<Box> difference(const Box& box, const Box& hole) {
  if (box.empty()) return {};
  const Box common = intersection(box, hole);
  if (common.empty()) return {box};
  std::vector<Box> result;
  Box rest = box;
  for (int a = 0; a < box.axes(); ++a) {
    if (rest.lo[a] < common.lo[a]) result.emplace_back(rest).hi[a] = common.lo[a];
    if (common.hi[a] < rest.hi[a]) result.emplace_back(rest).lo[a] = common.hi[a];
    rest.lo[a] = common.lo[a];
    rest.hi[a] = common.hi[a];
  }
  return result;
}

std::vector<Box> disjoint_union(std::vector<Box> boxes) {
  std::erase_if(boxes, [](const Box& box) { return box.empty(); });
  if (boxes.size() <= 1) return boxes;
  for (int axis = boxes.front().axes() - 1; axis >= 0; --axis) join_along(boxes, axis);
  return sweep(boxes, 0);
}

}  // namespace selvage::detail
