// The eager operations. Each is collective, makes at most one exchange, and moves cells bit for bit.
//
// A result lies on the grid of the first operand. The forms that take their results as a last argument write
// into existing arrays of the right shape, on any grids, and allocate nothing when they are repeated.
#pragma once

#include <selvage/array/array.hpp>
#include <selvage/array/movement.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage {

namespace detail {

template <class T>
using Results = std::type_identity_t<std::span<const Array<T>>>;

template <class T>
std::vector<Array<T>> run_all(const Movement& movement, const Array<T>& x) {
  std::vector<Array<T>> results;
  for (AnyArray& result : run(movement, x)) results.emplace_back(std::move(result));
  return results;
}

template <class T>
Array<T> run_one(const Movement& movement, const Array<T>& x) {
  return Array<T>(std::move(run(movement, x).front()));
}

}  // namespace detail

/// Copies `from` to `to`, whatever their grids.
template <class T>
void copy(const Array<T>& from, const Array<T>& to) {
  detail::run({.kind = detail::Movement::Kind::copy}, from, {&to, 1});
}

/// Copies the owned cells of a field to an array on any grid. The array has the view's axes in the view's
/// order, without ghosts. On a staggered axis it has one more point than the grid, or, if that is periodic,
/// as many.
template <class T>
void copy(const Field& from, const Array<T>& to) {
  detail::run_copy(from, to, true);
}

/// The reverse. The field's ghosts are left as they are.
template <class T>
void copy(const Array<T>& from, const Field& to) {
  detail::run_copy(to, from, false);
}

/// `out[j] = x[(j + k) mod n]` along `axis`: left by any k.
template <class T>
[[nodiscard]] Array<T> rotate(const Array<T>& x, Index axis, Index k) {
  return detail::run_one({.kind = detail::Movement::Kind::rotate, .axis = axis, .amount = k}, x);
}

template <class T>
void rotate(const Array<T>& x, Index axis, Index k, const Array<T>& result) {
  detail::run({.kind = detail::Movement::Kind::rotate, .axis = axis, .amount = k}, x, {&result, 1});
}

/// `left + right + 1` results; result i is `rotate(x, axis, left - i)`.
template <class T>
[[nodiscard]] std::vector<Array<T>> multi_rotate(const Array<T>& x, Index axis, Index left, Index right) {
  return detail::run_all(
      {.kind = detail::Movement::Kind::multi_rotate, .axis = axis, .left = left, .right = right}, x);
}

template <class T>
void multi_rotate(const Array<T>& x, Index axis, Index left, Index right, detail::Results<T> results) {
  detail::run({.kind = detail::Movement::Kind::multi_rotate, .axis = axis, .left = left, .right = right}, x,
              {results.data(), results.size()});
}

/// `out[j] = x[j + k]` along `axis`, with `boundary` past the ends.
template <class T>
[[nodiscard]] Array<T> shift(const Array<T>& x, Index axis, Index k, const Boundaries& boundary) {
  return detail::run_one(
      {.kind = detail::Movement::Kind::shift, .axis = axis, .amount = k, .boundaries = &boundary}, x);
}

template <class T>
void shift(const Array<T>& x, Index axis, Index k, const Boundaries& boundary, const Array<T>& result) {
  detail::run({.kind = detail::Movement::Kind::shift, .axis = axis, .amount = k, .boundaries = &boundary}, x,
              {&result, 1});
}

/// `x[start:end:step, ...]`. The cells stay on the ranks that own them.
template <class T>
[[nodiscard]] Array<T> slice(const Array<T>& x, const Ranges& ranges) {
  return detail::run_one({.kind = detail::Movement::Kind::slice, .ranges = &ranges}, x);
}

template <class T>
void slice(const Array<T>& x, const Ranges& ranges, const Array<T>& result) {
  detail::run({.kind = detail::Movement::Kind::slice, .ranges = &ranges}, x, {&result, 1});
}

/// `left + right + 1` results; on `axis`, result i is `x[start + i : end - (left + right) + i : step]`.
/// All of them lie where result `left` does as a plain slice.
template <class T>
[[nodiscard]] std::vector<Array<T>> multi_slice(const Array<T>& x, const Ranges& ranges, Index axis,
                                                Index left, Index right) {
  return detail::run_all({.kind = detail::Movement::Kind::multi_slice,
                          .axis = axis,
                          .left = left,
                          .right = right,
                          .ranges = &ranges},
                         x);
}

template <class T>
void multi_slice(const Array<T>& x, const Ranges& ranges, Index axis, Index left, Index right,
                 detail::Results<T> results) {
  detail::run({.kind = detail::Movement::Kind::multi_slice,
               .axis = axis,
               .left = left,
               .right = right,
               .ranges = &ranges},
              x, {results.data(), results.size()});
}

/// A copy of `x` with `x[ranges] = part`.
template <class T>
[[nodiscard]] Array<T> update_slice(const Array<T>& x, const Array<T>& part, const Ranges& ranges) {
  return Array<T>(detail::run_update_slice(x, part, ranges));
}

/// Axis a of the result is axis `permutation[a]` of `x`. Every cell stays on its rank.
template <class T>
[[nodiscard]] Array<T> transpose(const Array<T>& x, const Point& permutation) {
  return detail::run_one({.kind = detail::Movement::Kind::transpose, .numbers = &permutation}, x);
}

/// With the axes reversed.
template <class T>
[[nodiscard]] Array<T> transpose(const Array<T>& x) {
  return detail::run_one({.kind = detail::Movement::Kind::transpose}, x);
}

/// The same cells in row-major order, on the default grid of `shape`. One extent may be -1, for what is left.
template <class T>
[[nodiscard]] Array<T> reshape(const Array<T>& x, const Shape& shape) {
  return detail::run_one({.kind = detail::Movement::Kind::reshape, .numbers = &shape}, x);
}

/// With a new axis of one cell, which is `axis` of the result.
template <class T>
[[nodiscard]] Array<T> expand_dims(const Array<T>& x, Index axis) {
  return detail::run_one({.kind = detail::Movement::Kind::expand_dims, .axis = axis}, x);
}

/// Without `axis`, which has one cell.
template <class T>
[[nodiscard]] Array<T> squeeze(const Array<T>& x, Index axis) {
  return detail::run_one({.kind = detail::Movement::Kind::squeeze, .axis = axis}, x);
}

/// `x` on `grid`, repeated along the grid's first axes and along its own axes of one cell.
template <class T>
[[nodiscard]] Array<T> broadcast(const Array<T>& x, const Grid& grid) {
  return detail::run_one({.kind = detail::Movement::Kind::broadcast, .grid = &grid}, x);
}

}  // namespace selvage
