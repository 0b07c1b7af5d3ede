#pragma once

#include "kernels/reduce/exact_sum.hpp"

namespace selvage::detail::reducing {

/// Adds cells that lie `step` apart, by way of one integer sum of mantissas for each sign and exponent.
template <class T>
void add_by_exponent(ExactSum<T>& total, const T* cells, Index count, Index step) {
  constexpr int exponents = 2048;
  constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;
  std::uint64_t sums[2 * exponents] = {};
  const auto hand_over = [&](std::uint64_t key) {
    const auto exponent = static_cast<int>(key % exponents);
    total.add_scaled(key >= exponents, exponent, sums[key] & 0xFFFFFFFF);
    total.add_scaled(key >= exponents, exponent + 32, sums[key] >> 32);
    sums[key] = 0;
  };
  for (Index i = 0; i < count; ++i) {
    const double cell = cells[i * step];
    const auto bits = cell_math::same_bits<std::uint64_t>(cell);
    const std::uint64_t key = bits >> 52;
    const bool is_normal = (key + 1) % exponents > 1;
    if (is_normal) [[likely]] {
      sums[key] += (bits & (leading_one - 1)) | leading_one;
      if (sums[key] >> 63 != 0) hand_over(key);
    } else {
      total.add(cell);
    }
  }
  for (std::uint64_t key = 0; key < std::size(sums); ++key) {
    if (sums[key] != 0) hand_over(key);
  }
}

}  // namespace selvage::detail::reducing
