// The operations of operations.hpp and reductions.hpp on values: they record, and a plan runs them.
#pragma once

#include <selvage/array/any_value.hpp>
#include <selvage/array/operations.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace selvage {

/// An array in a program: a name for what an operation will give in each step. It never changes.
template <class T>
class Value : public detail::AnyValue {
 public:
  using value_type = T;

  /// A handle to no value, to be assigned later.
  Value() = default;

  explicit Value(AnyValue value) : AnyValue(std::move(value)) {}

  template <class U>
    requires(!std::is_same_v<U, T>)
  explicit Value(const Value<U>&) = delete;  // a handle cannot convert cells: use cast<T>(value)
};

namespace detail {

template <class T>
std::vector<Value<T>> run_all(const Movement& movement, const Value<T>& x) {
  std::vector<Value<T>> results;
  for (AnyValue& result : record(movement, x)) results.emplace_back(std::move(result));
  return results;
}

template <class T>
Value<T> run_one(const Movement& movement, const Value<T>& x) {
  return Value<T>(std::move(record(movement, x).front()));
}

}  // namespace detail

template <class T>
[[nodiscard]] Value<T> rotate(const Value<T>& x, Index axis, Index k) {
  return detail::run_one({.kind = detail::Movement::Kind::rotate, .axis = axis, .amount = k}, x);
}

template <class T>
[[nodiscard]] std::vector<Value<T>> multi_rotate(const Value<T>& x, Index axis, Index left, Index right) {
  return detail::run_all(
      {.kind = detail::Movement::Kind::multi_rotate, .axis = axis, .left = left, .right = right}, x);
}

template <class T>
[[nodiscard]] Value<T> shift(const Value<T>& x, Index axis, Index k, const Boundaries& boundary) {
  return detail::run_one(
      {.kind = detail::Movement::Kind::shift, .axis = axis, .amount = k, .boundaries = &boundary}, x);
}

template <class T>
[[nodiscard]] Value<T> slice(const Value<T>& x, const Ranges& ranges) {
  return detail::run_one({.kind = detail::Movement::Kind::slice, .ranges = &ranges}, x);
}

template <class T>
[[nodiscard]] std::vector<Value<T>> multi_slice(const Value<T>& x, const Ranges& ranges, Index axis,
                                                Index left, Index right) {
  return detail::run_all({.kind = detail::Movement::Kind::multi_slice,
                          .axis = axis,
                          .left = left,
                          .right = right,
                          .ranges = &ranges},
                         x);
}

template <class T>
[[nodiscard]] Value<T> update_slice(const Value<T>& x, const Value<T>& part, const Ranges& ranges) {
  return Value<T>(detail::record_update_slice(x, part, ranges));
}

template <class T>
[[nodiscard]] Value<T> transpose(const Value<T>& x, const Point& permutation) {
  return detail::run_one({.kind = detail::Movement::Kind::transpose, .numbers = &permutation}, x);
}

template <class T>
[[nodiscard]] Value<T> transpose(const Value<T>& x) {
  return detail::run_one({.kind = detail::Movement::Kind::transpose}, x);
}

template <class T>
[[nodiscard]] Value<T> reshape(const Value<T>& x, const Shape& shape) {
  return detail::run_one({.kind = detail::Movement::Kind::reshape, .numbers = &shape}, x);
}

template <class T>
[[nodiscard]] Value<T> expand_dims(const Value<T>& x, Index axis) {
  return detail::run_one({.kind = detail::Movement::Kind::expand_dims, .axis = axis}, x);
}

template <class T>
[[nodiscard]] Value<T> squeeze(const Value<T>& x, Index axis) {
  return detail::run_one({.kind = detail::Movement::Kind::squeeze, .axis = axis}, x);
}

template <class T>
[[nodiscard]] Value<T> broadcast(const Value<T>& x, const Grid& grid) {
  return detail::run_one({.kind = detail::Movement::Kind::broadcast, .grid = &grid}, x);
}

/// The reshape of each member, which is an Array or a Value, to its own shape.
template <class... Members>
[[nodiscard]] auto reshape(const std::tuple<Members...>& members, const std::vector<Shape>& shapes) {
  detail::require_shapes(sizeof...(Members), shapes.size());
  return [&]<std::size_t... M>(std::index_sequence<M...> /*members*/) {
    // Braces fix the order of these calls, which may be collective.
    return std::tuple<decltype(selvage::reshape(std::get<M>(members), shapes[M]))...>{
        selvage::reshape(std::get<M>(members), shapes[M])...};
  }(std::index_sequence_for<Members...>());
}

}  // namespace selvage
