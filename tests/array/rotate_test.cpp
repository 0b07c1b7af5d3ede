#include <chrono>
#include <limits>
#include <thread>

#include "array/arrays.hpp"

namespace selvage::test {
namespace {

constexpr Index lowest = std::numeric_limits<Index>::min();
constexpr Index highest = std::numeric_limits<Index>::max();

TEST(Rotate, GoesLeftByAnyAmount) {
  const Array<double> x = counting(MPI_COMM_WORLD, 5);
  for (const Index k : {Index{7}, lowest, highest})
    EXPECT_EQ(gather(rotate(x, 0, k)), (Values{2, 3, 4, 0, 1}));
  EXPECT_EQ(gather(rotate(x, -1, -7)), (Values{3, 4, 0, 1, 2}));
  for (const Index k : {5, -5, 0}) EXPECT_EQ(gather(rotate(x, 0, k)), (Values{0, 1, 2, 3, 4}));
  const Array<double> y = counting(MPI_COMM_WORLD, 7);
  EXPECT_EQ(gather(rotate(y, 0, lowest)), (Values{6, 0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(gather(rotate(y, 0, highest)), (Values{0, 1, 2, 3, 4, 5, 6}));
}

TEST(Rotate, NeverReturnsItsOperand) {
  const Array<double> x = counting(MPI_COMM_WORLD, 5);
  Kokkos::deep_copy(view<1>(rotate(x, 0, 0)), 9.0);
  EXPECT_EQ(gather(x), (Values{0, 1, 2, 3, 4}));
}

TEST(Rotate, LeavesAnEmptyArrayEmpty) {
  const Array<double> x(Grid(MPI_COMM_WORLD, {0, 3}));
  for (const int axis : {0, 1}) EXPECT_EQ(rotate(x, axis, 1).shape(), (Shape{0, 3}));
}

TEST(Rotate, PassesOverAnEmptyShard) {
  on_ranks(3, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 2);
    EXPECT_EQ(shard_sizes(x.grid()), (Ints{1, 1, 0}));
    EXPECT_TRAFFIC(comm, costing(1, 2, 2), rotate(x, 0, -1));
    EXPECT_EQ(traffic(comm).exchanges, rank_in(comm) == 2 ? 0 : 1);
    EXPECT_EQ(gather(rotate(x, 0, -1)), (Values{1, 0}));
  });
}

TEST(Rotate, FetchesTheCellsItNeedsAndNoHalo) {
  on_ranks(4, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    for (const Index k : {1, -1, 15, -15}) EXPECT_TRAFFIC(comm, costing(1, 4, 4), rotate(x, 0, k));
    EXPECT_TRAFFIC(comm, costing(1, 8, 16), rotate(x, 0, 6));
    EXPECT_TRAFFIC(comm, costing(1, 4, 16), rotate(x, 0, 4));
    EXPECT_TRAFFIC(comm, Traffic{}, rotate(x, 0, 0));
    const Array<double> rows = counting(Grid(comm, {16, 8}, {.ranks = {4, 1}}));
    EXPECT_TRAFFIC(comm, Traffic{}, rotate(rows, 1, 3));
  });
}

TEST(Rotate, SeesAChangeMadeBetweenCalls) {
  const Array<double> x = counting(MPI_COMM_WORLD, 6);
  EXPECT_EQ(gather(rotate(x, 0, 1)), (Values{1, 2, 3, 4, 5, 0}));
  Kokkos::deep_copy(view<1>(x), 8.0);
  EXPECT_EQ(gather(rotate(x, 0, 1)), Values(6, 8.0));
}

TEST(Rotate, StillWorksAfterMoreAmountsThanAreRemembered) {
  const Array<double> x = counting(MPI_COMM_WORLD, 101);
  for (Index k = 0; k < 202; ++k) EXPECT_EQ(gather(rotate(x, 0, k % 101)).front(), k % 101);
}

TEST(MultiRotate, ReadsFallingOffsets) {
  const auto results = multi_rotate(counting(MPI_COMM_WORLD, 8), 0, 1, 1);
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(gather(results[0]), (Values{1, 2, 3, 4, 5, 6, 7, 0}));
  EXPECT_EQ(gather(results[1]), (Values{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(gather(results[2]), (Values{7, 0, 1, 2, 3, 4, 5, 6}));
}

TEST(MultiRotate, IsOneExchangeOfLeftAndRightCells) {
  on_ranks(4, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    EXPECT_TRAFFIC(comm, costing(1, 8, 16), multi_rotate(x, 0, 2, 2));
    EXPECT_TRAFFIC(comm, costing(1, 8, 12), multi_rotate(x, 0, 2, 1));
    EXPECT_TRAFFIC(comm, costing(1, 4, 8), multi_rotate(x, 0, 0, 2));
    EXPECT_TRAFFIC(comm, costing(1, 12, 48), multi_rotate(x, 0, 40, 40));
  });
  on_ranks(2, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    EXPECT_TRAFFIC(comm, costing(1, 2, 6), multi_rotate(x, 0, 2, 1));
  });
}

TEST(MultiRotate, SendsNothingForResultsThatAreNotKept) {
  on_ranks(4, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    const auto keeping = [&](const Ints& keep) {
      return detail::run_all(
          {.kind = detail::Movement::Kind::multi_rotate, .left = 2, .right = 2, .keep = keep}, x);
    };
    EXPECT_TRAFFIC(comm, costing(1, 8, 8), keeping({1, 3}));
    EXPECT_TRAFFIC(comm, costing(1, 4, 8), keeping({0, 1}));
    EXPECT_TRAFFIC(comm, Traffic{}, keeping({2}));
    EXPECT_EQ(gather(keeping({1, 3}).back()).front(), 15);
  });
}

TEST(MultiRotate, IsRightOnShardsLargerThanTheCaches) {
  const Index n = 1201;
  const Array<double> x = counting(Grid(MPI_COMM_WORLD, {n, n}));
  for (const int axis : {0, 1}) {
    const auto results = multi_rotate(x, axis, 2, 2);
    for (const Index i : {0, 3}) {
      Values expected(n * n);
      for (Index cell = 0; cell < n * n; ++cell) {
        Index at[] = {cell / n, cell % n};
        at[axis] = (at[axis] + 2 - i + n) % n;
        expected[cell] = static_cast<double>(at[0] * n + at[1]);
      }
      EXPECT_TRUE(gather(results[i]) == expected) << "axis " << axis << ", result " << i;
    }
  }
}

/// A shard is copied in one slab or in several, and these sizes lie around the change.
TEST(Rotate, IsRightOnShardsOfAboutOneSlab) {
  const auto expect_rotations = [](Index rows, Index columns, Index k) {
    const Array<double> x =
        counting(Grid(MPI_COMM_WORLD, {rows * size_of(), columns}, {.ranks = {size_of(), 1}}));
    const auto expected = [&](Index amount) {
      Values cells(x.grid().size());
      for (Index cell = 0; cell < std::ssize(cells); ++cell)
        cells[cell] = static_cast<double>(cell - cell % columns + (cell + amount) % columns);
      return cells;
    };
    SCOPED_TRACE(testing::Message() << rows << "x" << columns << " by " << k);
    EXPECT_TRUE(gather(rotate(x, 1, k)) == expected(k));
    EXPECT_TRUE(gather(shift(x, 1, k, Boundary::periodic())) == expected(k));
    EXPECT_TRUE(gather(multi_rotate(x, 1, 1, 0).front()) == expected(1));
  };
  expect_rotations(3690, 10, 1);
  for (Index n = 176; n <= 182; ++n) expect_rotations(n, n, 2);
  for (Index n = 250; n <= 257; ++n) expect_rotations(n, n, 4);
}

TEST(MultiRotate, RefusesBadArguments) {
  const Array<double> x = counting(MPI_COMM_WORLD, 8);
  const Array<double> y(x.grid());
  const Array<double> longer = counting(MPI_COMM_WORLD, 9);
  using Arrays = std::vector<Array<double>>;
  EXPECT_ERROR("multi_rotate: there is no axis 1; with 1 axis, give one from -1 to 0",
               multi_rotate(x, 1, 1, 1));
  EXPECT_ERROR("neither may be negative", multi_rotate(x, 0, -1, 1));
  EXPECT_ERROR("the limit is 65536", multi_rotate(x, 0, highest, highest));
  EXPECT_ERROR("it has 2 results, but 1 arrays", multi_rotate(x, 0, 1, 0, Arrays{y}));
  EXPECT_ERROR("it has 2 results, but 0 arrays", multi_rotate(x, 0, 1, 0, Arrays{}));
  EXPECT_ERROR("result 1 is 8, but the array given for it is 9", multi_rotate(x, 0, 1, 0, Arrays{y, longer}));
  EXPECT_ERROR("result 1 is the operand", multi_rotate(x, 0, 1, 0, Arrays{y, x}));
  EXPECT_ERROR("one array was given for two results", multi_rotate(x, 0, 1, 0, Arrays(2, y)));
  EXPECT_EQ(gather(y), Values(8, 0.0));
}

TEST(Shift, FillsFromEachKindOfBoundary) {
  const Array<double> x = scatter(Grid(MPI_COMM_WORLD, {4}), Values{1, 2, 3, 4});
  EXPECT_EQ(gather(shift(x, 0, 2, Boundary::periodic())), (Values{3, 4, 1, 2}));
  EXPECT_EQ(gather(shift(x, 0, 2, Boundary::constant(7))), (Values{3, 4, 7, 7}));
  EXPECT_EQ(gather(shift(x, 0, 2, Boundary::constant(8))), (Values{3, 4, 8, 8}));
  EXPECT_EQ(gather(shift(x, 0, -2, Boundary::edge())), (Values{1, 1, 1, 2}));
  EXPECT_EQ(gather(shift(x, 0, -2, Boundary::symmetric())), (Values{2, 1, 1, 2}));
  EXPECT_EQ(gather(shift(x, 0, -2, Boundary::reflect())), (Values{3, 2, 1, 2}));
  EXPECT_EQ(gather(shift(x, 0, 6, Boundary::symmetric().negated())), (Values{-2, -1, 1, 2}));
}

TEST(Shift, TakesAnyAmount) {
  const Array<double> x = scatter(Grid(MPI_COMM_WORLD, {4}), Values{1, 2, 3, 4});
  EXPECT_EQ(gather(shift(x, 0, highest, Boundary::edge())), Values(4, 4.0));
  EXPECT_EQ(gather(shift(x, 0, lowest, Boundary::constant(7))), Values(4, 7.0));
  // 2^63 - 1 is 7 modulo 8, and -2^63 is 4 modulo 6.
  EXPECT_EQ(gather(shift(x, 0, highest, Boundary::symmetric())), (Values{1, 1, 2, 3}));
  EXPECT_EQ(gather(shift(x, 0, lowest, Boundary::reflect())), (Values{3, 2, 1, 2}));
}

TEST(Shift, RefusesBoundariesThatCannotApply) {
  const Grid grid(MPI_COMM_WORLD, {4});
  EXPECT_ERROR("open() is for a Halo alone", shift(counting(grid), 0, 1, Boundary::open()));
  EXPECT_ERROR("list of boundaries is for 2 axes",
               shift(counting(grid), 0, 1, {Boundary::edge(), Boundary::edge()}));
  EXPECT_ERROR("0.5 cannot be held", shift(Array<int>(grid), 0, 1, Boundary::constant(0.5)));
  EXPECT_ERROR("the type is bool", shift(Array<bool>(grid), 0, 1, Boundary::reflect().negated()));
}

TEST(Shift, ASenderThatRunsAheadOverwritesNothing) {
  const Array<double> x(Grid(MPI_COMM_WORLD, {2 * size_of()}));
  const Array<double> result(x.grid());
  const auto host = Kokkos::create_mirror_view(view<1>(result));
  for (int step = 1; step <= 40; ++step) {
    if (rank_in() == 0 && step % 10 == 1) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    Kokkos::deep_copy(view<1>(x), static_cast<double>(step));
    shift(x, 0, 1, Boundary::edge(), result);
    Kokkos::deep_copy(host, view<1>(result));
    EXPECT_EQ(host(1), step);
  }
}

}  // namespace
}  // namespace selvage::test
