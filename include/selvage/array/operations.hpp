// The movements, which move cells bit for bit. On an Array each runs at once, and is collective. On a Value
// it is recorded.
//
// A result lies on the grid of the first operand. The forms that take their results as a last argument write
// into existing arrays of the right shape, on any grids, and allocate nothing when they are repeated.
#pragma once

#include <selvage/array/handles.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage {

namespace detail {

template <class T>
using Results = std::type_identity_t<std::span<const Array<T>>>;

template <class X>
std::vector<X> run_all(const Movement& movement, const X& x) {
  std::vector<X> results;
  for (auto& result : perform(movement, std::span(static_cast<const Untyped<X>*>(&x), 1)))
    results.emplace_back(std::move(result));
  return results;
}

template <class X>
X run_one(const Movement& movement, const X& x) {
  return performed<X>(movement, {x});
}

template <class X>
using One = X;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are the names of templates
// Each macro takes the function's name, the members of its `Movement`, and its parameters after `x`.
#define SELVAGE_MEMBERS(...) __VA_ARGS__
#define SELVAGE_ARGUMENTS(name, members) {.kind = detail::Movement::Kind::name, SELVAGE_MEMBERS members}
#define SELVAGE_DECLARE(X, Result, run, name, members, ...)     \
  template <class T>                                            \
  [[nodiscard]] Result<X<T>> name(const X<T>& x, __VA_ARGS__) { \
    return detail::run(SELVAGE_ARGUMENTS(name, members), x);    \
  }

/// Declares `Array<T> name(const Array<T>& x, ...)`, and the same for `Value<T>`.
#define SELVAGE_MOVEMENT(...)                               \
  SELVAGE_DECLARE(Array, detail::One, run_one, __VA_ARGS__) \
  SELVAGE_DECLARE(Value, detail::One, run_one, __VA_ARGS__)

/// Also declares `void name(const Array<T>& x, ..., const Array<T>& result)`.
#define SELVAGE_MOVEMENT_INTO(name, members, ...)                     \
  SELVAGE_MOVEMENT(name, members, __VA_ARGS__)                        \
  template <class T>                                                  \
  void name(const Array<T>& x, __VA_ARGS__, const Array<T>& result) { \
    detail::run(SELVAGE_ARGUMENTS(name, members), x, {&result, 1});   \
  }

/// The same three, with a vector of results, or a span of arrays for them.
#define SELVAGE_MULTI_OP(name, members, ...)                                            \
  SELVAGE_DECLARE(Array, std::vector, run_all, name, members, __VA_ARGS__)              \
  SELVAGE_DECLARE(Value, std::vector, run_all, name, members, __VA_ARGS__)              \
  template <class T>                                                                    \
  void name(const Array<T>& x, __VA_ARGS__, detail::Results<T> results) {               \
    detail::run(SELVAGE_ARGUMENTS(name, members), x, {results.data(), results.size()}); \
  }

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
SELVAGE_MOVEMENT_INTO(rotate, (.axis = axis, .amount = k), Index axis, Index k)

/// `left + right + 1` results; result i is `rotate(x, axis, left - i)`.
SELVAGE_MULTI_OP(multi_rotate, (.axis = axis, .left = left, .right = right), Index axis, Index left,
                 Index right)

/// `out[j] = x[j + k]` along `axis`, with `boundary` past the ends.
SELVAGE_MOVEMENT_INTO(shift, (.axis = axis, .amount = k, .boundaries = &boundary), Index axis, Index k,
                      const Boundaries& boundary)

/// `x[start:end:step, ...]`. The cells stay on the ranks that own them.
SELVAGE_MOVEMENT_INTO(slice, (.ranges = &ranges), const Ranges& ranges)

/// `left + right + 1` results; on `axis`, result i is `x[start + i : end - (left + right) + i : step]`.
/// All of them lie where result `left` does as a plain slice.
SELVAGE_MULTI_OP(multi_slice, (.axis = axis, .left = left, .right = right, .ranges = &ranges),
                 const Ranges& ranges, Index axis, Index left, Index right)

/// Axis a of the result is axis `permutation[a]` of `x`. Every cell stays on its rank.
SELVAGE_MOVEMENT(transpose, (.numbers = &permutation), const Point& permutation)

/// The same cells in row-major order, on the default grid of `shape`. One extent may be -1, for what is left.
SELVAGE_MOVEMENT(reshape, (.numbers = &shape), const Shape& shape)

/// With a new axis of one cell, which is `axis` of the result.
SELVAGE_MOVEMENT(expand_dims, (.axis = axis), Index axis)

/// Without `axis`, which has one cell.
SELVAGE_MOVEMENT(squeeze, (.axis = axis), Index axis)

/// `x` on `grid`, repeated along the grid's first axes and along its own axes of one cell.
SELVAGE_MOVEMENT(broadcast, (.grid = &grid), const Grid& grid)

/// `x` with the order of its cells along `axis` reversed.
SELVAGE_MOVEMENT(flip, (.axis = axis), Index axis)

/// `x` with that many more cells on each side of each axis, which `boundary` gives, as in `numpy.pad`.
SELVAGE_MOVEMENT(pad, (.boundaries = &boundary, .widths = &widths), const Widths& widths,
                 const Boundaries& boundary)

/// The cells of `x` at `points`, along one axis. Every rank must give the same points.
SELVAGE_MOVEMENT(take, (.points = &points), const std::vector<Point>& points)

#define SELVAGE_OTHER_MOVEMENTS(X)                                                                    \
  template <class T>                                                                                  \
  [[nodiscard]] X<T> transpose(const X<T>& x) {                                                       \
    return detail::run_one({.kind = detail::Movement::Kind::transpose}, x);                           \
  }                                                                                                   \
  template <class T>                                                                                  \
  [[nodiscard]] X<T> update_slice(const X<T>& x, const X<T>& part, const Ranges& ranges) {            \
    return detail::performed<X<T>>({.kind = detail::Movement::Kind::update_slice, .ranges = &ranges}, \
                                   {x, part});                                                        \
  }                                                                                                   \
  template <class T, detail::ScalarFor<T> Scalar>                                                     \
  [[nodiscard]] X<T> update_slice(const X<T>& x, const Scalar& part, const Ranges& ranges) {          \
    return detail::performed<X<T>>({.kind = detail::Movement::Kind::update_slice, .ranges = &ranges}, \
                                   {x, detail::as_operand<T>(part, x)});                              \
  }

/// `transpose(x)` reverses the axes. `update_slice(x, part, ranges)` is a copy of `x` with `x[ranges] =
/// part`. The part is broadcast to the ranges, and may be a C++ scalar.
SELVAGE_OTHER_MOVEMENTS(Array)
SELVAGE_OTHER_MOVEMENTS(Value)

#define SELVAGE_JOIN(name)                                                                                  \
  template <detail::Handle X>                                                                               \
  [[nodiscard]] auto name(const std::vector<X>& parts, Index axis = 0) {                                    \
    return detail::performed<detail::Like<X>>(SELVAGE_ARGUMENTS(name, (.axis = axis)),                      \
                                              std::vector<detail::Untyped<X>>(parts.begin(), parts.end())); \
  }                                                                                                         \
  template <detail::Handle X>                                                                               \
  [[nodiscard]] auto name(std::initializer_list<X> parts, Index axis = 0) {                                 \
    return selvage::name(std::vector<X>(parts), axis);                                                      \
  }

/// The parts one after another along `axis`. They have equal extents on the other axes.
SELVAGE_JOIN(concatenate)

/// The parts, which have one shape, along a new axis, which is `axis` of the result.
SELVAGE_JOIN(stack)

/// A copy of `x` with `values[p]` added at `points[p]`, in the order of the list, which may repeat a point.
/// `values` has one axis, or is one number for all points. Every rank must give the same points.
template <detail::Handle X, class Values>
  requires detail::Operands<X, Values> && detail::TakenBy<typename X::value_type, detail::Operator::add>
[[nodiscard]] auto add_at(const X& x, const std::vector<Point>& points, const Values& values) {
  return detail::performed<detail::Like<X>>(SELVAGE_ARGUMENTS(add_at, (.points = &points)),
                                            {x, detail::as_operand<typename X::value_type>(values, x)});
}

/// `x` at index `i` of `axis`, without that axis. `i` has no axes, and is clamped to the axis.
template <class T>
[[nodiscard]] Value<T> slice_at(const Value<T>& x, Index axis, const Value<Index>& i) {
  return detail::performed<Value<T>>(SELVAGE_ARGUMENTS(slice_at, (.axis = axis)), {x, i});
}

// NOLINTEND(bugprone-macro-parentheses)
#undef SELVAGE_JOIN
#undef SELVAGE_OTHER_MOVEMENTS
#undef SELVAGE_MULTI_OP
#undef SELVAGE_MOVEMENT_INTO
#undef SELVAGE_MOVEMENT
#undef SELVAGE_DECLARE
#undef SELVAGE_ARGUMENTS
#undef SELVAGE_MEMBERS

}  // namespace selvage
