// Seams on small cases whose answers are written out.
#include <bit>
#include <complex>
#include <selvage/kernels/for_each.hpp>

#include "halo/ghosted.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

Boundaries tripolar(Pivot pivot) {
  return {Boundary::periodic(), Boundary::sides(Boundary::constant(0), Boundary::fold(0, pivot))};
}

/// Whether this rank's view of a halo with ghosts of 2 has that global index.
bool is_in_view(const Grid& grid, Index i, Index j) {
  const Box own = grid.owned();
  return !own.empty() && i >= own.lo[0] - 2 && i < own.hi[0] + 2 && j >= own.lo[1] - 2 && j < own.hi[1] + 2;
}

TEST(Fold, FollowsTheIndexRulesOfOceanModels) {
  constexpr Index nx = 8;
  constexpr Index ny = 6;
  // Point (i, ny - 1 + d) reads (column - i, row - d), from d = first on.
  struct Rule {
    Pivot pivot;
    Index x_shift, y_shift, column, row, first;
  };
  const Rule rules[] = {{Pivot::f, 0, 0, nx - 1, ny, 1},     {Pivot::f, 1, 0, nx - 2, ny, 1},
                        {Pivot::f, 0, 1, nx - 1, ny - 1, 1}, {Pivot::f, 1, 1, nx - 2, ny - 1, 1},
                        {Pivot::t, 0, 0, nx, ny - 1, 1},     {Pivot::t, 1, 0, nx - 1, ny - 1, 1},
                        {Pivot::t, 0, 1, nx, ny - 2, 0},     {Pivot::t, 1, 1, nx - 1, ny - 2, 0},
                        {Pivot::u, 0, 0, nx - 1, ny - 1, 1}};
  const Grid grid(MPI_COMM_WORLD, {nx, ny}, {.ranks = {size_of(), 1}});
  for (const Rule& rule : rules) {
    const Halo halo(grid, Stencil::box(2), tripolar(rule.pivot));
    Ghosted t(halo);
    Ghosted u(halo);
    Ghosted v(halo);
    const auto placed = [&](Ghosted& x) {
      return x.field().shifted(0, rule.x_shift).shifted(1, rule.y_shift);
    };
    exchange(placed(t), vector(placed(u), placed(v)));
    for (Index i = -2; i < nx + 2; ++i) {
      for (Index d = 0; d <= 2 && is_in_view(grid, i, ny); ++d) {
        const bool is_filled = d >= rule.first;
        const double value = is_filled ? digits({(rule.column - i + 2 * nx) % nx, rule.row - d})
                                       : digits({(i + nx) % nx, ny - 1});
        EXPECT_EQ(t.at({i, ny - 1 + d}), value);
        EXPECT_EQ(u.at({i, ny - 1 + d}), is_filled ? -value : value);
        EXPECT_EQ(v.at({i, ny - 1 + d}), is_filled ? -value : value);
      }
    }
  }
}

TEST(Fold, KeepsTheRowThatItMayWriteOutOfTheInterior) {
  const Grid grid(MPI_COMM_WORLD, {20, 6}, {.ranks = {size_of(), 1}});
  EXPECT_EQ(Halo(grid, Stencil::star(1), tripolar(Pivot::f)).interior().hi[1], 6);
  EXPECT_EQ(Halo(grid, Stencil::star(1), tripolar(Pivot::t)).interior().hi[1], 5);
}

TEST(Pole, ComesBackHalfWayRound) {
  const Grid grid(MPI_COMM_WORLD, {6, 4});
  const Halo halo(grid, Stencil::box(2), {Boundary::periodic(), Boundary::pole(0)});
  Ghosted u(halo);
  Ghosted v(halo);
  Ghosted w(halo);
  halo.exchange(vector(u.field(), v.field(), w.field()));
  if (is_in_view(grid, 1, 5)) {
    EXPECT_EQ((Values{u.at({1, 5}), v.at({1, 5}), w.at({1, 5})}), (Values{-42, -42, 42}));
  }
  if (is_in_view(grid, 5, -1)) {
    EXPECT_EQ(u.at({5, -1}), -20);
  }
}

TEST(NegatedWrap, FlipsTheSignAtEachLap) {
  for (const Index n : {1, 3}) {
    const Grid grid(MPI_COMM_WORLD, {n});
    const Halo halo(grid, Stencil::star(40), Boundary::periodic().negated());
    Ghosted x(halo);
    for (double& cell : x.cells) cell += 1;
    exchange(x.field());
    for (Index i = grid.owned().lo[0] - 40; i < grid.owned().hi[0] + 40 && !grid.owned().empty(); ++i)
      EXPECT_EQ(x.at({i}), ((i + 60) / n % 2 == 0 ? 1 : -1) * static_cast<double>((i + 60) % n + 1));
  }
}

