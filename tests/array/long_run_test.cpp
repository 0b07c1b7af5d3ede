// Loops of eager operations, each on the result of the one before.
#include <selvage/array/reductions.hpp>

#include "array/arrays.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

using Step = Array<double> (*)(const Array<double>&);

/// Each gives back the cells of an 8x6 array.
const std::pair<const char*, Step> round_trips[] = {
    {"transpose", [](const Array<double>& x) { return transpose(transpose(x)); }},
    {"reshape", [](const Array<double>& x) { return reshape(reshape(x, {48}), {8, 6}); }},
    {"expand_dims", [](const Array<double>& x) { return sum(expand_dims(x, 1), 1); }},
    {"update_slice", [](const Array<double>& x) { return update_slice(x, slice(x, {{1, 4}}), {{1, 4}}); }},
    {"broadcast",
     [](const Array<double>& x) { return transpose(broadcast(transpose(x), transpose(x).grid())); }},
};

/// Planning the smallest operation allocates more often than this.
constexpr Index allocations_without_planning = 50;

TEST(LongRun, OfRoundTripsIsPlannedOnceAndTakesNoMoreMemory) {
  for (const auto& [name, step] : round_trips) {
    for (const bool keeps_first : {true, false}) {
      SCOPED_TRACE(testing::Message() << name << (keeps_first ? ", while the first grid lives" : ""));
      Array<double> x = counting(Grid(MPI_COMM_WORLD, {8, 6}));
      const Array<double> first = keeps_first ? x : Array<double>();
      const Values expected = gather(x);
      for (int i = 0; i < 70; ++i) x = step(x);  // the ledger forgets the calls of earlier tests
      const Index bytes = live_bytes();
      const Index before = allocations();
      constexpr Index steps = 30;
      for (int i = 0; i < steps; ++i) x = step(x);
      EXPECT_LT(allocations() - before, steps * allocations_without_planning);
      EXPECT_LE(live_bytes() - bytes, 1024);
      EXPECT_EQ(gather(x), expected);
    }
  }
}

TEST(LongRun, PlansAnOperationOnADroppedResultOnce) {
  const Array<double> x = counting(Grid(MPI_COMM_WORLD, {8, 6}));
  const auto listen = [&] {
    for (Index i = 0; i < 8; ++i) EXPECT_EQ(sum(slice(x, {{i, i + 1}, {2, 3}})).item(), 6 * i + 2);
  };
  const Index start = allocations();
  listen();
  const Index planned = allocations();
  listen();
  EXPECT_GT(planned - start, 2 * 8 * allocations_without_planning);
  EXPECT_LT(allocations() - planned, 8 * allocations_without_planning);
}

TEST(LongRun, OfSlicesOfSlicesKeepsABoundedNumberOfGrids) {
  const Array<double> first = counting(MPI_COMM_SELF, 803);
  Array<double> x = first;
  const auto shorten = [&] {
    const Index before = live_bytes();
    for (int i = 0; i < 400; ++i) x = slice(x, {{1, x.shape()[0]}});
    return live_bytes() - before;
  };
  const Index filling = shorten();
  EXPECT_LT(shorten(), filling / 100);
  EXPECT_EQ(gather(x), (Values{800, 801, 802}));
}

TEST(LongRun, LeavesNothingOnceItsArraysAreGone) {
  const auto run = [] {
    Array<double> x = counting(Grid(MPI_COMM_SELF, {8, 6}));
    for (int i = 0; i < 20; ++i) {
      for (const auto& [name, step] : round_trips) x = step(x);
    }
  };
  run();
  const Index before = live_bytes();
  run();
  EXPECT_LE(live_bytes() - before, 1024);
}

TEST(LongRun, KeepsGridsApartThatDifferOnlyInTheirEmptyShards) {
  const Array<double> x = counting(Grid(MPI_COMM_WORLD, {size_of(), size_of()}, {.ranks = {0, 1}}));
  const Grid rows = slice(x, {{0, 1}, {0, 1}}).grid();
  const Grid columns = slice(transpose(x), {{0, 1}, {0, 1}}).grid();
  EXPECT_EQ(rows, columns);
  EXPECT_EQ(rows.ranks(), (Shape{size_of(), 1}));
  EXPECT_EQ(columns.ranks(), (Shape{1, size_of()}));
}

}  // namespace
}  // namespace selvage::test
