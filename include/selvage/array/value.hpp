// Values, on which the operations of operations.hpp and reductions.hpp are recorded for a plan to run.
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
