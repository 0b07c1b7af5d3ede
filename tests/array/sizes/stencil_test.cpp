#include <selvage/array/map.hpp>
#include <selvage/array/program.hpp>

#include "array/sizes/sizes.hpp"
#include "runtime/survey.hpp"

namespace selvage::test {
namespace {

/// The weights are small whole numbers, so that every order of operations is exact.
struct Weighted {
  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& u) const {
    return u(-1, 0) - 2 * u(1, 0) + 3 * u(0, -1) - u(0, 1) + u(0, 0);
  }
};

/// Steps a periodic array in place, in operators and in a functor, with single steps and in a block.
void expect_steps_right(Index rows, Index n) {
  constexpr Index steps = 3;
  const Grid grid(MPI_COMM_WORLD, {rows, n});
  const std::vector<double> start = scrambled_cells<double>(rows * n);
  std::vector<double> expected = start;
  for (Index step = 0; step < steps; ++step) {
    const std::vector<double> old = expected;
    for (Index i = 0; i < rows; ++i) {
      const double* lines[] = {&old[(i + rows - 1) % rows * n], &old[i * n], &old[(i + 1) % rows * n]};
      for (Index j = 0; j < n; ++j) {
        const Index columns[] = {j > 0 ? j - 1 : n - 1, j + 1 < n ? j + 1 : 0};
        expected[i * n + j] =
            lines[0][j] - 2 * lines[2][j] + 3 * lines[1][columns[0]] - lines[1][columns[1]] + lines[1][j];
      }
    }
  }
  for (const bool is_mapped : {false, true}) {
    for (const int block : {1, 3}) {
      const Array<double> x = scatter(grid, start);
      Program program;
      const Value<double> u = program.input(x);
      program.output(
          x, is_mapped ? map(Weighted(), neighbors(u, Stencil::star(1), Boundary::periodic()))
                       : rotate(u, 0, -1) - 2 * rotate(u, 0, 1) + 3 * rotate(u, 1, -1) - rotate(u, 1, 1) + u);
      program.compile({.steps_per_exchange = block}).run(steps);
      EXPECT_TRUE(has_cells(x, [&](Index i, Index j) { return expected[i * n + j]; }))
          << (is_mapped ? "a functor" : "operators") << " in blocks of " << block;
    }
  }
}

/// Waves start at a fraction of the cache, and rims and prefetching at a few times its size.
TEST(Sizes, StencilsFromWithinTheCacheToFarBeyondIt) {
  const Index cache_cells = detail::cache_bytes() / 8;
  for (const Index cells : growing(cache_cells / 128, 12 * cache_cells, 4)) {
    const auto side = static_cast<Index>(std::sqrt(cells * size_of()));
    expect_steps_right(side + 1, side);
  }
}

TEST(Sizes, StencilsOnRowsAroundTheLengthsOfTheirLoops) {
  const Ints lengths = {usual.padded_row_bytes / 8 - 2,
                        2 * usual.folded_row_margins,
                        usual.prefetching_row_cells,
                        usual.crowding_stride_bytes / 8 - 2,
                        usual.piece_cells,
                        usual.cells_per_call};
  for (const Index n : around(lengths)) expect_steps_right(detail::cache_bytes() / 32 / n + 3, n);
}

TEST(Sizes, StencilsOnRowsTooLongForOneTile) {
  for (const Index n : growing(detail::cache_bytes() / 128, detail::cache_bytes() / 8, 2))
    expect_steps_right(7, n);
}

/// A wave of several such arrays has more runs than a tile asks for ahead.
TEST(Sizes, SeveralFieldsBeyondTheCache) {
  const Index n = usual.least_forecast_bytes / 8;
  const Index rows = 4 * detail::cache_bytes() / usual.least_forecast_bytes * size_of();
  const Grid grid(MPI_COMM_WORLD, {rows, n});
  const std::vector<double> start = scrambled_cells<double>(grid.size());
  const Array<double> fields[] = {scatter(grid, start), scatter(grid, start), scatter(grid, start)};
  Program program;
  for (int f = 0; f < 3; ++f) {
    const Value<double> other = program.input(fields[(f + 1) % 3]);
    program.output(fields[f], rotate(other, 0, 1) + (f + 1) * rotate(other, 1, 1));
  }
  program.compile({.steps_per_exchange = 1}).run();
  for (int f = 0; f < 3; ++f) {
    EXPECT_TRUE(has_cells(fields[f], [&](Index i, Index j) {
      return start[(i + 1) % rows * n + j] + (f + 1) * start[i * n + (j + 1) % n];
    }));
  }
}

}  // namespace
}  // namespace selvage::test
