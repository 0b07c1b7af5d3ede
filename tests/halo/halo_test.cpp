// Small halos whose every ghost is written out.
#include <bit>
#include <map>

#include "halo/ghosted.hpp"

namespace selvage::test {
namespace {

constexpr double s = sentinel;

struct Example {
  int ranks;
  Shape shape;
  Stencil stencil;
  std::map<int, Values> views;  ///< of some ranks
  Index messages;
  Index cells;
  Boundary boundary = Boundary::periodic();
  Shape layout = {};
};

void expect_on(MPI_Comm comm, const Example& example) {
  const Halo halo(Grid(comm, example.shape, {.ranks = example.layout}), example.stencil, example.boundary);
  Ghosted u(halo);
  EXPECT_EQ(total_traffic(comm, [&] { exchange(u.field()); }),
            (Traffic{example.messages > 0 ? 1 : 0, example.messages, 8 * example.cells}));
  if (example.views.contains(rank_in(comm))) {
    EXPECT_EQ(u.cells, example.views.at(rank_in(comm)));
  }
}

void expect(const Example& example) {
  on_ranks(example.ranks, [&](MPI_Comm comm) { expect_on(comm, example); });
}

const Example two_ranks = {2, {4}, Stencil::star(1), {{0, {3, 0, 1, 2}}, {1, {1, 2, 3, 0}}}, 2, 4};
const Example wide = {5, {10}, Stencil::star(4), {{0, {6, 7, 8, 9, 0, 1, 2, 3, 4, 5}}}, 20, 40};

TEST(Halo, WrapsOnOneRankWithNoMessage) {
  expect({1, {4}, Stencil::star(1), {{0, {3, 0, 1, 2, 3, 0}}}, 0, 0});
  expect({1, {8}, Stencil::star(2), {{0, {6, 7, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1}}}, 0, 0});
  expect({1,
          {2, 4},
          Stencil::star({{0, 0}, {2, 2}}),
          {{0, {2, 3, 0, 1, 2, 3, 0, 1, 12, 13, 10, 11, 12, 13, 10, 11}}},
          0,
          0});
}

TEST(Halo, WrapsAlongEachAxisAlone) {
  const Ints shape = {3, 4, 5};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Width> radius(3);
    radius[axis] = 2;
    Ghosted u(Halo(Grid(MPI_COMM_SELF, shape), Stencil::star(radius), Boundary::periodic()));
    exchange(u.field());
    Ints ghost = {1, 1, 1};
    for (Ints source = ghost; const Index i : Ints{-2, -1, shape[axis], shape[axis] + 1}) {
      ghost[axis] = i;
      source[axis] = (i + shape[axis]) % shape[axis];
      EXPECT_EQ(u.at(ghost), digits(source));
    }
  }
}

TEST(Halo, NeverReadsAStaleGhost) {
  Values u = {1, 2, 3, 4, 5, 6, 7, 8};
  exchange(Halo(Grid(MPI_COMM_SELF, {4}), Stencil::star(2), Boundary::periodic()).of(u.data(), {8}));
  EXPECT_EQ(u, (Values{5, 6, 3, 4, 5, 6, 3, 4}));
}

TEST(Halo, SendsBothSidesToOnePeerInOneMessage) {
  expect(two_ranks);
  expect({2,
          {16},
          Stencil::star({{1, 2}}),
          {{0, {15, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}, {1, {7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1}}},
          2,
          6});
  expect({4, {8}, Stencil::star(2), {{0, {6, 7, 0, 1, 2, 3}}, {3, {4, 5, 6, 7, 0, 1}}}, 8, 16});
}

TEST(Halo, TakesUnequalSides) {
  expect({2, {6}, Stencil::star({{0, 2}}), {{0, {0, 1, 2, 3, 4}}, {1, {3, 4, 5, 0, 1}}}, 2, 4});
  expect({2, {6}, Stencil::star({{2, 1}}), {{0, {4, 5, 0, 1, 2, 3}}}, 2, 6});
}

TEST(Halo, KeepsNanPayloadsAndNegativeZero) {
  const auto bits_at = [](Index i) { return i % 2 == 0 ? 0x7FF0000000000001U + i : 0x8000000000000000U; };
  const Halo halo(Grid(MPI_COMM_WORLD, {16}), Stencil::star({{1, 2}}), Boundary::periodic());
  const Box own = halo.grid().owned();
  Ghosted u(halo);
  for (Index i = own.lo[0]; i < own.hi[0]; ++i) u.at({i}) = std::bit_cast<double>(bits_at(i));
  exchange(u.field());
  for (const Index i : {own.lo[0] - 1, own.hi[0], own.hi[0] + 1}) {
    EXPECT_EQ(std::bit_cast<std::uint64_t>(u.at({i})), bits_at((i + 16) % 16));
  }
}

TEST(Halo, OneRankMayExchangeAloneFirst) {
  if (rank_in() == 0) expect_on(MPI_COMM_SELF, {1, {4}, Stencil::star(1), {{0, {3, 0, 1, 2, 3, 0}}}, 0, 0});
  expect(two_ranks);
}

TEST(Halo, LeavesGhostsPastAnOpenSide) {
  expect({4,
          {4, 4},
          Stencil::box(1),
          {{0, {s, s, s, s, s, 0, 1, 2, s, 10, 11, 12, s, 20, 21, 22}}},
          12,
          20,
          Boundary::open(),
          {2, 2}});
}

TEST(Halo, FillsEdgesAndCornersWithAConstant) {
  on_ranks(4, [](MPI_Comm comm) {
    const Halo halo(Grid(comm, {4, 4, 4}, {.ranks = {2, 2, 1}}), Stencil::box(1), Boundary::constant(7));
    Values u(96, 0.0);
    exchange(halo.of(u.data(), {4, 4, 6}));
    EXPECT_EQ(std::count(u.begin(), u.end(), 7.0), 60);
  });
}

TEST(Halo, FillsDeepCorners) {
  Ghosted u(Halo(Grid(MPI_COMM_SELF, {4, 4}), Stencil::box(3), Boundary::periodic()));
  exchange(u.field());
  EXPECT_EQ(u.at({-3, -3}), 11);
  EXPECT_EQ(u.at({6, 6}), 22);
  EXPECT_EQ(std::count(u.cells.begin(), u.cells.end(), s), 0);
}

TEST(Halo, TheLaterAxisRulesACornerWhereKindsMeet) {
  const auto corner = [](const Boundary& first, const Boundary& second) {
    Ghosted u(Halo(Grid(MPI_COMM_SELF, {3, 3}), Stencil::box(1), {first, second}));
    exchange(u.field());
    return u.at({3, 3});
  };
  const Boundary mirror = Boundary::reflect().negated();
  EXPECT_EQ(corner(Boundary::constant(1), Boundary::constant(2)), 2);
  EXPECT_EQ(corner(Boundary::constant(1), mirror), -1);
  EXPECT_EQ(corner(mirror, Boundary::constant(2)), 2);
  EXPECT_EQ(corner(mirror, mirror), 11);
  EXPECT_EQ(corner(Boundary::edge(), Boundary::periodic()), 20);
  EXPECT_EQ(corner(Boundary::open(), Boundary::constant(2)), s);
}

TEST(Halo, SendsCornersOnlyIfTheyAreRead) {
  expect({9,
          {6, 6},
          Stencil::star(1),
          {{0, {s, 50, 51, s, 5, 0, 1, 2, 15, 10, 11, 12, s, 20, 21, s}}},
          36,
          72,
          Boundary::periodic(),
          {3, 3}});
  expect({9,
          {6, 6},
          Stencil::box(1),
          {{0, {55, 50, 51, 52, 5, 0, 1, 2, 15, 10, 11, 12, 25, 20, 21, 22}}},
          72,
          108,
          Boundary::periodic(),
          {3, 3}});
}

TEST(Halo, SkipsTheGapsOfAnOffsetStencil) {
  expect({4, {8}, Stencil::offsets({{-1}, {4}}), {{0, {7, 0, 1, s, s, 4, 5}}}, 8, 12});
}

TEST(Halo, ServesAFaceFieldOnItsOwnGrid) {
  expect({1,
          {3, 2},
          Stencil::star({{0, 0}, {1, 1}}),
          {{0, {0, 0, 1, 1, 10, 10, 11, 11, 20, 20, 21, 21}}},
          0,
          0,
          Boundary::edge()});
}

TEST(Halo, ReachesPastANeighborThinnerThanTheStencil) {
  expect({2, {3}, Stencil::star(2), {{0, {1, 2, 0, 1, 2, 0}}, {1, {0, 1, 2, 0, 1}}}, 2, 3});
  expect(wide);
  expect({6,
          {3, 4},
          Stencil::box(1),
          {{2, {3, 0, 1, 2, 13, 10, 11, 12, 23, 20, 21, 22}}},
          30,
          60,
          Boundary::periodic(),
          {3, 2}});
}

TEST(Halo, ReachesPastTheWholeAxis) {
  expect({2, {4}, Stencil::star(5), {{0, {3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2}}}, 2, 4});
  expect({1, {3}, Stencil::star({{1, 8}}), {{0, {2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1}}}, 0, 0});
  expect({1,
          {3},
          Stencil::star({{1, 8}}),
          {{0, {1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2}}},
          0,
          0,
          Boundary::reflect()});
}

TEST(Halo, PassesOverAnEmptyShard) {
  expect({3, {2}, Stencil::star(1), {{0, {1, 0, 1}}, {1, {0, 1, 0}}, {2, {s, s}}}, 2, 2});
}

TEST(Halo, CountsAMessageInPiecesOnce) {
  if (size_of() != wide.ranks) GTEST_SKIP() << "needs 5 ranks";
  with_settings([](detail::Settings& settings) { settings.piece_bytes = 7; },
                [](MPI_Comm comm) { expect_on(comm, wide); });
}

TEST(Halo, SeesAChangeMadeOnOneRank) {
  on_ranks(2, [](MPI_Comm comm) {
    Ghosted u(Halo(Grid(comm, {4}), Stencil::star(1), Boundary::periodic()));
    exchange(u.field());
    if (rank_in(comm) == 0) u.at({1}) = 9;
    exchange(u.field());
    EXPECT_EQ(u.at({1}), 9);
  });
}

TEST(Halo, AccumulateCountsEveryImageOfACell) {
  for (const int ranks : {1, 2}) {
    on_ranks(ranks, [&](MPI_Comm comm) {
      const Halo halo(Grid(comm, {2}), Stencil::star(3), Boundary::periodic());
      Values u(halo.extents()[0], 1.0);
      accumulate(halo.of(u.data(), {u.size()}));
      EXPECT_EQ(u, ranks == 1 ? (Values{1, 1, 1, 4, 4, 1, 1, 1}) : (Values{1, 1, 1, 7, 1, 1, 1}));
    });
  }
}

TEST(Halo, InteriorAndRimAreInViewIndices) {
  const Halo halo(Grid(MPI_COMM_SELF, {6, 5}), Stencil::star({{1, 2}, {0, 1}}), Boundary::edge(),
                  {.ghosts = 2});
  EXPECT_EQ(halo.extents(), (Shape{10, 9}));
  EXPECT_EQ(halo.owned(), (Box{{2, 2}, {8, 7}}));
  EXPECT_EQ(halo.interior(), (Box{{3, 2}, {6, 6}}));
  EXPECT_EQ(halo.rim(), (std::vector<Box>{{{2, 2}, {3, 7}}, {{6, 2}, {8, 7}}, {{3, 6}, {6, 7}}}));
}

}  // namespace
}  // namespace selvage::test