TEST(Seams, LeaveTheInnerCornerOfAnLAlone) {
  const Grid grid(MPI_COMM_WORLD, {3, 2, 2}, {.ranks = {size_of(), 1, 1}});
  const Halo halo(grid, Stencil::box({0, 1, 1}),
                  Boundary::seams({{{0, 1, Seam::high}, {1, 1, Seam::low}},
                                   {{0, 2, Seam::high}, {2, 1, Seam::high}, {1}}}));
  Ghosted x(halo);
  exchange(x.field());
  if (rank_in() != 0) return;
  EXPECT_EQ((Values{x.at({0, 2, 1}), x.at({0, 0, 2}), x.at({0, 1, 2})}), (Values{101, 211, 210}));
  EXPECT_EQ((Values{x.at({0, 2, 2}), x.at({0, -1, 0})}), (Values{sentinel, sentinel}));
}

TEST(CubedSphere, TakesLevelsAsAFourthAxisOfTheGrid) {
  const Grid grid(MPI_COMM_WORLD, {6, 2, 2, 5}, {.ranks = {1, 1, 1, size_of()}});
  const Boundary cube = Boundary::cubed_sphere();
  const Halo halo(grid, Stencil::box({0, 1, 1, 1}), {cube, cube, cube, Boundary::periodic()});
  Ghosted u(halo);
  Ghosted v(halo);
  for (double& cell : v.cells) cell += 0.5;
  exchange(vector(u.field(), v.field()));
  // Above an even face, (u, v) is (-v, u) of the second face after it.
  if (rank_in() == 0) {
    EXPECT_EQ((Values{u.at({0, 0, 2, -1}), v.at({0, 0, 2, -1})}), (Values{-2014.5, 2014}));
  }
}

TEST(Seams, AllocateNothingAfterTheFirstCall) {
  const Halo halo(Grid(MPI_COMM_WORLD, {10, 4}), Stencil::box(1), tripolar(Pivot::t));
  const Kokkos::View<std::complex<float>***, Kokkos::HostSpace> t("t", halo.extents()[0], halo.extents()[1],
                                                                  3);
  Ghosted u(halo);
  Ghosted v(halo);
  const auto all_calls = [&] {
    halo.poison(t);
    halo.exchange(t, vector(u.field().shifted(0, 1), v.field().shifted(1, 1).boundary(tripolar(Pivot::t))));
    halo.synchronize(Kokkos::DefaultExecutionSpace(), t, pair(u.field(), v.field()), Twins::average);
    accumulate(Combine::max, vector(u.field(), v.field()));
  };
  for (int i = 0; i < 3; ++i) all_calls();
  const std::int64_t before = allocations();
  all_calls();
  if (size_of() == 1) {
    EXPECT_EQ(allocations(), before);
  }
}

TEST(Synchronize, AveragesBothPartsOfComplexCells) {
  const Grid grid(MPI_COMM_WORLD, {4, 2}, {.ranks = {size_of(), 1}});
  const Halo halo(grid, Stencil::star(0), tripolar(Pivot::u));
  std::vector<std::complex<float>> z;
  for (Index i = grid.owned().lo[0]; i < grid.owned().hi[0]; ++i)
    z.insert(z.end(), 2, {1.0F * i * i, 1.0F * i});
  synchronize(halo.of(z.data(), halo.extents()), Twins::average);
  if (rank_in() != 0) return;
  EXPECT_EQ(z[0], std::complex(0.0F, 0.0F));
  EXPECT_EQ(z[1], std::complex(4.5F, 1.5F));
}

TEST(Poison, WritesNansThatSignal) {
  const Halo halo(Grid(MPI_COMM_WORLD, {size_of()}), Stencil::star(1), Boundary::periodic());
  std::array<float, 3> singles = {};
  std::array<std::complex<double>, 3> pairs = {};
  std::array<long double, 3> wide = {};
  poison(halo.of(singles.data(), {3}), halo.of(pairs.data(), {3}), halo.of(wide.data(), {3}));
  // The exponent is all ones, and the first bit after it is clear.
  EXPECT_EQ(std::bit_cast<std::uint32_t>(singles[0]) >> 22, 0x1FEU);
  EXPECT_EQ(std::bit_cast<std::uint64_t>(pairs[2].imag()) >> 51, 0xFFEU);
  EXPECT_TRUE(std::isnan(singles[2]) && std::isnan(pairs[0].real()) && std::isnan(wide[0]));
  EXPECT_EQ(singles[1], 0);
}

}  // namespace
}  // namespace selvage::test
