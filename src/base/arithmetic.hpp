// Integer arithmetic that is right for negative operands. Divisors are positive.
#pragma once

#include <cstdint>
#include <selvage/geometry/indices.hpp>
#include <span>

namespace selvage::detail {

/// The most cells in a grid, and on one axis. It leaves room to add a few indices without overflow.
inline constexpr Index max_cells = Index{1} << 58;

[[nodiscard]] constexpr Index floor_div(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }
[[nodiscard]] constexpr Index ceil_div(Index a, Index b) { return a / b + (a % b > 0 ? 1 : 0); }
[[nodiscard]] constexpr Index modulo(Index a, Index b) { return a % b + (a % b < 0 ? b : 0); }
[[nodiscard]] constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

[[nodiscard]] constexpr Index product(std::span<const Index> values) {
  Index result = 1;
  for (const Index value : values) result *= value;
  return result;
}

/// A digest that is the same on every rank. It detects mistakes; no result depends on it.
[[nodiscard]] constexpr std::uint64_t digest(std::span<const Index> values, std::uint64_t seed = 0) {
  for (const Index value : values) {
    seed = (seed + static_cast<std::uint64_t>(value) + 1) * 0x9E3779B97F4A7C15U;
    seed ^= seed >> 29;
  }
  return seed;
}

/// Calls `visit(point)` for every point with `0 <= point[a] < counts[a]`, row-major.
template <class Visit>
void for_each_point(const Shape& counts, const Visit& visit) {
  for (const Index count : counts) {
    if (count <= 0) return;
  }
  Point point = Point::filled(counts.axes(), 0);
  for (;;) {
    visit(point);
    int a = counts.axes() - 1;
    for (; a >= 0 && ++point[a] == counts[a]; --a) point[a] = 0;
    if (a < 0) return;
  }
}

}  // namespace selvage::detail
