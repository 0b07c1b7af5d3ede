// Slow, obvious, serial meanings of the operations that support/oracle.hpp lacks. Nothing here calls the
// library.
#pragma once

#include <utility>

#include "array/plans/cell_meanings.hpp"
#include "array/plans/exact_sum.hpp"
#include "support/oracle.hpp"

namespace selvage::test {

/// The low and the high side of each axis.
using Walls = std::vector<std::pair<Side, Side>>;

/// The cell at an index that may lie past the ends. The last axis is padded last, so it is undone first.
template <class T>
T padded_at(const Dense<T>& x, Ints index, const Walls& walls) {
  bool negate = false;
  const auto with_sign = [&](T cell) { return negate ? meaning(Unary::negate, cell) : cell; };
  for (std::size_t a = index.size(); a-- > 0;) {
    const Side& side = index[a] < 0 ? walls[a].first : walls[a].second;
    const Landing landing = land(index[a], x.shape[a], side);
    if (!landing.index) return with_sign(static_cast<T>(side.value));
    index[a] = *landing.index;
    negate = negate != landing.negate;
  }
  return with_sign(x.at(index));
}

/// Cell i in row-major order. An array with no axes has its one cell everywhere.
template <class T>
T nth_cell(const Dense<T>& x, std::int64_t i) {
  return x.cells[x.shape.empty() ? 0 : i];
}

/// The array whose cell i in row-major order is `cell(i)`.
template <class T, class Cell>
Dense<T> cellwise(const Ints& shape, const Cell& cell) {
  Dense<T> result{shape, std::vector<T>(cell_count(shape))};
  for (std::int64_t i = 0; i < std::ssize(result.cells); ++i) result.cells[i] = cell(i);
  return result;
}

template <class T>
Dense<T> permuted(const Dense<T>& x, const Ints& order) {
  Ints shape;
  for (const auto axis : order) shape.push_back(x.shape[axis]);
  return Dense<T>::make(shape, [&](const Ints& index) {
    Ints source(index.size());
    for (std::size_t a = 0; a < index.size(); ++a) source[order[a]] = index[a];
    return x.at(source);
  });
}

template <class T>
Dense<T> stretched(const Dense<T>& x, const Ints& shape) {
  return Dense<T>::make(shape, [&](const Ints& index) {
    Ints source(index.end() - std::ssize(x.shape), index.end());
    for (std::size_t a = 0; a < source.size(); ++a) source[a] = x.shape[a] == 1 ? 0 : source[a];
    return x.at(source);
  });
}

inline Ints with_axis(Ints list, int axis, std::int64_t item) {
  list.insert(list.begin() + axis, item);
  return list;
}

inline Ints without_axis(Ints list, int axis) {
  list.erase(list.begin() + axis);
  return list;
}

template <class T>
T total_of(Binary op, const std::vector<T>& cells) {
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Binary::add) return exact_sum(cells);
  }
  if (cells.empty()) return op == Binary::multiply ? 1 : 0;
  T total = cells.front();
  for (std::size_t i = 1; i < cells.size(); ++i) total = meaning(op, total, cells[i]);
  return total;
}

/// The reduction over one axis, or over all.
template <class T>
Dense<T> folded(Binary op, const Dense<T>& x, std::optional<int> axis) {
  if (!axis) return {{}, {total_of(op, x.cells)}};
  return Dense<T>::make(without_axis(x.shape, *axis), [&](const Ints& index) {
    std::vector<T> line(x.shape[*axis]);
    for (std::int64_t i = 0; i < std::ssize(line); ++i) line[i] = x.at(with_axis(index, *axis, i));
    return total_of(op, line);
  });
}

}  // namespace selvage::test
