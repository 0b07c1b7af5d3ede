// What each operator does to one cell, shared by the host's kernels and the device's.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <selvage/planner/operator.hpp>
#include <type_traits>

#include "base/cell_types.hpp"

// Before a loop. A device's compiler divides to find out how often an unrolled loop runs, and spends
// registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SELVAGE_NO_UNROLL _Pragma("unroll 1")
#else
#define SELVAGE_NO_UNROLL
#endif

namespace selvage::detail::cell_math {

template <class T>
concept IsComplex = requires { typename T::Part; };

// Device code may read these, but not call the functions that give them.
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T quiet_nan = std::numeric_limits<T>::quiet_NaN();

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == sizeof(std::uint64_t), std::uint64_t, std::uint32_t>;

template <class To, class From>
SELVAGE_HOST_DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// Without this a device would copy byte by byte. With it, g++ would not vectorise.
template <class T, class Byte>
SELVAGE_HOST_DEVICE Byte* aligned_for(Byte* bytes) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<Byte*>(__builtin_assume_aligned(bytes, alignof(T)));
#else
  return bytes;
#endif
}

/// The bytes must be aligned for `T`, but may have been written as another type.
template <class T>
SELVAGE_HOST_DEVICE T load(const std::byte* from) {
  T value;
  memcpy(&value, aligned_for<T>(from), sizeof(T));
  return value;
}

template <class T>
SELVAGE_HOST_DEVICE void store(std::byte* to, const T& value) {
  memcpy(aligned_for<T>(to), &value, sizeof(T));
}

/// A product that a device's compiler does not fuse with a sum.
template <class T>
SELVAGE_HOST_DEVICE T times(T a, T b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<T, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return a * b;
#endif
}

/// As `extreme`, in a form that compilers vectorise.
template <bool Smaller, class T>
SELVAGE_HOST_DEVICE T floating_extreme(T a, T b) {
  using Bits = BitsOf<T>;
  const auto x = same_bits<Bits>(a);
  const auto y = same_bits<Bits>(b);
  const Bits tied = Smaller ? x | y : x & y;
  const Bits ordered = (Smaller ? a < b : b < a) ? x : y;
  const Bits chosen = a == b ? tied : ordered;
  return same_bits<T>(std::isnan(a) ? x : chosen);
}

template <Operator Code, class T>
SELVAGE_HOST_DEVICE T of_integers(T a, [[maybe_unused]] T b) {
  using enum Operator;
  const BitsOf<T> x = static_cast<std::make_unsigned_t<T>>(a);
  [[maybe_unused]] const BitsOf<T> y = static_cast<std::make_unsigned_t<T>>(b);
  [[maybe_unused]] constexpr BitsOf<T> width = 8 * sizeof(T);
  [[maybe_unused]] const bool by_minus_one = std::is_signed_v<T> && b == static_cast<T>(-1);
  T result = a;
  if constexpr (Code == add) result = static_cast<T>(x + y);
  if constexpr (Code == subtract) result = static_cast<T>(x - y);
  if constexpr (Code == multiply) result = static_cast<T>(x * y);
  if constexpr (Code == divide)
    result = b == 0 ? T{0} : by_minus_one ? static_cast<T>(0 - x) : static_cast<T>(a / b);
  if constexpr (Code == remainder) result = b == 0 || by_minus_one ? T{0} : static_cast<T>(a % b);
  if constexpr (Code == minimum) result = a < b ? a : b;
  if constexpr (Code == maximum) result = a < b ? b : a;
  if constexpr (Code == bit_and) result = static_cast<T>(x & y);
  if constexpr (Code == bit_or) result = static_cast<T>(x | y);
  if constexpr (Code == bit_xor) result = static_cast<T>(x ^ y);
  // A negative count is a large `y`.
  if constexpr (Code == shift_left) result = y < width ? static_cast<T>(x << y) : T{0};
  if constexpr (Code == shift_right)
    result = static_cast<T>(y < width ? a >> y : std::is_signed_v<T> ? a >> (width - 1) : 0);
  if constexpr (Code == negate) result = static_cast<T>(0 - x);
  if constexpr (Code == abs && std::is_signed_v<T>) result = a < 0 ? static_cast<T>(0 - x) : a;
  return result;
}

