#pragma once

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>
#include <selvage/geometry/boundary.hpp>
#include <selvage/geometry/box.hpp>
#include <selvage/geometry/grid_options.hpp>
#include <selvage/geometry/range.hpp>
#include <string>
#include <utility>

#include "support/oracle.hpp"

namespace selvage::test {

/// How many random cases to run: SELVAGE_TEST_PERCENT of `usual`, rounded up. It is 100 if unset.
inline int cases(Index usual) {
  const char* given = std::getenv("SELVAGE_TEST_PERCENT");
  return static_cast<int>((usual * (given != nullptr ? std::stoll(given) : 100) + 99) / 100);
}

/// Seeded choices, the same on every rank.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From `lo` to `hi`, both included.
  Index between(Index lo, Index hi) {
    return lo + static_cast<Index>(engine_() % static_cast<std::uint64_t>(hi - lo + 1));
  }

  bool one_in(Index n) { return between(1, n) == 1; }

  /// A few hundred cells at most, and now and then none.
  Ints shape(int axes) {
    constexpr Index longest[] = {0, 40, 12, 7, 4, 3, 3};
    Ints extents;
    for (int a = 0; a < axes; ++a) extents.push_back(one_in(40) ? 0 : between(1, longest[axes]));
    if ((axes == 2 || axes == 3) && one_in(6)) extents.back() = between(12, 24);
    return extents;
  }

  Ints permutation(Index n) {
    Ints order(n);
    std::iota(order.begin(), order.end(), 0);
    for (Index i = n - 1; i > 0; --i) std::swap(order[i], order[between(0, i)]);
    return order;
  }

  /// Any rank layout, with even or uneven shards, some of them empty.
  GridOptions options(const Ints& shape, int ranks) {
    const auto axes = static_cast<int>(shape.size());
    GridOptions result{Shape::filled(axes, 1), std::vector<Ints>(axes)};
    for (int factor = 2; ranks > 1;) {
      if (ranks % factor != 0) {
        ++factor;
        continue;
      }
      result.ranks[between(0, axes - 1)] *= factor;
      ranks /= factor;
    }
    for (int a = 0; a < axes; ++a) {
      if (one_in(2)) continue;
      Ints cuts = {0, shape[a]};
      for (Index i = 1; i < result.ranks[a]; ++i) cuts.push_back(between(0, shape[a]));
      std::sort(cuts.begin(), cuts.end());
      for (std::size_t i = 1; i < cuts.size(); ++i) result.sizes[a].push_back(cuts[i] - cuts[i - 1]);
    }
    return result;
  }

  /// The two sides of an axis.
  std::pair<Side, Side> sides(bool may_be_open) {
    if (one_in(3)) return {};
    const auto side = [&] {
      Side result{static_cast<Pad>(between(1, may_be_open ? 5 : 4)), false,
                  static_cast<int>(between(-99, -1))};
      result.negated = (result.pad == Pad::symmetric || result.pad == Pad::reflect) && one_in(2);
      return result;
    };
    const Side low = side();
    return {low, one_in(2) ? low : side()};
  }

  std::vector<Window> windows(const Ints& shape) {
    std::vector<Window> result;
    for (const Index n : shape) {
      const Index start = between(0, n / 2);
      result.push_back(one_in(3) ? Window{0, n, 1}
                                 : Window{start, between(std::max(start, n / 2), n), between(1, 3)});
    }
    return result;
  }

 private:
  std::mt19937_64 engine_;
};

inline Boundary boundary_of(const Side& side) {
  const Boundary kinds[] = {Boundary::periodic(), Boundary::constant(side.value),
                            Boundary::edge(),     Boundary::symmetric(),
                            Boundary::reflect(),  Boundary::open()};
  const Boundary& kind = kinds[static_cast<int>(side.pad)];
  return side.negated ? kind.negated() : kind;
}

inline Boundary boundary_of(const std::pair<Side, Side>& sides) {
  return Boundary::sides(boundary_of(sides.first), boundary_of(sides.second));
}

inline Ranges ranges_of(const std::vector<Window>& windows) {
  Ranges ranges;
  for (const Window& window : windows) ranges.push_back({window.start, window.end, window.step});
  return ranges;
}

}  // namespace selvage::test
