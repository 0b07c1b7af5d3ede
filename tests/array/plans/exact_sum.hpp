// A sum in one long binary number, with a digit for every bit that a double can have.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

namespace selvage::test {

/// Digit i is worth 2^(i - exact_point).
inline constexpr int exact_point = 1074;

/// The binary digits of `sign` times the sum of finite `terms`, unless that is negative.
inline std::optional<std::vector<int>> exact_digits(const std::vector<double>& terms, int sign) {
  std::vector<int> digits(exact_point + 1024 + 32);
  for (const double term : terms) {
    int exponent = 0;
    auto bits = static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(term), &exponent), 53));
    for (int i = exponent - 53 + exact_point; bits != 0; ++i, bits /= 2) {
      if (bits % 2 == 1) digits[i] += term < 0 ? -sign : sign;
    }
  }
  int carry = 0;
  for (int& digit : digits) {
    const int total = digit + carry;
    digit = std::abs(total % 2);
    carry = (total - digit) / 2;
  }
  if (carry < 0) return {};
  return digits;
}

/// To the nearest double, and to the even one of two.
inline double rounded_digits(const std::vector<int>& digits) {
  int top = static_cast<int>(digits.size()) - 1;
  while (top > 0 && digits[top] == 0) --top;
  const int last = std::max(top - 52, 0);
  std::int64_t bits = 0;
  for (int i = top; i >= last; --i) bits = 2 * bits + digits[i];
  if (last > 0 && digits[last - 1] == 1) {
    const bool above_half = std::count(digits.begin(), digits.begin() + last - 1, 1) > 0;
    if (above_half || bits % 2 == 1) ++bits;
  }
  return std::ldexp(static_cast<double>(bits), last - exact_point);
}

/// The exact sum, rounded once. As with IEEE addition, it is -0 only if all terms are.
inline double exact_sum(const std::vector<double>& terms) {
  const auto is_minus_zero = [](double term) { return term == 0 && std::signbit(term); };
  if (!terms.empty() && std::ranges::all_of(terms, is_minus_zero)) return -0.0;
  double special = 0;
  for (const double term : terms) special += std::isfinite(term) ? 0 : term;
  if (!std::isfinite(special)) return special;
  if (const auto digits = exact_digits(terms, 1)) return rounded_digits(*digits);
  return -rounded_digits(exact_digits(terms, -1).value());
}

}  // namespace selvage::test
