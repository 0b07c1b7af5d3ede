// Slices and reshapes of what produces them.
#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

TEST(Slices, AWholeSliceBetweenExpandAndSqueezeIsTheSource) {
  Sketch s(MPI_COMM_WORLD, {4096});
  const auto run = s.giving({squeeze(slice(expand_dims(s.x, 1), {{0, 4096}, {0, 1}}), 1)});
  EXPECT_EQ(run.cells[0], span_of(0, 4096));
  EXPECT_EQ(run.sizes[0], shard_sizes(s.grid));
  EXPECT_TRUE(run.is_silent());
  EXPECT_EQ(run.fired("squeeze_expand_dims"), 1) << run.text;
}

TEST(Slices, APartialSliceBetweenExpandAndSqueezeIsKept) {
  for (const Window& rows : {Window{0, 1024, 1}, Window{1, 4096, 1}, Window{0, 4096, 2}}) {
    Sketch s(MPI_COMM_WORLD, {4096});
    const auto run = s.giving({squeeze(slice(expand_dims(s.x, 1), ranges_of({rows})), 1)});
    EXPECT_EQ(run.cells[0], sliced(counted({4096}), {rows}).cells);
    EXPECT_EQ(run.sizes[0], shard_sizes(slice(s.array, ranges_of({rows})).grid()));
    EXPECT_TRUE(run.is_silent());
    EXPECT_EQ(run.fired("squeeze_expand_dims"), 0) << run.text;
  }
}

TEST(Slices, OfAnEmptyValueAreEmptyValues) {
  Program program;
  const Real blank = program.empty<double>(Grid(MPI_COMM_WORLD, {4096, 1}));
  EXPECT_EQ(program.output(squeeze(slice(blank, {{0, 4096}, {0, 1}}), 1)).shape(), Shape{4096});
  const Plan plan = program.compile();
  EXPECT_EQ(run_counted(MPI_COMM_WORLD, plan, 1), Traffic{});
  EXPECT_EQ(times_fired(plan.explain(), "move_empty"), 1) << plan.explain();
}

TEST(Slices, OfAnEmptyValueThatAFillOverwritesAreFills) {
  for (const bool shared : {false, true}) {
    Sketch s(MPI_COMM_WORLD, {64, 96});
    const Real fill = s.full(s.grid, 3.0);
    const Ranges part = {{8, 40}, {16, 64}};
    Reals results = {
        slice(update_slice(s.empty<double>(s.grid), fill, {}), part),
        update_slice(slice(s.empty<double>(s.grid), part), s.full(Grid(MPI_COMM_WORLD, {32, 48}), 3.0), {})};
    if (shared) results.push_back(fill + s.x);
    const auto run = s.giving(results);
    for (const int i : {0, 1}) {
      EXPECT_EQ(run.cells[i], Values(std::size_t{32} * 48, 3));
      EXPECT_EQ(run.sizes[i], shard_sizes(slice(s.array, part).grid()));
    }
    if (shared) {
      EXPECT_EQ(run.cells[2], counted({64, 96}, 3).cells);
    }
    EXPECT_TRUE(run.is_silent());
  }
}

TEST(Reshapes, ThereAndBackSendNothing) {
  Sketch s(MPI_COMM_WORLD, {5, 4, 2});
  const auto run = s.giving({reshape(reshape(s.x, {20, 2}), {5, 4, 2})});
  EXPECT_EQ(run.cells[0], span_of(0, 40));
  EXPECT_EQ(run.sizes[0], shard_sizes(s.grid));
  EXPECT_TRUE(run.is_silent());
}

TEST(Reshapes, InAChainCostNoMoreThanOne) {
  Sketch chain(MPI_COMM_WORLD, {5, 4, 2});
  Sketch direct(chain.array);
  const auto run = chain.giving({reshape(reshape(chain.x, {20, 2}), {10, 4})});
  EXPECT_EQ(run.cells[0], span_of(0, 40));
  EXPECT_EQ(run.sizes[0], shard_sizes(Grid(MPI_COMM_WORLD, {10, 4})));
  EXPECT_LE(run.sent.bytes, direct.giving({reshape(direct.x, {10, 4})}).sent.bytes);
  EXPECT_LE(run.sent.exchanges, 1);
}

TEST(Reshapes, KeepAShapeInBetweenThatHasAnotherUser) {
  Sketch s(MPI_COMM_WORLD, {5, 4, 2});
  const Real between = reshape(s.x, {20, 2});
  const auto run = s.giving({reshape(between, {10, -1}), rotate(between, 0, 1)});
  EXPECT_EQ(run.cells, (std::vector{span_of(0, 40), rotated_by(2, 40)}));
  EXPECT_EQ(run.sizes[1], shard_sizes(Grid(MPI_COMM_WORLD, {20, 2})));
}

TEST(Reshapes, OfATupleAreThoseOfItsMembers) {
  for (const bool back : {false, true}) {
    Sketch s(MPI_COMM_WORLD, {5, 4, 2});
    const Real y = s.input(array_of(MPI_COMM_WORLD, counted({3, 4, 2}, 100)));
    auto pair = reshape(std::tuple{s.x, y}, {Shape{20, 2}, Shape{12, 2}});
    EXPECT_EQ(std::get<0>(pair).shape(), (Shape{20, 2}));
    EXPECT_EQ(std::get<1>(pair).shape(), (Shape{12, 2}));
    if (back) pair = reshape(pair, {s.x.shape(), y.shape()});
    const auto run = s.giving({std::get<0>(pair), std::get<1>(pair)});
    EXPECT_EQ(run.cells, (std::vector{span_of(0, 40), span_of(100, 124)}));
    EXPECT_TRUE(!back || run.is_silent()) << run.text;
  }
}

}  // namespace
}  // namespace selvage::test
