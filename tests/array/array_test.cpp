#include <bit>
#include <complex>
#include <selvage/array/generate.hpp>

#include "array/arrays.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

struct TensAndUnits {
  KOKKOS_FUNCTION double operator()(Point p) const { return 10.0 * p[0] + p[1]; }
};

struct Position {
  KOKKOS_FUNCTION Index operator()(const Point& p) const { return (p[0] * 37 + p[1]) * 41 + p[2]; }
};

template <class T>
void expect_rotation_moves(const std::vector<T>& values) {
  std::vector<T> expected = values;
  std::rotate(expected.begin(), expected.begin() + 1, expected.end());
  EXPECT_TRUE(gather(rotate(scatter(Grid(MPI_COMM_WORLD, {values.size()}), values), 0, 1)) == expected);
}

TEST(Array, StartsZeroed) {
  const Grid grid(MPI_COMM_WORLD, {300, 500});
  static_cast<void>(counting(grid));  // leaves memory that is not zero to be reused
  EXPECT_EQ(gather(Array<double>(grid)), Values(150'000, 0.0));
}

TEST(Array, GenerateSeesGlobalIndices) {
  EXPECT_EQ(gather(generate(Grid(MPI_COMM_WORLD, {2, 3}), TensAndUnits())), (Values{0, 1, 2, 10, 11, 12}));
  Ints expected(9 * 37 * 41);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(gather(generate(Grid(MPI_COMM_WORLD, {9, 37, 41}), Position())), expected);
}

TEST(Array, AViewShowsTheOwnedCellsAndKeepsThemAlive) {
  const Grid grid(MPI_COMM_WORLD, {7, 6});
  const Kokkos::View<double**, Kokkos::LayoutRight> cells = view<2>(generate(grid, TensAndUnits()));
  static_cast<void>(Array<double>(grid));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), cells);
  const Box own = grid.owned();
  EXPECT_EQ((Shape{host.extent(0), host.extent(1)}), own.shape());
  for (const Ints& at : indices_of(own.shape())) {
    EXPECT_EQ(host(at[0], at[1]), 10 * (own.lo[0] + at[0]) + own.lo[1] + at[1]);
  }
}

TEST(Array, AViewWritesThroughToEveryHandle) {
  const Array<int> x(Grid(MPI_COMM_WORLD, {5}));
  Array<int> other;
  other = x;
  Kokkos::deep_copy(view<1>(x), 4);
  EXPECT_EQ(gather(other), std::vector<int>(5, 4));
  EXPECT_ERROR("view: it needs an array with 2 axes, but this one has the shape 5", view<2>(x));
  EXPECT_ERROR("handle is empty", Array<int>().shape());
}

TEST(Array, WithNoAxesIsHeldByEveryRank) {
  const Grid grid(MPI_COMM_WORLD, {});
  const Array<double> x = scatter(grid, Values{2.5});
  const Array<double> y(grid);
  EXPECT_TRAFFIC(MPI_COMM_WORLD, Traffic{}, copy(x, y));
  EXPECT_EQ(y.item(), 2.5);
  EXPECT_EQ(view<0>(y).data(), y.data());
  EXPECT_EQ(gather(slice(y, {})), Values{2.5});
  EXPECT_ERROR("the array has no axes", rotate(x, 0, 1));
}

TEST(Array, HoldsEveryKindOfCell) {
  expect_rotation_moves<bool>({true, false, false, true, true});
  expect_rotation_moves<std::int8_t>({-128, 127, 3});
  expect_rotation_moves<std::uint16_t>({1, 65535, 3, 4});
  expect_rotation_moves<long double>({1.5L, 2.5L, 1e4000L});
  expect_rotation_moves<std::complex<double>>({{1, 2}, {3, 4}, {5, 6}});
  expect_rotation_moves<Kokkos::complex<float>>({{1, 2}, {3, 4}, {5, 6}});
  expect_rotation_moves<std::array<char, 3>>({{'a', 'b', 'c'}, {'d', 'e', 'f'}, {'g', 'h', 'i'}});
}

