#include <limits>

#include "array/arrays.hpp"

namespace selvage::test {
namespace {

Values from_to(int first, int past) {
  Values values(past - first);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Slice, TakesRangesStepsAndWholeAxes) {
  const Array<double> x = counting(Grid(MPI_COMM_WORLD, {3, 10}));
  EXPECT_EQ(gather(slice(x, {{}, {1, 9, 4}})), (Values{1, 5, 11, 15, 21, 25}));
  EXPECT_EQ(gather(slice(x, {{2, 3}})), from_to(20, 30));
  EXPECT_EQ(gather(slice(x, {{1, 3, std::numeric_limits<Index>::max()}, {4, 5}})), Values{14});
  EXPECT_EQ(slice(x, {{3, 3}}).shape(), (Shape{0, 10}));
}

TEST(Slice, LeavesCellsOnTheirRanks) {
  on_ranks(4, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    EXPECT_TRAFFIC(comm, Traffic{}, slice(x, {{1, 15, 3}}));
    EXPECT_EQ(shard_sizes(slice(x, {{6, 11}}).grid()), (Ints{0, 2, 3, 0}));
    EXPECT_EQ(shard_sizes(slice(x, {{3, 13}}).grid()), (Ints{1, 4, 4, 1}));
    EXPECT_EQ(shard_sizes(slice(rotate(x, 0, 3), {{0, 10}}).grid()), (Ints{4, 4, 2, 0}));
    EXPECT_EQ(gather(slice(rotate(x, 0, 3), {{10, 16}})), (Values{13, 14, 15, 0, 1, 2}));
    EXPECT_EQ(gather(slice(slice(x, {{2, 14}}), {{1, 5}})), from_to(3, 7));
  });
}

TEST(Slice, RefusesBadRanges) {
  const Array<double> x = counting(MPI_COMM_WORLD, 16);
  EXPECT_ERROR("slice: axis 0 has range 0:17, but 16 cells", slice(x, {{0, 17}}));
  EXPECT_ERROR("range -1:4", slice(x, {{-1, 4}}));
  EXPECT_ERROR("range 5:3", slice(x, {{5, 3}}));
  EXPECT_ERROR("step 0", slice(x, {{0, 4, 0}}));
  EXPECT_ERROR("step -1", slice(x, {{0, 4, -1}}));
  EXPECT_ERROR("ranges for 2 axes", slice(x, {{0, 4}, {0, 4}}));
}

TEST(MultiSlice, ReadsRisingOffsets) {
  const auto results = multi_slice(counting(MPI_COMM_WORLD, 8), {{0, 8}}, 0, 1, 1);
  ASSERT_EQ(results.size(), 3U);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(gather(results[i]), from_to(i, 6 + i));
}

TEST(MultiSlice, LiesWhereResultLeftDoes) {
  on_ranks(4, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    EXPECT_EQ(shard_sizes(multi_slice(x, {{6, 13}}, 0, 0, 2)[2].grid()), (Ints{0, 2, 3, 0}));
    EXPECT_EQ(shard_sizes(multi_slice(x, {{6, 13}}, 0, 1, 1)[0].grid()), (Ints{0, 1, 4, 0}));
  });
}

TEST(MultiSlice, IsOneExchangeThatDoesNotWrap) {
  on_ranks(4, [](MPI_Comm comm) {
    const Array<double> x = counting(comm, 16);
    EXPECT_TRAFFIC(comm, costing(1, 6, 6), multi_slice(x, {{0, 16}}, 0, 1, 1));
    EXPECT_TRAFFIC(comm, costing(1, 3, 6), multi_slice(x, {{0, 16}}, 0, 0, 2));
    const Array<double> y = counting(comm, 80);
    EXPECT_TRAFFIC(comm, costing(1, 3, 3), multi_slice(y, {{3, 76}}, 0, 0, 1));
    EXPECT_TRAFFIC(comm, costing(1, 3, 9), multi_slice(y, {{3, 78}}, 0, 0, 3));
  });
}

TEST(MultiSlice, RefusesBadArguments) {
  const Array<double> x = counting(MPI_COMM_WORLD, 16);
  EXPECT_ERROR("range 0:17", multi_slice(x, {{0, 17}}, 0, 1, 1));
  EXPECT_ERROR("neither may be negative", multi_slice(x, {{0, 16}}, 0, 1, -1));
  EXPECT_ERROR("step 0", multi_slice(x, {{0, 16, 0}}, 0, 1, 1));
  EXPECT_ERROR("no axis -2", multi_slice(x, {{0, 16}}, -2, 1, 1));
  EXPECT_ERROR("multi_slice: axis 0 has range 0:3, too short for left 2 + right 2; it needs at least 4 cells",
               multi_slice(x, {{0, 3}}, 0, 2, 2));
  EXPECT_EQ(multi_slice(x, {{0, 15}}, 0, 1, 1)[2].shape(), Shape{13});
  EXPECT_EQ(multi_slice(x, {{0, 4}}, 0, 2, 2)[4].shape(), Shape{0});
}

TEST(UpdateSlice, ReplacesThePartAndKeepsTheOperand) {
  const Array<double> x = counting(MPI_COMM_WORLD, 8);
  const Array<double> part = scatter(Grid(MPI_COMM_WORLD, {3}), Values{-1, -2, -3});
  EXPECT_EQ(gather(update_slice(x, part, {{1, 8, 3}})), (Values{0, -1, 2, 3, -2, 5, 6, -3}));
  EXPECT_EQ(gather(x), from_to(0, 8));
  EXPECT_ERROR("the ranges select 4 cells, but the part is 3", update_slice(x, part, {{0, 4}}));
}

TEST(UpdateSlice, TwoOfThemMakeARotation) {
  const Array<double> x = counting(MPI_COMM_WORLD, 16);
  const Array<double> most = update_slice(Array<double>(x.grid()), slice(x, {{3, 16}}), {{0, 13}});
  EXPECT_EQ(gather(update_slice(most, slice(x, {{0, 3}}), {{13, 16}})),
            (Values{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2}));
}

}  // namespace
}  // namespace selvage::test
