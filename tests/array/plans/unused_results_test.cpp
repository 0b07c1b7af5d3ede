// A multi-op costs only what the results that are used need.
#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

/// Plans the given results of `multi_rotate(x, 0, 2, 2)` for 16 cells on 4 ranks.
Planned<double> using_rotations(MPI_Comm comm, const Ints& used) {
  Sketch s(comm, {16});
  const Reals all = multi_rotate(s.x, 0, 2, 2);
  Reals results;
  for (const Index i : used) results.push_back(all[i]);
  Planned<double> run = s.giving(results);
  for (std::size_t i = 0; i < used.size(); ++i) {
    EXPECT_EQ(run.cells[i], rotated_by(2 - used[i]));
    EXPECT_EQ(run.sizes[i], (Ints{4, 4, 4, 4}));
  }
  return run;
}

/// The same for `multi_slice(x, {{1, 78}}, 0, 2, 3)` of 80 cells, whose results all lie as `x[3:75]` does.
Planned<double> using_windows(MPI_Comm comm, const Ints& used) {
  Sketch s(comm, {80});
  const Reals all = multi_slice(s.x, {{1, 78}}, 0, 2, 3);
  Reals results;
  for (const Index i : used) results.push_back(all[i]);
  Planned<double> run = s.giving(results);
  for (std::size_t i = 0; i < used.size(); ++i) {
    EXPECT_EQ(run.cells[i], span_of(1 + used[i], 73 + used[i]));
    EXPECT_EQ(run.sizes[i], (Ints{17, 20, 20, 15}));
  }
  return run;
}

TEST(UnusedResults, AllRotationsShareOneHalo) {
  on_ranks(4, [](MPI_Comm comm) { EXPECT_TRUE(using_rotations(comm, {0, 1, 2, 3, 4}).within(1, 8, 16)); });
}

TEST(UnusedResults, TheHaloShrinksToTheOutermostThatIsUsed) {
  on_ranks(4, [](MPI_Comm comm) {
    EXPECT_TRUE(using_rotations(comm, {1, 3}).within(1, 8, 8));
    EXPECT_TRUE(using_rotations(comm, {0, 4}).within(1, 8, 16));
  });
}

TEST(UnusedResults, ASideThatNothingReadsIsNotSent) {
  on_ranks(4, [](MPI_Comm comm) {
    EXPECT_TRUE(using_rotations(comm, {0, 1, 2}).within(1, 4, 8));
    EXPECT_TRUE(using_rotations(comm, {2, 3, 4}).within(1, 4, 8));
    EXPECT_TRUE(using_rotations(comm, {0, 1}).within(1, 4, 8));
  });
}

TEST(UnusedResults, OneRotationCostsWhatItDoesAlone) {
  on_ranks(4, [](MPI_Comm comm) {
    EXPECT_TRUE(using_rotations(comm, {3}).within(1, 4, 4));
    EXPECT_TRUE(using_rotations(comm, {2}).is_silent());
  });
}

TEST(UnusedResults, AMultiOpThatNothingUsesSendsNothing) {
  Sketch s(MPI_COMM_WORLD, {16});
  static_cast<void>(multi_rotate(s.x, 0, 2, 2));
  static_cast<void>(multi_slice(s.x, {{0, 16}}, 0, 2, 2));
  EXPECT_TRUE(s.giving({s.x + 1.0}).is_silent());
}

TEST(UnusedResults, WindowsCostOnlyTheirDistanceFromTheCenter) {
  on_ranks(4, [](MPI_Comm comm) {
    EXPECT_TRUE(using_windows(comm, {2, 3}).within(1, 3, 3));
    EXPECT_TRUE(using_windows(comm, {2, 5}).within(1, 3, 9));
    EXPECT_TRUE(using_windows(comm, {2}).is_silent());
  });
}

TEST(UnusedResults, ALoneWindowStillLiesWhereTheCenterDoes) {
  on_ranks(4, [](MPI_Comm comm) { EXPECT_TRUE(using_windows(comm, {5}).within(1, 3, 9)); });
}

}  // namespace
}  // namespace selvage::test
