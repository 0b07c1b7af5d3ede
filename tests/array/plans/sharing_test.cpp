// Equal values are computed once, and movements that follow each other become one.
#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

TEST(Sharing, ARotationReusesAMultiRotateInEitherOrder) {
  on_ranks(4, [](MPI_Comm comm) {
    for (const bool single_first : {false, true}) {
      Sketch s(comm, {16});
      Real single = single_first ? rotate(s.x, 0, 1) : Real();
      Reals results = multi_rotate(s.x, 0, 1, 1);
      results.push_back(single_first ? single : rotate(s.x, 0, 1));
      const auto run = s.giving(results);
      EXPECT_EQ(run.cells, (std::vector{rotated_by(1), rotated_by(0), rotated_by(-1), rotated_by(1)}));
      EXPECT_TRUE(run.within(1, 8, 8));
      EXPECT_EQ(run.fired("reuse_multi_rotate"), 1) << run.text;
    }
  });
}

TEST(Sharing, ASliceReusesAWindowOnlyIfTheyLieAlike) {
  on_ranks(4, [](MPI_Comm comm) {
    for (const Index left : {0, 1}) {
      Sketch s(comm, {16});
      Reals results = multi_slice(s.x, {{6, 13}}, 0, left, 2 - left);
      results.push_back(slice(s.x, {{6, 11}}));
      const auto run = s.giving(results);
      EXPECT_EQ(run.cells[0], span_of(6, 11));
      EXPECT_EQ(run.cells[3], span_of(6, 11));
      EXPECT_EQ(run.sizes[0], (left == 0 ? Ints{0, 2, 3, 0} : Ints{0, 1, 4, 0}));
      EXPECT_EQ(run.sizes[3], (Ints{0, 2, 3, 0}));
      EXPECT_EQ(run.fired("reuse_multi_slice"), 1 - left) << run.text;
    }
  });
}

TEST(Sharing, RotationsBeforeAndAfterAChangeStayApart) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    Real x = s.x;
    const Real before = rotate(x, 0, 1);
    x += 100.0;
    const auto run = s.giving({before, rotate(x, 0, 1)});
    EXPECT_EQ(run.cells, (std::vector{rotated_by(1), rolled(counted({16}, 100), 0, 1).cells}));
    EXPECT_TRUE(run.within(2, 8, 8));
  });
}

TEST(Sharing, ZerosOfDifferentSignsAreDifferentConstants) {
  Sketch s(MPI_COMM_WORLD, {4});
  const auto run = s.giving({1.0 / s.full(s.grid, 0.0), 1.0 / s.full(s.grid, -0.0)});
  EXPECT_GT(run.cells[0][0], 0);
  EXPECT_LT(run.cells[1][0], 0);
}

TEST(Folding, RotationsAddUp) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch partly(comm, {16});
    const auto by_two = partly.giving({rotate(rotate(partly.x, 0, 3), 0, -1)});
    EXPECT_EQ(by_two.cells[0], rotated_by(2));
    EXPECT_TRUE(by_two.within(1, 4, 8));

    Sketch fully(comm, {16});
    const auto round_trip = fully.giving({rotate(rotate(fully.x, 0, 5), 0, 11)});
    EXPECT_EQ(round_trip.cells[0], rotated_by(0));
    EXPECT_TRUE(round_trip.is_silent());
  });
}

TEST(Folding, ASliceOfASliceIsOneSlice) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const auto run = s.giving({slice(slice(s.x, {{2, 14}}), {{1, 5}})});
    EXPECT_EQ(run.cells[0], span_of(3, 7));
    EXPECT_EQ(run.sizes[0], (Ints{1, 3, 0, 0}));
    EXPECT_TRUE(run.is_silent());
  });
}

TEST(Folding, ASliceOfARotationLiesWhereItWasWritten) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const Real rotation = rotate(s.x, 0, 3);
    const auto run = s.giving({slice(rotation, {{0, 10}}), slice(rotation, {{10, 16}})});
    EXPECT_EQ(run.cells, (std::vector{span_of(3, 13), Values{13, 14, 15, 0, 1, 2}}));
    EXPECT_EQ(run.sizes, (std::vector<Ints>{{4, 4, 2, 0}, {0, 0, 2, 4}}));
  });
}

TEST(Folding, ConstantsMoveWithoutAnExchange) {
  Sketch s(MPI_COMM_WORLD, {16});
  Reals results = multi_rotate(s.full(s.grid, 7.0), 0, 2, 2);
  results.push_back(rotate(s.constant(Grid(MPI_COMM_WORLD, {4}), Values{1, 2, 3, 4}), 0, 1));
  const auto run = s.giving(results);
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(run.cells[i], Values(16, 7));
    EXPECT_EQ(run.sizes[i], shard_sizes(s.grid));
  }
  EXPECT_EQ(run.cells[5], (Values{2, 3, 4, 1}));
  EXPECT_TRUE(run.is_silent());
}

TEST(Folding, AShiftedFillStillShowsItsWall) {
  Sketch s(MPI_COMM_WORLD, {4});
  const Real sevens = s.full(s.grid, 7.0);
  const auto run = s.giving(
      {shift(sevens, 0, 1, Boundary::constant(2)), shift(sevens, 0, -2, Boundary::symmetric().negated())});
  EXPECT_EQ(run.cells, (std::vector<Values>{{7, 7, 7, 2}, {-7, -7, 7, 7}}));
  EXPECT_TRUE(run.is_silent());
}

TEST(Folding, EquallyShiftedOperandsTravelAsOneResult) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const auto run = s.giving({rotate(s.other(100), 0, 1) - rotate(s.x, 0, 1)});
    EXPECT_EQ(run.cells[0], Values(16, 100));
    EXPECT_TRUE(run.within(1, 4, 4));
  });
}

}  // namespace
}  // namespace selvage::test
