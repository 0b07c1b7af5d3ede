// The arithmetic of copies that compute, shared by the host's kernels and the device's.
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>

#include "kernels/copy/copy.hpp"

namespace selvage::detail {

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
