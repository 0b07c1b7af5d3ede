// Reads that are written one by one share an exchange, which is as wide as they need.
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

Planned<double> rotating_by(MPI_Comm comm, const Ints& amounts) {
  Sketch s(comm, {16});
  Reals results;
  for (const Index k : amounts) results.push_back(rotate(s.x, 0, k));
  Planned<double> run = s.giving(results);
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    EXPECT_EQ(run.cells[i], rotated_by(amounts[i]));
    EXPECT_EQ(run.sizes[i], (Ints{4, 4, 4, 4}));
  }
  return run;
}

TEST(Footprints, SeparateRotationsShareOneLopsidedHalo) {
  on_ranks(4, [](MPI_Comm comm) {
    const auto run = rotating_by(comm, {2, 1, -1});
    EXPECT_TRUE(run.within(1, 8, 12));
    EXPECT_EQ(run.plain.exchanges, 3);
    EXPECT_TRUE(rotating_by(comm, {1, 2}).within(1, 4, 8));
  });
}

TEST(Footprints, RotationsGoTheShortWayRound) {
  on_ranks(4, [](MPI_Comm comm) {
    EXPECT_TRUE(rotating_by(comm, {15, 14, 1}).within(1, 8, 12));
    EXPECT_TRUE(rotating_by(comm, {0, 16}).is_silent());
    EXPECT_TRUE(rotating_by(comm, {-17, -1}).within(1, 4, 4));
  });
}

TEST(Footprints, MayHaveGaps) {
  on_ranks(4, [](MPI_Comm comm) {
    EXPECT_TRUE(rotating_by(comm, {1, 3}).within(1, 4, 12));
    EXPECT_TRUE(rotating_by(comm, {2, 3}).within(1, 4, 12));
    EXPECT_TRUE(rotating_by(comm, {-2, 1, 2}).within(1, 8, 16));
  });
}

TEST(Footprints, AFarRotationFetchesOnlyItsCells) {
  on_ranks(4, [](MPI_Comm comm) { EXPECT_TRUE(rotating_by(comm, {6}).within(1, 8, 16)); });
}

TEST(Footprints, NothingIsSentAlongAnUndividedAxis) {
  Sketch s(MPI_COMM_WORLD, {10, 6}, {.ranks = {0, 1}});
  const auto run = s.giving({rotate(s.x, 1, 2), slice(s.x, {{1, 9, 2}, {2, 5}})});
  EXPECT_EQ(run.cells[0], rolled(counted({10, 6}), 1, 2).cells);
  EXPECT_EQ(run.cells[1], sliced(counted({10, 6}), {{1, 9, 2}, {2, 5, 1}}).cells);
  EXPECT_TRUE(run.is_silent());
}

TEST(Footprints, DifferentArraysShareAnExchangeButKeepTheirCells) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const auto run = s.giving({rotate(s.x, 0, 1), rotate(s.other(100), 0, 1)});
    EXPECT_EQ(run.cells[0], rotated_by(1));
    EXPECT_EQ(run.cells[1], rolled(counted({16}, 100), 0, 1).cells);
    EXPECT_TRUE(run.within(1, 4, 8));
  });
}

TEST(Footprints, DifferentAxesShareAnExchangeButKeepTheirCells) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {8, 8}, {.ranks = {2, 2}});
    const auto run = s.giving({rotate(s.x, 0, 1), rotate(s.x, 1, 1)});
    for (const int axis : {0, 1}) EXPECT_EQ(run.cells[axis], rolled(counted({8, 8}), axis, 1).cells);
    EXPECT_TRUE(run.within(1, 8, 32));
  });
}

struct Diagonal {
  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& w) const { return w(1, 1); }
};

TEST(Footprints, OnlyTheCornersThatAreReadTravel) {
  on_ranks(4, [](MPI_Comm comm) {
    for (const bool mapped : {false, true}) {
      Sketch s(comm, {8, 8}, {.ranks = {2, 2}});
      const auto corner = neighbors(s.x, Stencil::offsets({Point{1, 1}}), Boundary::periodic());
      const auto run = s.giving({mapped ? map(Diagonal(), corner) : rotate(rotate(s.x, 0, 1), 1, 1)});
      EXPECT_EQ(run.cells[0], rolled(rolled(counted({8, 8}), 0, 1), 1, 1).cells);
      EXPECT_TRUE(run.within(1, 12, 28));
    }
  });
}

TEST(Footprints, WindowsNeverWrapAround) {
  on_ranks(4, [](MPI_Comm comm) {
    for (const Index left : {0, 1}) {
      Sketch s(comm, {16});
      const auto run = s.giving(multi_slice(s.x, {{0, 16}}, 0, left, 2 - left));
      for (Index i = 0; i < 3; ++i) {
        EXPECT_EQ(run.cells[i], span_of(i, 14 + i));
        EXPECT_EQ(run.sizes[i], (left == 0 ? Ints{4, 4, 4, 2} : Ints{3, 4, 4, 3}));
      }
      EXPECT_TRUE(run.within(1, left == 0 ? 3 : 6, 6));
    }
  });
}

TEST(Footprints, PlainSlicesTravelOnlyWhenTheyMeet) {
  on_ranks(4, [](MPI_Comm comm) {
    const auto windows = [](const Real& x) {
      return Reals{slice(x, {{0, 14}}), slice(x, {{1, 15}}), slice(x, {{2, 16}})};
    };
    Sketch apart(comm, {16});
    const auto kept = apart.giving(windows(apart.x));
    EXPECT_EQ(kept.sizes, (std::vector<Ints>{{4, 4, 4, 2}, {3, 4, 4, 3}, {2, 4, 4, 4}}));
    EXPECT_TRUE(kept.is_silent());

    Sketch together(comm, {16});
    const Reals w = windows(together.x);
    const auto added = together.giving({w[0] + w[1] + w[2]});
    EXPECT_EQ(added.cells[0],
              cellwise<double>({14}, [](Index i) { return 3.0 * static_cast<double>(i + 1); }).cells);
    EXPECT_EQ(added.sizes[0], (Ints{4, 4, 4, 2}));
    EXPECT_TRUE(added.within(1, 3, 6));
  });
}

TEST(Footprints, TwoUpdatesMakeARotationOnlyIfTheyCoverTheAxis) {
  on_ranks(4, [](MPI_Comm comm) {
    const auto pieced = [&](Index start) {
      Sketch s(comm, {16});
      const Real front = update_slice(s.other(100), slice(s.x, {{start, 16}}), {{0, 16 - start}});
      return s.giving({update_slice(front, slice(s.x, {{0, 3}}), {{16 - start, 19 - start}})});
    };
    const auto covered = pieced(3);
    EXPECT_EQ(covered.cells[0], rotated_by(3));
    EXPECT_EQ(covered.sizes[0], (Ints{4, 4, 4, 4}));
    EXPECT_TRUE(covered.within(1, 4, 12));

    Values expected = rotated_by(4);
    expected.back() = 115;
    EXPECT_EQ(pieced(4).cells[0], expected);
  });
}

TEST(Footprints, ARangeMayStopShortOfTheAxis) {
  Sketch s(MPI_COMM_WORLD, {16});
  EXPECT_EQ(s.giving(multi_slice(s.x, {{0, 15}}, 0, 1, 1)).cells,
            (std::vector{span_of(0, 13), span_of(1, 14), span_of(2, 15)}));
}

}  // namespace
}  // namespace selvage::test
