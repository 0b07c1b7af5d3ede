#pragma once

#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

namespace selvage::test {

/// Adds in binary as on paper, and has the C library round the digits.
template <class T>
T exact_sum_of(const std::vector<T>& cells) {
  constexpr int point = 1128;
  std::vector<long> columns(2240);
  T not_finite = 0;
  bool all_minus_zero = !cells.empty();
  for (const T cell : cells) {
    all_minus_zero = all_minus_zero && cell == 0 && std::signbit(cell);
    if (!std::isfinite(cell)) {
      not_finite += cell;
      continue;
    }
    int exponent = 0;
    const auto mantissa = static_cast<long>(std::ldexp(std::frexp(std::fabs(double{cell}), &exponent), 53));
    for (int bit = 0; bit < 53; ++bit)
      columns[point + exponent - 53 + bit] += (mantissa >> bit & 1) * (cell < 0 ? -1 : 1);
  }
  if (not_finite != 0) return not_finite;
  if (all_minus_zero) return -T{0};

  for (const long sign : {1, -1}) {
    std::string digits(columns.size() / 4, '0');
    long carry = 0;
    for (std::size_t digit = 0; digit < digits.size(); ++digit, carry >>= 4) {
      for (int bit = 0; bit < 4; ++bit) carry += sign * columns[4 * digit + bit] * (1 << bit);
      digits[digits.size() - 1 - digit] = "0123456789abcdef"[carry & 15];
    }
    if (carry < 0) continue;
    const std::string text = (sign < 0 ? "-0x" : "0x") + digits + "p-" + std::to_string(point);
    return sizeof(T) == sizeof(float) ? std::strtof(text.c_str(), nullptr)
                                      : std::strtod(text.c_str(), nullptr);
  }
  std::abort();
}

}  // namespace selvage::test
