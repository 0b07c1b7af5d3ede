// What the operators do to one cell, which is a double or an int. Nothing here calls the library.
#pragma once

#include <bitset>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace selvage::test {

enum class Binary { add, subtract, multiply, minimum, maximum, divide };
enum class Comparison { equal, not_equal, less, less_equal, greater, greater_equal };

/// For ints alone.
enum class Bitwise { both, either, one, left, right };

/// Those after `abs` are for doubles alone.
enum class Unary { negate, abs, sqrt, sin, tanh, floor, round };

/// An int is worked on in 64 bits, where nothing overflows, and then cut down.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

template <class T>
T meaning(Binary op, T first, T second) {
  const Wide<T> a = first;
  const Wide<T> b = second;
  switch (op) {
    case Binary::add: return static_cast<T>(a + b);
    case Binary::subtract: return static_cast<T>(a - b);
    case Binary::multiply: return static_cast<T>(a * b);
    case Binary::divide: return std::is_integral_v<T> && b == 0 ? T{} : static_cast<T>(a / b);
    default: break;
  }
  if (std::isnan(static_cast<double>(a))) return first;
  if (std::isnan(static_cast<double>(b))) return second;
  const bool below = a < b || (a == b && std::signbit(static_cast<double>(a)));
  return below == (op == Binary::minimum) ? first : second;
}

/// Bit by bit. Past its low end an int has zeros, and past its high end its sign.
inline int meaning(Bitwise op, int a, int b) {
  const auto bit = [](int x, std::int64_t i) { return i >= 0 && (i > 31 ? x < 0 : std::bitset<32>(x)[i]); };
  const std::int64_t count = b < 0 ? 32 : b;
  std::bitset<32> result;
  for (int i = 0; i < 32; ++i) {
    const bool choices[] = {bit(a, i) && bit(b, i), bit(a, i) || bit(b, i), bit(a, i) != bit(b, i),
                            bit(a, i - count), bit(a, i + count)};
    result[i] = choices[static_cast<int>(op)];
  }
  return static_cast<int>(result.to_ulong());
}

template <class T>
bool meaning(Comparison op, T a, T b) {
  switch (op) {
    case Comparison::equal: return a == b;
    case Comparison::not_equal: return a != b;
    case Comparison::less: return a < b;
    case Comparison::less_equal: return a <= b;
    case Comparison::greater: return a > b;
    default: return a >= b;
  }
}

template <class T>
T meaning(Unary op, T cell) {
  const Wide<T> x = cell;
  switch (op) {
    case Unary::negate: return static_cast<T>(-x);
    case Unary::abs: return static_cast<T>(std::abs(x));
    case Unary::sqrt: return static_cast<T>(std::sqrt(x));
    case Unary::sin: return static_cast<T>(std::sin(x));
    case Unary::tanh: return static_cast<T>(std::tanh(x));
    case Unary::floor: return static_cast<T>(std::floor(x));
    default: return static_cast<T>(std::round(x));
  }
}

template <class To, class From>
To converted(From x) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (std::isnan(x)) return 0;
    if (x <= std::numeric_limits<To>::min()) return std::numeric_limits<To>::min();
    if (x >= std::numeric_limits<To>::max()) return std::numeric_limits<To>::max();
  }
  return static_cast<To>(x);
}

/// Equal bits, or two NaNs.
template <class T>
bool same_cell(T a, T b) {
  const auto x = static_cast<double>(a);
  const auto y = static_cast<double>(b);
  return (a == b && std::signbit(x) == std::signbit(y)) || (std::isnan(x) && std::isnan(y));
}

}  // namespace selvage::test
