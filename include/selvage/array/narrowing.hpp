// Finds the parameters of a functor that would change the cells that they are given.
#pragma once

#include <functional>
#include <limits>
#include <selvage/geometry/cell_type.hpp>
#include <type_traits>

namespace selvage::detail {

/// Whether both are numbers, and `To` cannot hold every value of `From`.
template <class From, class To>
constexpr bool loses_values() {
  if constexpr (Complex<To> && Complex<From>) {
    return loses_values<typename From::value_type, typename To::value_type>();
  } else if constexpr (Complex<To>) {
    return loses_values<From, typename To::value_type>();
  } else if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
    using Given = std::numeric_limits<From>;
    using Taken = std::numeric_limits<To>;
    return Taken::digits < Given::digits || (Taken::is_integer && !Given::is_integer) ||
           (Given::is_signed && !Taken::is_signed);
  } else {
    return false;
  }
}

/// A functor may have more parameters than arguments, if the last have defaults.
template <class Signature, class... Arguments>
struct Narrows : std::false_type {};

template <class Result, class Parameter, class... Parameters, class Argument, class... Arguments>
struct Narrows<std::function<Result(Parameter, Parameters...)>, Argument, Arguments...>
    : std::bool_constant<loses_values<Argument, std::remove_cvref_t<Parameter>>() ||
                         Narrows<std::function<Result(Parameters...)>, Arguments...>::value> {};

/// The signature is the one that `std::function` deduces. A generic or overloaded functor has none.
template <class Function, class... Arguments>
concept Narrowing = Narrows<decltype(std::function(std::declval<Function>())), Arguments...>::value;

}  // namespace selvage::detail
