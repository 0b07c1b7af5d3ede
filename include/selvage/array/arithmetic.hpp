// Cell-by-cell operations on values. Operands have one cell type and one shape; a value with no axes, or a
// C++ scalar, goes with any shape. Integers wrap, and an integer divided by 0 is 0.
#pragma once

#include <concepts>
#include <selvage/array/value.hpp>
#include <type_traits>

namespace selvage {

namespace detail {

template <class T>
concept Floating = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= sizeof(Index);

template <class T>
concept Real = Integer<T> || Floating<T>;

template <class T>
concept Numeric = Real<T> || (Complex<T> && Floating<typename T::value_type>);

template <class T>
concept Logical = std::same_as<T, bool>;

template <class T>
concept Ordered = Real<T> || Logical<T>;

template <class T>
concept Comparable = Numeric<T> || Logical<T>;

template <class X>
concept IsValue = std::derived_from<X, AnyValue>;

/// A value of `T`, or a scalar that keeps its meaning as one.
template <class X, class T>
concept Operand =
    std::derived_from<X, Value<T>> || std::same_as<X, T> || (std::integral<X> && Comparable<T>) ||
    ((std::floating_point<X> || (Complex<X> && Complex<T>)) && Numeric<T> && !Integer<T>);

template <class A, class B>
using CellOf = typename std::conditional_t<IsValue<A>, A, B>::value_type;

/// The nested `requires` makes this one constraint. To rank `a == b` against `b == a`, clang would otherwise
/// multiply out all its alternatives, which takes minutes.
template <class A, class B>
concept Operands =
    requires { requires(IsValue<A> || IsValue<B>) && Operand<A, CellOf<A, B>> && Operand<B, CellOf<A, B>>; };

template <class A, class B>
concept FractionBesideIntegers = IsValue<A> && Integer<typename A::value_type> && std::floating_point<B>;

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

template <class Result, class A, class B>
Value<Result> binary(Operator code, const A& a, const B& b, bool swapped = false) {
  AnyValue beside;
  if constexpr (IsValue<A>) {
    beside = a;
  } else {
    beside = b;
  }
  const AnyValue operands[] = {as_value<CellOf<A, B>>(a, beside), as_value<CellOf<A, B>>(b, beside)};
  return Value<Result>(record_operator(code, cell_type_of<Result>(), operands, swapped));
}

template <class Result>
Value<Result> unary(Operator code, const AnyValue& x) {
  return Value<Result>(record_operator(code, cell_type_of<Result>(), {&x, 1}));
}

}  // namespace detail

#define SELVAGE_BINARY(name, Cells, code)                                      \
  template <class A, class B>                                                  \
    requires detail::Operands<A, B> && detail::Cells<detail::CellOf<A, B>>     \
  [[nodiscard]] Value<detail::CellOf<A, B>> name(const A& a, const B& b) {     \
    return detail::binary<detail::CellOf<A, B>>(detail::Operator::code, a, b); \
  }

SELVAGE_BINARY(operator+, Numeric, add)
SELVAGE_BINARY(operator-, Numeric, subtract)
SELVAGE_BINARY(operator*, Numeric, multiply)
SELVAGE_BINARY(operator/, Numeric, divide)
SELVAGE_BINARY(operator%, Integer, remainder)
SELVAGE_BINARY(operator&&, Logical, minimum)
SELVAGE_BINARY(operator||, Logical, maximum)
// A NaN wins, and -0 is below +0.
SELVAGE_BINARY(minimum, Ordered, minimum)
SELVAGE_BINARY(maximum, Ordered, maximum)
SELVAGE_BINARY(pow, Floating, pow)
SELVAGE_BINARY(atan2, Floating, atan2)
SELVAGE_BINARY(hypot, Floating, hypot)
SELVAGE_BINARY(fmod, Floating, fmod)
#undef SELVAGE_BINARY

// A compiler's error quotes the line of a deleted function, and so its comment.
template <class A, detail::MixedCells<A> B>
void operator+(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator-(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator*(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator/(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)

#define SELVAGE_COMPARISON(name, Cells, code, swapped)                     \
  template <class A, class B>                                              \
    requires detail::Operands<A, B> && detail::Cells<detail::CellOf<A, B>> \
  [[nodiscard]] Value<bool> name(const A& a, const B& b) {                 \
    return detail::binary<bool>(detail::Operator::code, a, b, swapped);    \
  }

SELVAGE_COMPARISON(operator==, Comparable, equal, false)
SELVAGE_COMPARISON(operator!=, Comparable, not_equal, false)
SELVAGE_COMPARISON(operator<, Ordered, less, false)
SELVAGE_COMPARISON(operator<=, Ordered, less_equal, false)
SELVAGE_COMPARISON(operator>, Ordered, less, true)
SELVAGE_COMPARISON(operator>=, Ordered, less_equal, true)
#undef SELVAGE_COMPARISON

#define SELVAGE_UNARY(name, Cells)                      \
  template <detail::Cells T>                            \
  [[nodiscard]] Value<T> name(const Value<T>& x) {      \
    return detail::unary<T>(detail::Operator::name, x); \
  }

SELVAGE_UNARY(abs, Real)
SELVAGE_UNARY(sqrt, Floating)
SELVAGE_UNARY(cbrt, Floating)
SELVAGE_UNARY(exp, Floating)
SELVAGE_UNARY(expm1, Floating)
SELVAGE_UNARY(log, Floating)
SELVAGE_UNARY(log1p, Floating)
SELVAGE_UNARY(log2, Floating)
SELVAGE_UNARY(log10, Floating)
SELVAGE_UNARY(sin, Floating)
SELVAGE_UNARY(cos, Floating)
SELVAGE_UNARY(tan, Floating)
SELVAGE_UNARY(asin, Floating)
SELVAGE_UNARY(acos, Floating)
SELVAGE_UNARY(atan, Floating)
SELVAGE_UNARY(sinh, Floating)
SELVAGE_UNARY(cosh, Floating)
SELVAGE_UNARY(tanh, Floating)
SELVAGE_UNARY(erf, Floating)
SELVAGE_UNARY(floor, Floating)
SELVAGE_UNARY(ceil, Floating)
SELVAGE_UNARY(round, Floating)
SELVAGE_UNARY(trunc, Floating)
#undef SELVAGE_UNARY

template <detail::Numeric T>
[[nodiscard]] Value<T> operator-(const Value<T>& x) {
  return detail::unary<T>(detail::Operator::negate, x);
}

[[nodiscard]] inline Value<bool> operator!(const Value<bool>& x) { return x == false; }

// These give the handle a new value. The old one stays as it was.
template <class T, detail::Operand<T> X>
Value<T>& operator+=(Value<T>& a, const X& b) {
  return a = a + b;
}

template <class T, detail::Operand<T> X>
Value<T>& operator-=(Value<T>& a, const X& b) {
  return a = a - b;
}

template <class T, detail::Operand<T> X>
Value<T>& operator*=(Value<T>& a, const X& b) {
  return a = a * b;
}

template <class T, detail::Operand<T> X>
Value<T>& operator/=(Value<T>& a, const X& b) {
  return a = a / b;
}

/// As `static_cast`, except that a floating number saturates at an integer type's limits, and a NaN gives 0.
template <detail::Comparable U, detail::Comparable T>
  requires(detail::Complex<U> || !detail::Complex<T>)
[[nodiscard]] Value<U> cast(const Value<T>& x) {
  return detail::unary<U>(detail::Operator::cast, x);
}

/// `a` where `condition` holds, and `b` elsewhere. Two scalars give a value of their common type.
template <class A, class B>
  requires(detail::Operands<A, B> && detail::Comparable<detail::CellOf<A, B>>) ||
          (detail::Ordered<A> && detail::Ordered<B>)
[[nodiscard]] auto select(const Value<bool>& condition, const A& a, const B& b) {
  const auto choose = [&]<class T>(std::type_identity<T> /*cell*/) {
    const detail::AnyValue operands[] = {condition, detail::as_value<T>(a, condition),
                                         detail::as_value<T>(b, condition)};
    return Value<T>(detail::record_operator(detail::Operator::select, detail::cell_type_of<T>(), operands));
  };
  if constexpr (detail::Operands<A, B>) {
    return choose(std::type_identity<detail::CellOf<A, B>>());
  } else {
    return choose(std::type_identity<std::common_type_t<A, B>>());
  }
}

}  // namespace selvage
