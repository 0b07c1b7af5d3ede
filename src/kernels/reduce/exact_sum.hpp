#pragma once

#include "kernels/device/cell_math.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail::reducing {

/// Adds `x` to `sum`, and returns the rounding error, by Knuth's method.
SELVAGE_HOST_DEVICE inline double two_sum(double& sum, double x) {
  const double old = sum;
  sum = old + x;
  const double taken = sum - old;
  return (old - (sum - taken)) + (x - taken);
}

/// A sum of floats or doubles with no rounding: a fixed-point number whose unit is the smallest subnormal.
template <class T>
class ExactSum {
  static constexpr int digits = exact_sum_digits(sizeof(T));

 public:
  using Cell = T;

  /// Two's complement, least significant digit first.
  struct Partial {
    std::uint32_t digit[digits];
    std::uint32_t seen;
  };

  /// `x` is a `T`, or a sum of some that has not been rounded finer than one.
  SELVAGE_HOST_DEVICE void add(double x) {
    const auto bits = cell_math::same_bits<std::uint64_t>(x);
    const auto exponent = static_cast<int>(bits >> 52 & 0x7FF);
    std::uint64_t mantissa = bits << 12 >> 12;
    if (exponent == 0x7FF) {
      seen_ |= mantissa != 0 ? both_infinities : x < 0 ? minus_infinity : plus_infinity;
      return;
    }
    if (bits == std::uint64_t{1} << 63) return;
    if (exponent != 0) mantissa |= std::uint64_t{1} << 52;
    add_scaled(bits >> 63 != 0, exponent != 0 ? exponent : 1, mantissa);
  }

  /// Adds what a double with that biased exponent and `mantissa`, which is below 2^53, would be.
  SELVAGE_HOST_DEVICE void add_scaled(bool is_negative, int exponent, std::uint64_t mantissa) {
    seen_ |= other_than_minus_zero;
    int position = exponent - 1 - unit_position;
    if (unit_position > 0 && position < 0) {
      mantissa = position > -64 ? mantissa >> -position : 0;
      position = 0;
    }
    const int shift = position & 31;
    const std::int64_t sign = -static_cast<std::int64_t>(is_negative);
    digit_[position >> 5] += (static_cast<std::int64_t>(mantissa << shift & digit_mask) ^ sign) - sign;
    digit_[(position >> 5) + 1] += (static_cast<std::int64_t>(mantissa >> (32 - shift)) ^ sign) - sign;
    if (++uncarried_ == most_uncarried) carry();
  }

  SELVAGE_HOST_DEVICE void merge(const Partial& other) {
    for (int i = 0; i < digits - 1; ++i) digit_[i] += other.digit[i];
    digit_[digits - 1] += static_cast<std::int32_t>(other.digit[digits - 1]);
    seen_ |= other.seen;
    if (++uncarried_ == most_uncarried) carry();
  }

  /// Whether no further cell can change the result.
  [[nodiscard]] SELVAGE_HOST_DEVICE bool is_nan() const {
    return (seen_ & both_infinities) == both_infinities;
  }

  /// Adds another sum.
  SELVAGE_HOST_DEVICE void absorb(ExactSum& other) {
    other.carry();
    for (int i = 0; i < digits; ++i) digit_[i] += other.digit_[i];
    seen_ |= other.seen_;
    if (++uncarried_ == most_uncarried) carry();
  }

  SELVAGE_HOST_DEVICE void save(Partial& to) {
    carry();
    for (int i = 0; i < digits; ++i) to.digit[i] = static_cast<std::uint32_t>(digit_[i]);
    to.seen = seen_;
  }

  /// Rounds to nearest, ties to even. The sum is of no use after this.
  [[nodiscard]] SELVAGE_HOST_DEVICE T result() {
    if (is_nan()) return cell_math::quiet_nan<T>;
    if ((seen_ & plus_infinity) != 0) return cell_math::infinity<T>;
    if ((seen_ & minus_infinity) != 0) return -cell_math::infinity<T>;
    if (seen_ == 0) return -T{0};
    carry();
    if (digit_[digits - 1] >= 0) return rounded();
    for (std::int64_t& digit : digit_) digit = -digit;
    carry();
    return -rounded();
  }

 private:
  static constexpr int precision = std::numeric_limits<T>::digits;

  /// Where the unit lies above that of doubles.
  static constexpr int unit_position = std::is_same_v<T, float> ? 1074 - 149 : 0;

  /// Each addition changes a digit by less than 2^52.
  static constexpr int most_uncarried = 2000;
  static constexpr std::int64_t digit_mask = 0xFFFFFFFF;

  // A NaN counts as both infinities.
  static constexpr std::uint32_t plus_infinity = 1;
  static constexpr std::uint32_t minus_infinity = 2;
  static constexpr std::uint32_t both_infinities = 3;
  static constexpr std::uint32_t other_than_minus_zero = 4;

  SELVAGE_HOST_DEVICE void carry() {
    std::int64_t carried = 0;
    for (int i = 0; i < digits - 1; ++i) {
      carried += digit_[i];
      digit_[i] = carried & digit_mask;
      carried >>= 32;
    }
    digit_[digits - 1] += carried;
    uncarried_ = 0;
  }

  /// For a sum that is carried and not negative.
  [[nodiscard]] SELVAGE_HOST_DEVICE T rounded() const {
    using cell_math::same_bits;
    using Bits = cell_math::BitsOf<T>;
    int top = digits - 1;
    while (top >= 0 && digit_[top] == 0) --top;
    if (top < 0) return 0;
    const auto digit = [this](int i) { return static_cast<std::uint64_t>(i >= 0 ? digit_[i] : 0); };
    const int top_bits =
        static_cast<int>(same_bits<std::uint64_t>(static_cast<double>(digit_[top])) >> 52) - 1022;
    const int length = 32 * top + top_bits;

    // The leading 64 bits, the last of which also stands for all that follow.
    std::uint64_t leading =
        (digit(top) << 32 | digit(top - 1)) << (32 - top_bits) | digit(top - 2) >> top_bits;
    std::uint64_t rest = digit(top - 2) << (64 - top_bits);
    for (int i = 0; i < top - 2; ++i) rest |= digit(i);
    if (rest != 0) leading |= 1;
    if (length <= precision) return same_bits<T>(static_cast<Bits>(leading >> (64 - length)));

    const std::uint64_t mantissa = leading >> (64 - precision);
    const bool up = (leading << precision | (mantissa & 1)) > std::uint64_t{1} << 63;
    const std::uint64_t bits =
        (static_cast<std::uint64_t>(length - precision) << (precision - 1)) + mantissa + (up ? 1 : 0);
    const T infinity = cell_math::infinity<T>;
    return bits < same_bits<Bits>(infinity) ? same_bits<T>(static_cast<Bits>(bits)) : infinity;
  }

  std::int64_t digit_[digits] = {};
  std::uint32_t seen_ = 0;
  int uncarried_ = 0;
};

}  // namespace selvage::detail::reducing
