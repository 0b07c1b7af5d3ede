// Reductions of an Array, which run at once and are collective, or of a Value. Over all cells the result has
// no axes, and every rank holds it. Over one axis it keeps the cuts of the others.
#pragma once

#include <concepts>
#include <optional>
#include <selvage/array/arithmetic.hpp>

namespace selvage {

namespace detail {

template <class X>
auto reduced(Operator code, const X& x, std::optional<Index> axis = {}) {
  return run_one<Like<X>>({.kind = axis ? Movement::Kind::reduce_axis : Movement::Kind::reduce_all,
                           .axis = axis.value_or(0),
                           .code = code},
                          x);
}

}  // namespace detail

#define SELVAGE_REDUCTION(name, code)                                            \
  template <detail::Handle X>                                                    \
    requires detail::TakenBy<typename X::value_type, detail::Operator::code>     \
  [[nodiscard]] auto name(const X& x) {                                          \
    return detail::reduced(detail::Operator::code, x);                           \
  }                                                                              \
  template <detail::Handle X, std::integral Axis>                                \
    requires detail::TakenBy<typename X::value_type, detail::Operator::code>     \
  [[nodiscard]] auto name(const X& x, Axis axis) {                               \
    return detail::reduced(detail::Operator::code, x, static_cast<Index>(axis)); \
  }

/// A floating sum is exact until it is rounded once, so it has the same bits on any grid. Integers wrap.
SELVAGE_REDUCTION(sum, add)

/// A floating product has the same bits only on the same grid.
SELVAGE_REDUCTION(prod, multiply)

/// A NaN wins, and -0 is below +0. With no cells to choose from, it is an error.
SELVAGE_REDUCTION(min, minimum)
SELVAGE_REDUCTION(max, maximum)
#undef SELVAGE_REDUCTION

}  // namespace selvage
