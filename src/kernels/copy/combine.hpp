// The arithmetic of copies that compute, shared by the host's kernels and the device's.
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>

#include "kernels/copy/copy.hpp"

namespace selvage::detail {

/// Calls `visit` with a value of that type. It may be a function for the host alone.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Visit>
SELVAGE_HOST_DEVICE void with_number(Number number, const Visit& visit) {
  switch (number) {
    case Number::i8: visit(std::int8_t{}); break;
    case Number::i16: visit(std::int16_t{}); break;
    case Number::i32: visit(std::int32_t{}); break;
    case Number::i64: visit(std::int64_t{}); break;
    case Number::u8: visit(std::uint8_t{}); break;
    case Number::u16: visit(std::uint16_t{}); break;
    case Number::u32: visit(std::uint32_t{}); break;
    case Number::u64: visit(std::uint64_t{}); break;
    case Number::f32: visit(float{}); break;
    case Number::f64: visit(double{}); break;
  }
}

[[nodiscard]] constexpr Index size_of(Number number) {
  if (number >= Number::f32) return number == Number::f32 ? 4 : 8;
  return Index{1} << (static_cast<int>(number) % 4);
}

/// The smaller of two, or the larger. A NaN wins, and -0 is below +0.
template <class T>
SELVAGE_HOST_DEVICE T extreme(T a, T b, bool smaller) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a)) return a;
    if (std::isnan(b)) return b;
    if (a == b) return std::signbit(a) == smaller ? a : b;
  }
  return (a < b) == smaller ? a : b;
}

/// Combines the number at `from` with the one at `to`. Neither need be aligned. Integers wrap.
template <class T>
SELVAGE_HOST_DEVICE void combine(std::byte* to, const std::byte* from, Action action, bool negate) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  T value;
  T old;
  memcpy(&value, from, sizeof(T));
  if (negate) value = static_cast<T>(-static_cast<Wrapping>(value));
  if (action != Action::assign) {
    memcpy(&old, to, sizeof(T));
    value = action == Action::add ? static_cast<T>(static_cast<Wrapping>(old) + static_cast<Wrapping>(value))
                                  : extreme(old, value, action == Action::minimum);
  }
  memcpy(to, &value, sizeof(T));
}

}  // namespace selvage::detail
