// What reductions promise about bits and owners.
#include <limits>

#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

constexpr double largest_double = std::numeric_limits<double>::max();
constexpr double smallest_double = std::numeric_limits<double>::denorm_min();
constexpr double infinite = std::numeric_limits<double>::infinity();

Array<double> row_of(const Values& cells) { return scatter(Grid(MPI_COMM_WORLD, {cells.size()}), cells); }

TEST(Reductions, EveryRankHoldsTheSumOfUnevenShards) {
  on_ranks(3, [](MPI_Comm comm) {
    Sketch s(comm, {7});
    EXPECT_EQ(shard_sizes(s.grid), (Ints{3, 2, 2}));
    EXPECT_EQ(sum(s.array).item(), 21);
    const auto run = s.giving({sum(s.x)});
    EXPECT_EQ(run.cells[0], Values{21});
    EXPECT_EQ(run.sizes[0], (Ints{1, 1, 1}));
  });
}

TEST(Reductions, ASumIsRoundedOnce) {
  const double half = std::ldexp(1, -53);
  const std::pair<Values, double> sums[] = {
      {{1e300, 1, -1e300}, 1},
      {{1, half}, 1},
      {{1 + 2 * half, half}, 1 + 4 * half},
      {{1, half, smallest_double}, 1 + 2 * half},
      {{-1, -half, -smallest_double}, -1 - 2 * half},
      {{smallest_double, smallest_double}, 2 * smallest_double},
      {{largest_double, largest_double, -largest_double}, largest_double},
      {{largest_double, largest_double}, infinite},
      {{largest_double, largest_double, -infinite}, -infinite},
      {{}, 0}};
  for (const auto& [terms, total] : sums) {
    EXPECT_EQ(exact_sum(terms), total);
    EXPECT_EQ(sum(row_of(terms)).item(), total) << testing::PrintToString(terms);
  }
  EXPECT_TRUE(std::isnan(sum(row_of({infinite, 1, -infinite})).item()));
}

TEST(Reductions, ASumHasTheSameBitsOnAnyGrid) {
  Random random(1);
  const auto dense = cellwise<double>({23, 31}, [&](Index /*i*/) {
    const double digits = static_cast<double>(random.between(-999, 999)) / 999;
    return std::ldexp(digits, static_cast<int>(random.between(-40, 40)));
  });
  const std::optional<int> axes[] = {std::nullopt, 0, 1};
  for (int trial = 0; trial < 8; ++trial) {
    Sketch s(scatter(random_grid(random, MPI_COMM_WORLD, dense.shape), dense.cells));
    const auto run = s.giving({sum(s.x), sum(s.x, 0), sum(s.x, -1)});
    for (int i = 0; i < 3; ++i) EXPECT_EQ(run.cells[i], folded(Binary::add, dense, axes[i]).cells);
  }
}

TEST(Reductions, AnAxisLeavesTheCutsOfTheOthers) {
  on_ranks(3, [](MPI_Comm comm) {
    Sketch s(comm, {4, 7}, {.ranks = {1, 3}, .sizes = {{}, {5, 0, 2}}});
    const auto run = s.giving({max(s.x, 0)});
    EXPECT_EQ(run.cells[0], span_of(21, 28));
    EXPECT_EQ(run.sizes[0], (Ints{5, 0, 2}));
    EXPECT_TRUE(run.is_silent());
  });
}

TEST(Reductions, ANanWinsAndMinusZeroIsBelowZero) {
  const Array<double> spoiled = row_of({1, 2, 3, std::numeric_limits<double>::quiet_NaN(), 4});
  EXPECT_TRUE(std::isnan(min(spoiled).item()));
  EXPECT_TRUE(std::isnan(max(spoiled).item()));
  for (const Values& zeros : {Values{0.0, -0.0, 0.0}, Values{-0.0, 0.0, -0.0}}) {
    EXPECT_TRUE(std::signbit(min(row_of(zeros)).item()));
    EXPECT_FALSE(std::signbit(max(row_of(zeros)).item()));
  }
}

TEST(Reductions, AFloatingProductKeepsItsBitsUnderTheRules) {
  Sketch s(MPI_COMM_WORLD, {40});
  static_cast<void>(s.giving({prod(rotate(s.x + 0.1, 0, 3) / 7.0), prod(slice(s.x + 0.3, {{3, 33}}))}));
  EXPECT_EQ(prod(row_of({1, 2, 3, 4, 5, 6})).item(), 720);
}

}  // namespace
}  // namespace selvage::test
