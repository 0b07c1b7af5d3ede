// The operations that move cells, on both halves of a twin.
#pragma once

#include <selvage/array/value.hpp>

#include "array/plans/twin_program.hpp"

namespace selvage::test::twin {

inline std::vector<Boundary> boundaries_of(const Walls& walls) {
  std::vector<Boundary> list(walls.size());
  for (std::size_t a = 0; a < walls.size(); ++a) list[a] = boundary_of(walls[a]);
  return list;
}

inline std::vector<Window> whole(const Ints& shape) {
  std::vector<Window> windows(shape.size());
  for (std::size_t a = 0; a < shape.size(); ++a) windows[a] = {0, shape[a], 1};
  return windows;
}

template <class T>
Twin<T> rotate(const Twin<T>& x, int axis, Index k) {
  return x.then(selvage::rotate(x.value, axis, k), [=] { return rolled(*x.slot, axis, k); });
}

template <class T>
std::vector<Twin<T>> multi_rotate(const Twin<T>& x, int axis, Index left, Index right) {
  std::vector<Twin<T>> results;
  for (const Value<T>& value : selvage::multi_rotate(x.value, axis - x.axes(), left, right)) {
    results.push_back(
        x.then(value, [=, k = left - std::ssize(results)] { return rolled(*x.slot, axis, k); }));
  }
  return results;
}

template <class T>
Twin<T> shift(const Twin<T>& x, int axis, Index k, const Walls& walls) {
  return x.then(selvage::shift(x.value, axis, k, boundaries_of(walls)), [=] {
    return Dense<T>::make(x.shape(), [&](Ints index) {
      index[axis] += k;
      return padded_at(*x.slot, std::move(index), walls);
    });
  });
}

template <class T>
Twin<T> slice(const Twin<T>& x, const std::vector<Window>& windows) {
  return x.then(selvage::slice(x.value, ranges_of(windows)), [=] { return sliced(*x.slot, windows); });
}

template <class T>
std::vector<Twin<T>> multi_slice(const Twin<T>& x, std::vector<Window> windows, int axis, Index left,
                                 Index right) {
  const std::vector<Value<T>> values = selvage::multi_slice(x.value, ranges_of(windows), axis, left, right);
  windows[axis].end -= left + right;
  std::vector<Twin<T>> results;
  for (const Value<T>& value : values) {
    results.push_back(x.then(value, [=] { return sliced(*x.slot, windows); }));
    ++windows[axis].start;
    ++windows[axis].end;
  }
  return results;
}

template <class T>
Twin<T> update_slice(const Twin<T>& x, const Twin<T>& part, const std::vector<Window>& windows) {
  return x.then(selvage::update_slice(x.value, part.value, ranges_of(windows)),
                [=] { return updated(*x.slot, *part.slot, windows); });
}

template <class T>
Twin<T> transpose(const Twin<T>& x, const Ints& order) {
  return x.then(selvage::transpose(x.value, order), [=] { return permuted(*x.slot, order); });
}

/// `value` has the cells of `x` in the same order.
template <class T>
Twin<T> same_cells(const Twin<T>& x, const Value<T>& value, const Ints& shape) {
  return x.then(value, [=] { return Dense<T>{shape, x.slot->cells}; });
}

template <class T>
Twin<T> reshape(const Twin<T>& x, const Ints& shape) {
  return same_cells(x, selvage::reshape(x.value, shape), shape);
}

template <class T>
Twin<T> expand_dims(const Twin<T>& x, int axis) {
  return same_cells(x, selvage::expand_dims(x.value, axis), with_axis(x.shape(), axis, 1));
}

template <class T>
Twin<T> squeeze(const Twin<T>& x, int axis) {
  return same_cells(x, selvage::squeeze(x.value, axis), without_axis(x.shape(), axis));
}

template <class T>
Twin<T> broadcast(const Twin<T>& x, const Grid& grid) {
  return x.then(selvage::broadcast(x.value, grid),
                [=, shape = Ints(grid.shape())] { return stretched(*x.slot, shape); });
}

}  // namespace selvage::test::twin
