// The movements, which move cells bit for bit. On an Array each runs at once, is collective, and makes at
// most one exchange. On a Value it is recorded.
//
// A result lies on the grid of the first operand. The forms that take their results as a last argument write
// into existing arrays of the right shape, on any grids, and allocate nothing when they are repeated.
#pragma once

#include <selvage/array/any_value.hpp>
#include <selvage/array/array.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace selvage {

template <class T>
class Value;

namespace detail {

template <class T>
using Results = std::type_identity_t<std::span<const Array<T>>>;

/// Runs a movement on an array, or records one on a value.
inline std::vector<AnyArray> perform(const Movement& movement, const AnyArray& x) { return run(movement, x); }
inline std::vector<AnyValue> perform(const Movement& movement, const AnyValue& x) {
  return record(movement, x);
}

template <class X>
std::vector<X> run_all(const Movement& movement, const X& x) {
  std::vector<X> results;
  for (auto& result : perform(movement, x)) results.emplace_back(std::move(result));
  return results;
}

template <class X>
X run_one(const Movement& movement, const X& x) {
  return X(std::move(perform(movement, x).front()));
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

#define SELVAGE_OTHER_MOVEMENTS(X, update)                                                 \
  template <class T>                                                                       \
  [[nodiscard]] X<T> transpose(const X<T>& x) {                                            \
    return detail::run_one({.kind = detail::Movement::Kind::transpose}, x);                \
  }                                                                                        \
  template <class T>                                                                       \
  [[nodiscard]] X<T> update_slice(const X<T>& x, const X<T>& part, const Ranges& ranges) { \
    return X<T>(detail::update(x, part, ranges));                                          \
  }

/// `transpose(x)` reverses the axes. `update_slice(x, part, ranges)` is a copy of `x` with `x[ranges] =
/// part`.
SELVAGE_OTHER_MOVEMENTS(Array, run_update_slice)
SELVAGE_OTHER_MOVEMENTS(Value, record_update_slice)

// NOLINTEND(bugprone-macro-parentheses)
#undef SELVAGE_OTHER_MOVEMENTS
#undef SELVAGE_MULTI_OP
#undef SELVAGE_MOVEMENT_INTO
#undef SELVAGE_MOVEMENT
#undef SELVAGE_DECLARE
#undef SELVAGE_ARGUMENTS
#undef SELVAGE_MEMBERS

}  // namespace selvage
