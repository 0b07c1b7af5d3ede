// Cell-by-cell operations. On Arrays each runs at once, and is collective. On Values it is recorded.
//
// Operands have one cell type, and a C++ scalar is converted to it. Their shapes are broadcast, as in NumPy.
// Integers wrap, and an integer divided by 0 is 0.
#pragma once

#include <concepts>
#include <selvage/array/value.hpp>
#include <tuple>
#include <type_traits>

namespace selvage {

namespace detail {

template <class A, class B>
concept FractionBesideIntegers =
    Handle<A> && In<typename A::value_type, Domain::integer> && std::floating_point<B>;

template <class A, class B>
concept MixedCells = requires {
  requires(Handle<A> && Handle<B> && !std::same_as<typename A::value_type, typename B::value_type>) ||
              FractionBesideIntegers<A, B> || FractionBesideIntegers<B, A>;
};

template <class A, class B>
concept LogicalValues = Operands<A, B> && IsValue<HandleOf<A, B>> && std::same_as<CellOf<A, B>, bool>;

/// The result of an operator, with cells of `U`. `X` says whether the operands are arrays or values.
template <class U, class X>
Like<X, U> applied(Operator code, std::initializer_list<Untyped<X>> operands, bool swapped = false) {
  Movement movement{
      .kind = Movement::Kind::apply, .code = code, .swapped = swapped, .type = cell_type_of<U>()};
  if constexpr (!IsValue<X>) movement.allocator = TypedStorage<U>::allocate;
  return performed<Like<X, U>>(movement, operands);
}

template <Operator Code, class A, class B>
using ResultOf = Like<HandleOf<A, B>, std::conditional_t<is_comparison(Code), bool, CellOf<A, B>>>;

template <Operator Code, class A, class B>
ResultOf<Code, A, B> binary(const A& a, const B& b, bool swapped) {
  using T = CellOf<A, B>;
  const HandleOf<A, B>& beside = std::get<Handle<A> ? 0 : 1>(std::tie(a, b));
  return applied<typename ResultOf<Code, A, B>::value_type, HandleOf<A, B>>(
      Code, {as_operand<T>(a, beside), as_operand<T>(b, beside)}, swapped);
}

/// A C++ count that is out of range must stay so as a cell. Converted as it is, 256 would be a byte's 0.
template <class T, class X>
auto shift_count(const X& count) {
  if constexpr (Handle<X>) {
    return count;
  } else {
    constexpr std::uint64_t width = 8 * sizeof(T);
    return static_cast<T>(static_cast<std::uint64_t>(count) < width ? static_cast<std::uint64_t>(count)
                                                                    : width);
  }
}

}  // namespace detail

// With `swapped`, the operator takes the operands in the other order.
#define SELVAGE_BINARY(name, code, swapped)                                                          \
  template <class A, class B>                                                                        \
    requires detail::Operands<A, B> && detail::TakenBy<detail::CellOf<A, B>, detail::Operator::code> \
  [[nodiscard]] detail::ResultOf<detail::Operator::code, A, B> name(const A& a, const B& b) {        \
    return detail::binary<detail::Operator::code>(a, b, swapped);                                    \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): X is the name of a template
#define SELVAGE_UNARY_OF(X, name, code)                           \
  template <detail::TakenBy<detail::Operator::code> T>            \
  [[nodiscard]] X<T> name(const X<T>& x) {                        \
    return detail::applied<T, X<T>>(detail::Operator::code, {x}); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define SELVAGE_UNARY(name, code) SELVAGE_UNARY_OF(Value, name, code) SELVAGE_UNARY_OF(Array, name, code)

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
#undef SELVAGE_UNARY_OF

// A compiler's error quotes the line of a deleted function, and so its comment.
template <class A, detail::MixedCells<A> B>
void operator+(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator-(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator*(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)
template <class A, detail::MixedCells<A> B>
void operator/(const A&, const B&) = delete;  // the cell types differ: convert with cast<T>(value)

// On arrays, `!`, `&&` and `||` test the handles, so their cells take `~`, `&` and `|`.
[[nodiscard]] inline Value<bool> operator!(const Value<bool>& x) { return x == false; }

template <class A, class B>
  requires detail::LogicalValues<A, B>
[[nodiscard]] Value<bool> operator&&(const A& a, const B& b) {
  return minimum(a, b);
}

template <class A, class B>
  requires detail::LogicalValues<A, B>
[[nodiscard]] Value<bool> operator||(const A& a, const B& b) {
  return maximum(a, b);
}

template <detail::Handle X>
  requires detail::In<typename X::value_type, detail::Domain::bitwise>
[[nodiscard]] auto operator~(const X& x) {
  if constexpr (std::is_same_v<typename X::value_type, bool>) {
    return x == false;
  } else {
    return x ^ static_cast<typename X::value_type>(-1);
  }
}

/// Bits that leave the cell are lost. A count that is negative, or at least the cell's width, gives 0.
template <class A, class B>
  requires detail::Operands<A, B> && detail::TakenBy<detail::CellOf<A, B>, detail::Operator::shift_left>
[[nodiscard]] detail::Like<detail::HandleOf<A, B>> operator<<(const A& a, const B& count) {
  return detail::binary<detail::Operator::shift_left>(a, detail::shift_count<detail::CellOf<A, B>>(count),
                                                      false);
}

/// A signed cell keeps its sign. A count that is negative, or at least the cell's width, gives 0 or -1.
template <class A, class B>
  requires detail::Operands<A, B> && detail::TakenBy<detail::CellOf<A, B>, detail::Operator::shift_right>
[[nodiscard]] detail::Like<detail::HandleOf<A, B>> operator>>(const A& a, const B& count) {
  return detail::binary<detail::Operator::shift_right>(a, detail::shift_count<detail::CellOf<A, B>>(count),
                                                       false);
}

// A value's handle gets a new value, and the old one stays as it was. An array's cells change, for all its
// handles.
#define SELVAGE_ASSIGNMENT(name, plain, code)                                       \
  template <detail::TakenBy<detail::Operator::code> T, detail::Operand<Value<T>> X> \
  Value<T>& name(Value<T>& a, const X& b) {                                         \
    return a = plain(a, b);                                                         \
  }                                                                                 \
  template <detail::TakenBy<detail::Operator::code> T, detail::Operand<Array<T>> X> \
  Array<T> name(const Array<T>& a, const X& b) {                                    \
    selvage::copy(plain(a, b), a);                                                  \
    return a;                                                                       \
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
  return detail::applied<U, Value<T>>(detail::Operator::cast, {x});
}

template <detail::TakenBy<detail::Operator::cast> U, detail::TakenBy<detail::Operator::cast> T>
  requires(detail::Complex<U> || !detail::Complex<T>)
[[nodiscard]] Array<U> cast(const Array<T>& x) {
  return detail::applied<U, Array<T>>(detail::Operator::cast, {x});
}

/// `a` where `condition` holds, and `b` elsewhere. Two scalars give cells of their common type.
template <class A, class B, detail::Handle Condition>
  requires std::same_as<typename Condition::value_type, bool> &&
           ((detail::Operands<A, B> &&
             detail::IsValue<Condition> == detail::IsValue<detail::HandleOf<A, B>> &&
             detail::TakenBy<detail::CellOf<A, B>, detail::Operator::select>) ||
            (detail::In<A, detail::Domain::ordered> && detail::In<B, detail::Domain::ordered>))
[[nodiscard]] auto select(const Condition& condition, const A& a, const B& b) {
  const auto choose = [&]<class T>(std::type_identity<T> /*cell*/) {
    return detail::applied<T, Condition>(
        detail::Operator::select,
        {condition, detail::as_operand<T>(a, condition), detail::as_operand<T>(b, condition)});
  };
  if constexpr (detail::Operands<A, B>) {
    return choose(std::type_identity<detail::CellOf<A, B>>());
  } else {
    return choose(std::type_identity<std::common_type_t<A, B>>());
  }
}

}  // namespace selvage
