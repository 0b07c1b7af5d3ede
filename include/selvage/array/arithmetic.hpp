// Cell-by-cell operations on values. Operands have one cell type and one shape; a value with no axes, or a
// C++ scalar, goes with any shape. Integers wrap, and an integer divided by 0 is 0.
#pragma once

#include <concepts>
#include <selvage/array/value.hpp>
#include <type_traits>

namespace selvage {

namespace detail {

template <class T, Domain Types>
concept In = Cell<T> && contains(Types, cell_type_of<T>());
/// Whether the table of operators lets one work on cells of `T`.
template <class T, Operator Code>
concept TakenBy = In<T, info_of(Code).domain>;

template <class X>
concept IsValue = std::derived_from<X, AnyValue>;

/// A value of `T`, or a scalar that keeps its meaning as one.
template <class X, class T>
concept Operand =
    std::derived_from<X, Value<T>> || std::same_as<X, T> || (std::integral<X> && In<T, Domain::any>) ||
    ((std::floating_point<X> || (Complex<X> && Complex<T>)) && In<T, Domain::numeric> &&
     !In<T, Domain::integer>);

template <class A, class B>
using CellOf = typename std::conditional_t<IsValue<A>, A, B>::value_type;

/// The nested `requires` makes this one constraint. To rank `a == b` against `b == a`, clang would otherwise
/// multiply out all its alternatives, which takes minutes.
template <class A, class B>
concept Operands =
    requires { requires(IsValue<A> || IsValue<B>) && Operand<A, CellOf<A, B>> && Operand<B, CellOf<A, B>>; };

template <class A, class B>
concept FractionBesideIntegers =
    IsValue<A> && In<typename A::value_type, Domain::integer> && std::floating_point<B>;

template <class A, class B>
concept MixedCells = requires {
  requires(IsValue<A> && IsValue<B> && !std::same_as<typename A::value_type, typename B::value_type>) ||
              FractionBesideIntegers<A, B> || FractionBesideIntegers<B, A>;
};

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

template <class T, class X>
AnyValue as_value(const X& x, const AnyValue& beside) {
  if constexpr (IsValue<X>) {
    return x;
  } else {
    const T cell = as_cell<T>(x);
    return record_scalar(beside, cell_type_of<T>(), &cell);
  }
}

template <Operator Code, class A, class B>
using ResultOf = Value<std::conditional_t<is_comparison(Code), bool, CellOf<A, B>>>;

template <Operator Code, class A, class B>
ResultOf<Code, A, B> binary(const A& a, const B& b, bool swapped) {
  AnyValue beside;
  if constexpr (IsValue<A>) {
    beside = a;
  } else {
    beside = b;
  }
  const AnyValue operands[] = {as_value<CellOf<A, B>>(a, beside), as_value<CellOf<A, B>>(b, beside)};
  return ResultOf<Code, A, B>(record_operator(Code, operands, swapped));
}

/// A C++ count that is out of range must stay so as a cell. Converted as it is, 256 would be a byte's 0.
template <class T, class X>
auto shift_count(const X& count) {
  if constexpr (IsValue<X>) {
    return count;
  } else {
    constexpr std::uint64_t width = 8 * sizeof(T);
    return static_cast<T>(static_cast<std::uint64_t>(count) < width ? static_cast<std::uint64_t>(count)
                                                                    : width);
  }
}

}  // namespace detail

// `Types` may be fewer than the operator's own. With `swapped`, it takes the operands in the other order.
#define SELVAGE_BINARY_ON(Types, name, code, swapped)                                         \
  template <class A, class B>                                                                 \
    requires detail::Operands<A, B> && detail::In<detail::CellOf<A, B>, Types>                \
  [[nodiscard]] detail::ResultOf<detail::Operator::code, A, B> name(const A& a, const B& b) { \
    return detail::binary<detail::Operator::code>(a, b, swapped);                             \
  }
#define SELVAGE_BINARY(name, code, swapped) \
  SELVAGE_BINARY_ON(info_of(detail::Operator::code).domain, name, code, swapped)
#define SELVAGE_UNARY(name, code)                                                                         \
  template <detail::TakenBy<detail::Operator::code> T>                                                    \
  [[nodiscard]] Value<T> name(const Value<T>& x) {                                                        \
    return Value<T>(detail::record_operator(detail::Operator::code, std::array<detail::AnyValue, 1>{x})); \
  }

SELVAGE_BINARY(operator+, add, false)
SELVAGE_BINARY(operator-, subtract, false)
SELVAGE_BINARY(operator*, multiply, false)
SELVAGE_BINARY(operator/, divide, false)
SELVAGE_BINARY(operator%, remainder, false)
SELVAGE_BINARY(operator&, bit_and, false)
SELVAGE_BINARY(operator|, bit_or, false)
SELVAGE_BINARY(operator^, bit_xor, false)
SELVAGE_BINARY(operator==, equal, false)
SELVAGE_BINARY(operator!=, not_equal, false)
SELVAGE_BINARY(operator<, less, false)
SELVAGE_BINARY(operator<=, less_equal, false)
SELVAGE_BINARY(operator>, less, true)
SELVAGE_BINARY(operator>=, less_equal, true)
SELVAGE_BINARY_ON(detail::Domain::logical, operator&&, minimum, false)
SELVAGE_BINARY_ON(detail::Domain::logical, operator||, maximum, false)
// A NaN wins, and -0 is below +0.
SELVAGE_BINARY(minimum, minimum, false)
SELVAGE_BINARY(maximum, maximum, false)
SELVAGE_UNARY(operator-, negate)
SELVAGE_UNARY(abs, abs)

// The functions of <cmath> that operator.hpp lists, such as sqrt, exp and pow.
#define SELVAGE_FUNCTION_1(name) SELVAGE_UNARY(name, name)
#define SELVAGE_FUNCTION_2(name) SELVAGE_BINARY(name, name, false)
#define SELVAGE_FUNCTION(name, arity, kind) SELVAGE_FUNCTION_##arity(name)
SELVAGE_OPERATORS(SELVAGE_SKIP, SELVAGE_FUNCTION)
#undef SELVAGE_FUNCTION
#undef SELVAGE_FUNCTION_2
#undef SELVAGE_FUNCTION_1
#undef SELVAGE_UNARY
#undef SELVAGE_BINARY
#undef SELVAGE_BINARY_ON

// A compiler's error quotes the line of a deleted function, and so its comment.
template <class A, detail::MixedCells<A> B>
void operator+(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator-(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator*(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator/(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)

[[nodiscard]] inline Value<bool> operator!(const Value<bool>& x) { return x == false; }

template <detail::In<detail::Domain::bitwise> T>
[[nodiscard]] Value<T> operator~(const Value<T>& x) {
  if constexpr (std::is_same_v<T, bool>) {
    return !x;
  } else {
    return x ^ static_cast<T>(-1);
  }
}

/// Bits that leave the cell are lost. A count that is negative, or at least the cell's width, gives 0.
template <class A, class B>
  requires detail::Operands<A, B> && detail::TakenBy<detail::CellOf<A, B>, detail::Operator::shift_left>
[[nodiscard]] Value<detail::CellOf<A, B>> operator<<(const A& a, const B& count) {
  return detail::binary<detail::Operator::shift_left>(a, detail::shift_count<detail::CellOf<A, B>>(count),
                                                      false);
}

/// A signed cell keeps its sign. A count that is negative, or at least the cell's width, gives 0 or -1.
template <class A, class B>
  requires detail::Operands<A, B> && detail::TakenBy<detail::CellOf<A, B>, detail::Operator::shift_right>
[[nodiscard]] Value<detail::CellOf<A, B>> operator>>(const A& a, const B& count) {
  return detail::binary<detail::Operator::shift_right>(a, detail::shift_count<detail::CellOf<A, B>>(count),
                                                       false);
}

// These give the handle a new value. The old one stays as it was.
#define SELVAGE_ASSIGNMENT(name, plain, code)                                \
  template <detail::TakenBy<detail::Operator::code> T, detail::Operand<T> X> \
  Value<T>& name(Value<T>& a, const X& b) {                                  \
    return a = plain(a, b);                                                  \
  }
SELVAGE_ASSIGNMENT(operator+=, operator+, add)
SELVAGE_ASSIGNMENT(operator-=, operator-, subtract)
SELVAGE_ASSIGNMENT(operator*=, operator*, multiply)
SELVAGE_ASSIGNMENT(operator/=, operator/, divide)
SELVAGE_ASSIGNMENT(operator%=, operator%, remainder)
SELVAGE_ASSIGNMENT(operator&=, operator&, bit_and)
SELVAGE_ASSIGNMENT(operator|=, operator|, bit_or)
SELVAGE_ASSIGNMENT(operator^=, operator^, bit_xor)
SELVAGE_ASSIGNMENT(operator<<=, operator<<, shift_left)
SELVAGE_ASSIGNMENT(operator>>=, operator>>, shift_right)
#undef SELVAGE_ASSIGNMENT

/// As `static_cast`, except that a floating number saturates at an integer type's limits, and a NaN gives 0.
template <detail::TakenBy<detail::Operator::cast> U, detail::TakenBy<detail::Operator::cast> T>
  requires(detail::Complex<U> || !detail::Complex<T>)
[[nodiscard]] Value<U> cast(const Value<T>& x) {
  return Value<U>(detail::record_cast(x, detail::cell_type_of<U>()));
}

/// `a` where `condition` holds, and `b` elsewhere. Two scalars give a value of their common type.
template <class A, class B>
  requires(detail::Operands<A, B> && detail::TakenBy<detail::CellOf<A, B>, detail::Operator::select>) ||
          (detail::In<A, detail::Domain::ordered> && detail::In<B, detail::Domain::ordered>)
[[nodiscard]] auto select(const Value<bool>& condition, const A& a, const B& b) {
  const auto choose = [&]<class T>(std::type_identity<T> /*cell*/) {
    const detail::AnyValue operands[] = {condition, detail::as_value<T>(a, condition),
                                         detail::as_value<T>(b, condition)};
    return Value<T>(detail::record_operator(detail::Operator::select, operands));
  };
  if constexpr (detail::Operands<A, B>) {
    return choose(std::type_identity<detail::CellOf<A, B>>());
  } else {
    return choose(std::type_identity<std::common_type_t<A, B>>());
  }
}

}  // namespace selvage