TEST(Array, MovesNanPayloadsAndNegativeZero) {
  const std::vector<std::uint64_t> bits = {0x8000000000000000, 0x7FF0000000000001, 0xFFF8000000000ABC, 1};
  Values values;
  for (const auto pattern : bits) values.push_back(std::bit_cast<double>(pattern));
  const Values moved = gather(rotate(scatter(Grid(MPI_COMM_WORLD, {4}), values), 0, 1));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(std::bit_cast<std::uint64_t>(moved[i]), bits[(i + 1) % 4]);
}

TEST(Array, CopyCrossesGrids) {
  const Array<double> rows = counting(Grid(MPI_COMM_WORLD, {600, 500}, {.ranks = {0, 1}}));
  const Array<double> columns(Grid(MPI_COMM_WORLD, {600, 500}, {.ranks = {1, 0}}));
  const Index ranks = size_of();
  EXPECT_TRAFFIC(MPI_COMM_WORLD, costing(ranks > 1, ranks * (ranks - 1), 300'000 - 300'000 / ranks),
                 copy(rows, columns));
  copy(columns, columns);
  EXPECT_EQ(gather(columns), gather(rows));
}

TEST(Array, ARepeatedCallAllocatesNothing) {
  for (const Index n : {16, 1024}) {
    const Grid grid(MPI_COMM_WORLD, {n, n});
    const Array<double> x = counting(grid);
    const auto rotations = multi_rotate(x, 0, 2, 2);
    const auto windows = multi_slice(x, {{}, {0, n, 2}}, 0, 1, 1);
    const auto step = [&] {
      multi_rotate(x, 0, 2, 2, rotations);
      multi_rotate(x, 1, 2, 2, rotations);
      multi_slice(x, {{}, {0, n, 2}}, 0, 1, 1, windows);
      shift(x, 0, 3, Boundary::constant(1.5), rotations[0]);
    };
    step();
    const std::int64_t before = allocations();
    for (int i = 0; i < 5; ++i) step();
    EXPECT_EQ(allocations(), before);
  }
}

TEST(Array, RefusesWhatCannotFit) {
  const Grid huge(MPI_COMM_WORLD, {1 << 24, 1 << 24});
  EXPECT_ERROR("an array of 16777216x16777216 float64 needs 2.0 PiB", Array<double>(huge));
  EXPECT_ERROR("there are 3 values, but the 4 grid has 4 cells",
               scatter(Grid(MPI_COMM_WORLD, {4}), Values(rank_in() == size_of() - 1 ? 3 : 4)));
}

TEST(Array, GridsOnDifferentCommunicatorsWorkSideBySideButDoNotMix) {
  const Array<double> everyone = counting(MPI_COMM_WORLD, 6);
  if (rank_in() == 0) {
    EXPECT_EQ(gather(rotate(counting(MPI_COMM_SELF, 3), 0, 1)), (Values{1, 2, 0}));
  }
  EXPECT_EQ(gather(rotate(everyone, 0, 1)), (Values{1, 2, 3, 4, 5, 0}));
  EXPECT_ERROR("different communicators", copy(everyone, counting(MPI_COMM_SELF, 6)));
}

TEST(Array, RanksThatDisagreeGetAnErrorAndNoWrongCells) {
  on_ranks(2, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 8);
    EXPECT_ERROR("amount -1", rotate(x, 0, rank_in(comm) == 0 ? 1 : -1));
    EXPECT_ERROR("amount 4", rotate(x, 0, rank_in(comm) == 0 ? 1 : 4));
    EXPECT_EQ(gather(rotate(x, 0, 1)), (Values{1, 2, 3, 4, 5, 6, 7, 0}));
  });
}

}  // namespace
}  // namespace selvage::test
