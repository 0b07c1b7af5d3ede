// Slow, obvious meanings of the operators, on numbers wide enough for every cell.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/planner/operator.hpp>

namespace selvage::test {

using detail::CellType;
using detail::Operator;
using Kind = CellType::Kind;
using Wide = __int128;

/// An integer or a bool is `whole`, and anything else `real` and `imag`.
struct AnyCell {
  CellType type;
  Wide whole = 0;
  double real = 0;
  double imag = 0;

  [[nodiscard]] bool is_single() const { return type.size == (type.kind == Kind::complex ? 8 : 4); }
  [[nodiscard]] Wide modulus() const { return Wide{1} << 8 * type.size; }
  [[nodiscard]] Wide least() const { return type.kind == Kind::signed_integer ? -modulus() / 2 : 0; }

  /// Wrapped or rounded to its type.
  [[nodiscard]] AnyCell fitted() const {
    if (type.kind == Kind::boolean) return {type, whole != 0 ? 1 : 0};
    if (!type.rounds()) return {type, ((whole - least()) % modulus() + modulus()) % modulus() + least()};
    const auto fit = [&](double x) { return is_single() ? static_cast<float>(x) : x; };
    return {type, 0, fit(real), type.kind == Kind::complex ? fit(imag) : 0};
  }

  void write(std::byte* to) const {
    const float singles[] = {static_cast<float>(real), static_cast<float>(imag)};
    const double doubles[] = {real, imag};
    std::memcpy(to,
                !type.rounds() ? static_cast<const void*>(&whole)
                : is_single()  ? static_cast<const void*>(singles)
                               : doubles,
                type.size);
  }

  /// Whether those are its bits, or a NaN where it has one.
  [[nodiscard]] bool is_at(const std::byte* cell) const {
    std::byte own[16];
    write(own);
    const std::size_t part = type.kind == Kind::complex ? type.size / 2 : type.size;
    for (std::size_t at = 0; at < type.size; at += part) {
      float single = 0;
      double number = 0;
      if (type.rounds()) std::memcpy(is_single() ? static_cast<void*>(&single) : &number, cell + at, part);
      const bool both_nan = std::isnan(at == 0 ? real : imag) && std::isnan(single + number);
      if (!both_nan && std::memcmp(own + at, cell + at, part) != 0) return false;
    }
    return true;
  }
};

template <class T>
bool comparison_of(Operator code, T a, T b) {
  return code == Operator::equal       ? a == b
         : code == Operator::not_equal ? a != b
         : code == Operator::less      ? a < b
                                       : a <= b;
}

inline Wide whole_result(Operator code, Wide a, Wide b, Wide width) {
  using enum Operator;
  if (code == shift_left || code == shift_right) {
    // A bit at a time: doubling, or halving downwards.
    for (Wide count = b < 0 || b > width ? width : b; count > 0; --count)
      a = code == shift_left ? a * 2 % (Wide{1} << width) : (a - (a < 0 ? 1 : 0)) / 2;
    return a;
  }
  switch (code) {
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return Wide{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b);
    case divide: return b == 0 ? 0 : a / b;
    case remainder: return b == 0 ? 0 : a % b;
    case minimum: return std::min(a, b);
    case maximum: return std::max(a, b);
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case negate: return -a;
    default: return std::max(a, -a);
  }
}

template <class T>
T real_result(Operator code, T a, T b) {
  using enum Operator;
  const bool below = a < b || (a == b && std::signbit(a));
  switch (code) {
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case divide: return a / b;
    case minimum: return std::isunordered(a, b) ? a + b : below ? a : b;
    case maximum: return std::isunordered(a, b) ? a + b : below ? b : a;
    case pow: return std::pow(a, b);
    case atan2: return std::atan2(a, b);
    case hypot: return std::hypot(a, b);
    case fmod: return std::fmod(a, b);
    case negate: return -a;
    default: break;
  }
  constexpr T (*from_abs[])(T) = {std::fabs,  std::sqrt,  std::cbrt,  std::exp,   std::expm1, std::log,
                                  std::log1p, std::log2,  std::log10, std::sin,   std::cos,   std::tan,
                                  std::asin,  std::acos,  std::atan,  std::sinh,  std::cosh,  std::tanh,
                                  std::erf,   std::floor, std::ceil,  std::round, std::trunc};
  return from_abs[static_cast<int>(code) - static_cast<int>(abs)](a);
}

template <class T>
AnyCell rounding_result(Operator code, const AnyCell& x, const AnyCell& y) {
  const auto times = [](double a, double b) -> T {
    const volatile T unfused = static_cast<T>(a) * static_cast<T>(b);
    return unfused;
  };
  const auto [type, whole, a, b] = x;
  const double c = y.real;
  const double d = y.imag;
  if (type.kind == Kind::complex && code == Operator::multiply) {
    return {type, 0, times(a, c) - times(b, d), times(a, d) + times(b, c)};
  }
  if (type.kind == Kind::complex && code == Operator::divide) {
    const T norm = times(c, c) + times(d, d);
    return {type, 0, (times(a, c) + times(b, d)) / norm, (times(b, c) - times(a, d)) / norm};
  }
  return {type, 0, real_result<T>(code, a, c), real_result<T>(code, b, d)};
}

inline AnyCell cast_of(CellType type, const AnyCell& x) {
  AnyCell to{type, x.whole, x.real, x.imag};
  if (!x.type.rounds()) {
    to.real = to.is_single() ? static_cast<float>(x.whole) : static_cast<double>(x.whole);
  } else if (type.kind == Kind::boolean) {
    to.whole = x.real != 0 ? 1 : 0;
  } else if (!type.rounds() && !std::isnan(x.real)) {
    to.whole = std::clamp(static_cast<Wide>(std::clamp(x.real, -1e30, 1e30)), to.least(),
                          to.least() + to.modulus() - 1);
  }
  return to.fitted();
}

inline AnyCell result_of(Operator code, CellType type, const AnyCell& a, const AnyCell& b, const AnyCell& c) {
  if (code == Operator::select) return a.whole != 0 ? b : c;
  if (code == Operator::cast) return cast_of(type, a);
  if (code >= Operator::equal && code <= Operator::less_equal) {
    const bool holds = !a.type.rounds()   ? comparison_of(code, a.whole, b.whole)
                       : a.imag == b.imag ? comparison_of(code, a.real, b.real)
                                          : code == Operator::not_equal;
    return {type, holds ? 1 : 0};
  }
  if (!type.rounds())
    return AnyCell{type, whole_result(code, a.whole, b.whole, Wide{8} * type.size)}.fitted();
  return (a.is_single() ? rounding_result<float>(code, a, b) : rounding_result<double>(code, a, b)).fitted();
}

}  // namespace selvage::test