template <Operator Code, class T>
SELVAGE_HOST_DEVICE T of_floats(T a, [[maybe_unused]] T b) {
  using enum Operator;
  T result = a;
  if constexpr (Code == add) result = a + b;
  if constexpr (Code == subtract) result = a - b;
  if constexpr (Code == multiply) result = times(a, b);
  if constexpr (Code == divide) result = a / b;
  if constexpr (Code == minimum || Code == maximum) result = floating_extreme < Code == minimum > (a, b);
  if constexpr (Code == negate) result = -a;
  if constexpr (Code == abs) result = std::fabs(a);
#define SELVAGE_CALL_1(function) function(a)
#define SELVAGE_CALL_2(function) function(a, b)
#define SELVAGE_FUNCTION(name, arity, kind) \
  if constexpr (Code == Operator::name) result = SELVAGE_CALL_##arity(std::name);
  SELVAGE_OPERATORS(SELVAGE_SKIP, SELVAGE_FUNCTION)
#undef SELVAGE_FUNCTION
  return result;
}

template <Operator Code, class T>
SELVAGE_HOST_DEVICE ComplexCell<T> of_complex(ComplexCell<T> a, ComplexCell<T> b) {
  if constexpr (Code == Operator::multiply) {
    return {times(a.real, b.real) - times(a.imag, b.imag), times(a.real, b.imag) + times(a.imag, b.real)};
  } else if constexpr (Code == Operator::divide) {
    const T norm = times(b.real, b.real) + times(b.imag, b.imag);
    return {(times(a.real, b.real) + times(a.imag, b.imag)) / norm,
            (times(a.imag, b.real) - times(a.real, b.imag)) / norm};
  } else {
    return {of_floats<Code>(a.real, b.real), of_floats<Code>(a.imag, b.imag)};
  }
}

/// An operator whose result has the type of its operands. One with a single operand ignores `b`.
template <Operator Code, class T>
SELVAGE_HOST_DEVICE T computed(T a, T b) {
  if constexpr (IsComplex<T>) {
    return of_complex<Code>(a, b);
  } else if constexpr (std::is_floating_point_v<T>) {
    return of_floats<Code>(a, b);
  } else {
    return of_integers<Code>(a, b);
  }
}

template <Operator Code, class T>
SELVAGE_HOST_DEVICE bool compared(T a, T b) {
  if constexpr (IsComplex<T>) {
    return (a.real == b.real && a.imag == b.imag) == (Code == Operator::equal);
  } else if constexpr (Code == Operator::equal) {
    return a == b;
  } else if constexpr (Code == Operator::not_equal) {
    return a != b;
  } else if constexpr (Code == Operator::less) {
    return a < b;
  } else {
    return a <= b;
  }
}

/// It chooses part by part, since choosing between two objects would keep both out of registers.
template <class T>
SELVAGE_HOST_DEVICE T selected(bool first, T a, T b) {
  if constexpr (IsComplex<T>) {
    return {selected(first, a.real, b.real), selected(first, a.imag, b.imag)};
  } else {
    return first ? a : b;
  }
}

template <class To, class From>
SELVAGE_HOST_DEVICE To converted(From x) {
  if constexpr (IsComplex<From>) {
    return {static_cast<typename To::Part>(x.real), static_cast<typename To::Part>(x.imag)};
  } else if constexpr (IsComplex<To>) {
    return {static_cast<typename To::Part>(x), 0};
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    if (x <= static_cast<From>(lowest<To>)) return lowest<To>;
    if (x >= static_cast<From>(highest<To>)) return highest<To>;
    return std::isnan(x) ? To{0} : static_cast<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

}  // namespace selvage::detail::cell_math
