// Padding, joining, lists of points and series, on both halves of a twin. The meanings are NumPy's.
#pragma once

#include "array/plans/twin_arithmetic.hpp"
#include "array/plans/twin_movements.hpp"

namespace selvage::test::twin {

using Points = std::vector<Ints>;

inline Points random_points(Random& random, const Ints& shape, Index count) {
  Points points;
  while (std::ssize(points) < count) {
    Ints point;
    for (const Index extent : shape) point.push_back(random.between(0, extent - 1));
    points.push_back(!points.empty() && random.one_in(5) ? points.back() : point);
  }
  return points;
}

inline Index place_of(const Ints& shape, const Ints& point) {
  Index place = 0;
  for (std::size_t a = 0; a < shape.size(); ++a) place = place * shape[a] + point[a];
  return place;
}

template <class T>
Twin<T> flip(const Twin<T>& x, int axis) {
  return x.then(selvage::flip(x.value, axis), [=] {
    return Dense<T>::make(x.shape(), [&](Ints index) {
      index[axis] = x.shape()[axis] - 1 - index[axis];
      return x.slot->at(index);
    });
  });
}

template <class T>
Twin<T> pad(const Twin<T>& x, const std::vector<Width>& widths, const Walls& walls) {
  Ints shape = x.shape();
  for (int a = 0; a < x.axes(); ++a) shape[a] += widths[a].below + widths[a].above;
  return x.then(selvage::pad(x.value, widths, boundaries_of(walls)), [=] {
    return Dense<T>::make(shape, [&](Ints index) {
      for (int a = 0; a < x.axes(); ++a) index[a] -= widths[a].below;
      return padded_at(*x.slot, std::move(index), walls);
    });
  });
}

template <class T>
std::vector<Value<T>> values_of(const std::vector<Twin<T>>& parts) {
  std::vector<Value<T>> values(parts.size());
  std::ranges::transform(parts, values.begin(), &Twin<T>::value);
  return values;
}

template <class T>
Twin<T> concatenate(const std::vector<Twin<T>>& parts, int axis) {
  Ints shape = parts.front().shape();
  shape[axis] = 0;
  for (const Twin<T>& part : parts) shape[axis] += part.shape()[axis];
  return parts.front().then(selvage::concatenate(values_of(parts), axis), [=] {
    return Dense<T>::make(shape, [&](Ints index) {
      auto part = parts.begin();
      for (; index[axis] >= part->shape()[axis]; ++part) index[axis] -= part->shape()[axis];
      return part->slot->at(index);
    });
  });
}

template <class T>
Twin<T> stack(const std::vector<Twin<T>>& parts, int axis) {
  return parts.front().then(selvage::stack(values_of(parts), axis), [=] {
    return Dense<T>::make(with_axis(parts.front().shape(), axis, std::ssize(parts)), [&](const Ints& index) {
      return parts[index[axis]].slot->at(without_axis(index, axis));
    });
  });
}

template <class T>
Twin<T> take(const Twin<T>& x, const Points& points) {
  return x.then(selvage::take(x.value, {points.begin(), points.end()}), [=] {
    return cellwise<T>({std::ssize(points)}, [&](Index p) { return x.slot->at(points[p]); });
  });
}

template <class T>
Twin<T> add_at(const Twin<T>& x, const Points& points, const Twin<T>& values) {
  return x.then(selvage::add_at(x.value, {points.begin(), points.end()}, values.value), [=] {
    Dense<T> result = *x.slot;
    for (Index p = 0; p < std::ssize(points); ++p) {
      T& cell = result.cells[place_of(result.shape, points[p])];
      cell = meaning(Binary::add, cell, nth_cell(*values.slot, p));
    }
    return result;
  });
}

template <class T>
Twin<T> slice_at(const Twin<T>& x, int axis, const Twin<int>& i) {
  return x.then(selvage::slice_at(x.value, axis, selvage::cast<Index>(i.value)), [=] {
    const Index at = std::clamp<Index>(i.slot->cells.front(), 0, x.shape()[axis] - 1);
    return Dense<T>::make(without_axis(x.shape(), axis),
                          [&](const Ints& index) { return x.slot->at(with_axis(index, axis, at)); });
  });
}

/// An operator whose operands are broadcast to `shape` with no call of `broadcast`.
template <class T>
Twin<T> spread(Binary op, const Twin<T>& a, const Twin<T>& b, const Ints& shape) {
  return a.then(recorded(op, a.value, b.value), [=] {
    const Dense<T> first = stretched(*a.slot, shape);
    const Dense<T> second = stretched(*b.slot, shape);
    return cellwise<T>(shape, [&](Index i) { return meaning(op, first.cells[i], second.cells[i]); });
  });
}

/// An update whose part is broadcast, and whose bounds count from the end where they can.
template <class T>
Twin<T> assign(const Twin<T>& x, const Twin<T>& part, const std::vector<Window>& windows) {
  Ranges ranges;
  for (int a = 0; a < x.axes(); ++a) {
    const auto [start, end, step] = windows[a];
    const Index n = x.shape()[a];
    ranges.push_back({start < n ? start - n : start, end < n ? end - n : to_end, step});
  }
  return x.then(selvage::update_slice(x.value, part.value, ranges),
                [=] { return updated(*x.slot, stretched(*part.slot, shape_of(windows)), windows); });
}

}  // namespace selvage::test::twin
