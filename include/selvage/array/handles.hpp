// What lets one function take an Array, on which it runs at once, or a Value, on which it is recorded.
#pragma once

#include <concepts>
#include <initializer_list>
#include <selvage/array/any_value.hpp>
#include <selvage/array/array.hpp>
#include <span>
#include <type_traits>

namespace selvage {

template <class T>
class Value;

namespace detail {

template <class T, Domain Types>
concept In = Cell<T> && contains(Types, cell_type_of<T>());
/// Whether the table of operators lets one work on cells of `T`.
template <class T, Operator Code>
concept TakenBy = In<T, info_of(Code).domain>;

template <class X>
concept IsValue = std::derived_from<X, AnyValue>;
template <class X>
concept IsArray = std::derived_from<X, AnyArray>;
template <class X>
concept Handle = IsValue<X> || IsArray<X>;

template <class X>
using Untyped = std::conditional_t<IsValue<X>, AnyValue, AnyArray>;

/// A Value of `T` if `X` is a value, and otherwise an Array.
template <class X, class T = typename X::value_type>
using Like = std::conditional_t<IsValue<X>, Value<T>, Array<T>>;

/// A C++ scalar that keeps its meaning as a cell of `T`.
template <class X, class T>
concept ScalarFor = std::same_as<X, T> || (std::integral<X> && In<T, Domain::any>) ||
                    ((std::floating_point<X> || (Complex<X> && Complex<T>)) && In<T, Domain::numeric> &&
                     !In<T, Domain::integer>);

/// What goes with the handle `H` in an operation.
template <class X, class H>
concept Operand = std::derived_from<X, Like<H>> || ScalarFor<X, typename H::value_type>;

template <class A, class B>
using HandleOf = std::conditional_t<Handle<A>, A, B>;
template <class A, class B>
using CellOf = typename HandleOf<A, B>::value_type;

/// The nested `requires` makes this one constraint. To rank `a == b` against `b == a`, clang would otherwise
/// multiply out all its alternatives, which takes minutes.
template <class A, class B>
concept Operands =
    requires { requires Handle<HandleOf<A, B>> && Operand<A, HandleOf<A, B>> && Operand<B, HandleOf<A, B>>; };

template <class T, class X>
T as_cell(const X& scalar) {
  if constexpr (Complex<T> && Complex<X>) {
    return T(static_cast<typename T::value_type>(scalar.real()),
             static_cast<typename T::value_type>(scalar.imag()));
  } else if constexpr (Complex<T>) {
    return T(static_cast<typename T::value_type>(scalar));
  } else {
    return static_cast<T>(scalar);
  }
}

/// A handle as it is, or a C++ scalar as a cell of `T` that goes with `beside`.
template <class T, class X, class Beside>
Untyped<Beside> as_operand(const X& x, const Beside& beside) {
  if constexpr (Handle<X>) {
    return x;
  } else {
    const T cell = as_cell<T>(x);
    return scalar_beside(beside, cell_type_of<T>(), &cell);
  }
}

/// The one result of an operation.
template <class X>
X performed(const Movement& movement, std::span<const Untyped<X>> operands) {
  return X(std::move(perform(movement, operands).front()));
}

template <class X>
X performed(const Movement& movement, std::initializer_list<Untyped<X>> operands) {
  return performed<X>(movement, std::span(operands.begin(), operands.size()));
}

}  // namespace detail

}  // namespace selvage
