#include "halo/ghosted.hpp"

namespace selvage::test {
namespace {

void make_halo(const Shape& shape, const Boundaries& boundaries, const Widths& radius = 1) {
  static_cast<void>(Halo(Grid(MPI_COMM_WORLD, shape), Stencil::box(radius), boundaries));
}

TEST(SeamErrors, AFoldMustFitItsGrid) {
  const Boundary wrap = Boundary::periodic();
  const Boundary fold = Boundary::fold(0, Pivot::t);
  EXPECT_ERROR(
      "Halo: the fold at the high side of axis 1 turns about axis 0, which has an odd length of 7 cells",
      make_halo({7, 4}, {wrap, Boundary::sides(Boundary::edge(), fold)}));
  EXPECT_ERROR("the pole at the low side of axis 1 turns about axis 0, which has an odd",
               make_halo({7, 4}, {wrap, Boundary::pole(0)}));
  EXPECT_ERROR("which is edge; it must be periodic", make_halo({8, 4}, {Boundary::edge(), fold}));
  EXPECT_ERROR("which is negated periodic", make_halo({8, 4}, {wrap.negated(), fold}));
  EXPECT_ERROR("turns about that same axis", make_halo({8, 4}, fold));
  EXPECT_ERROR("turns about axis 2, but the grid has 2 axes", make_halo({8, 4}, {wrap, Boundary::pole(2)}));
  EXPECT_ERROR("runs through its only cell", make_halo({8, 1}, {wrap, fold}));
  EXPECT_ERROR("only one may", make_halo({8, 4, 4}, {wrap, fold, fold}));
  EXPECT_ERROR("the other side about another",
               make_halo({8, 4, 4}, {wrap, Boundary::sides(fold, Boundary::pole(2)), wrap}));
  EXPECT_ERROR("across seams the limit is 16 times that", make_halo({8, 2}, {wrap, fold}, 33));
  EXPECT_ERROR("only the low side is periodic", Boundary::sides(wrap, fold));
  EXPECT_ERROR("negate both, or neither", Boundary::sides(wrap, wrap.negated()));
  if (size_of() == 1) return;
  EXPECT_ERROR("fold at f about axis 0",
               make_halo({8, 4}, {wrap, Boundary::fold(0, rank_in() == 0 ? Pivot::t : Pivot::f)}));
}

TEST(SeamErrors, SeamsMustFitTheirBlocks) {
  const auto glue = [](const std::vector<Seam>& seams) {
    make_halo({2, 3, 4}, Boundary::seams(seams), {0, 1, 1});
  };
  const Seam::Side east = {0, 1, Seam::high};
  const Seam::Side west = {1, 1, Seam::low};
  EXPECT_ERROR("seam 0 does not match: it lays the 4 cells of axis 2 along the 3 of axis 1",
               glue({{east, {1, 2, Seam::low}}}));
  EXPECT_ERROR("seam 1 glues the high side of axis 1 of block 0 a second time",
               glue({{east, west}, {east, {0, 1, Seam::low}}}));
  EXPECT_ERROR("a second time", glue({{east, east}}));
  EXPECT_ERROR("names block 2", glue({{east, {2, 1, Seam::low}}}));
  EXPECT_ERROR("names axis 0", glue({{east, {1, 0, Seam::low}}}));
  EXPECT_ERROR("reverses the axes (1)", glue({{east, west, {1}}}));
  EXPECT_ERROR("has the axes (0, 2, 1)", glue({{east, west, {}, {0, 2, 1}}}));
  EXPECT_ERROR("has the axes (0, 1)", glue({{east, west, {}, {0, 1}}}));
  // The list is wrong on one rank alone.
  EXPECT_ERROR("names block -1", glue({{east, {rank_in() == size_of() - 1 ? -1 : 1, 1, Seam::low}}}));
  if (size_of() > 1) {
    EXPECT_ERROR("1 seams #", glue({{east, west, rank_in() == 0 ? Point{2} : Point{}}}));
  }

  const Boundary cube = Boundary::cubed_sphere();
  EXPECT_ERROR("the grid is 6x3x4, but a cubed sphere's must be 6xNxN",
               make_halo({6, 3, 4}, cube, {0, 1, 1}));
  EXPECT_ERROR("reaches along axis 0, which numbers the blocks", make_halo({6, 3, 3}, cube));
  EXPECT_ERROR("axis 1 is periodic", make_halo({6, 3, 3}, {cube, Boundary::periodic(), cube}, {0, 1, 1}));
  EXPECT_ERROR("give one list to all", make_halo({6, 3, 3}, {Boundary::open(), cube, cube}, {0, 1, 1}));
  EXPECT_ERROR("which blocks cannot have", make_halo({6, 4, 4}, {cube, cube, Boundary::pole(1)}, {0, 1, 1}));
  EXPECT_ERROR("seams need one that numbers the blocks", make_halo({6}, Boundary::seams({}), 0));
  EXPECT_ERROR("not cubed sphere", cube.negated());
}

TEST(SeamErrors, ComponentsMustFitEachOther) {
  const Grid grid(MPI_COMM_WORLD, {6, 2, 2});
  const Halo halo(grid, Stencil::star({0, 1, 1}), Boundary::cubed_sphere());
  const Halo other(grid, Stencil::star({0, 1, 1}), Boundary::cubed_sphere());
  Ghosted first(halo);
  Ghosted second(halo);
  const Field u = first.field();
  const Field v = second.field();
  const Shape& n = halo.extents();
  std::array<float, 600> singles = {};
  std::array<int, 100> integers = {};
  std::array<bool, 100> flags = {};
  const auto with_levels = [&](Index levels) { return halo.of(singles.data(), {n[0], n[1], n[2], levels}); };
  EXPECT_ERROR("fields 1 and 2 are components of one vector, but hold float64 and float32",
               exchange(u, vector(v, halo.of(singles.data(), n))));
  EXPECT_ERROR("have different halos", exchange(pair(u, other.of(second.cells.data(), n))));
  EXPECT_ERROR("their axes beyond the grid's are 2 and 3 long",
               exchange(vector(with_levels(2), with_levels(3))));
  EXPECT_ERROR("field 0 is a component without its partners", exchange(vector(u, v)[1], vector(u, v)[0]));
  EXPECT_ERROR("their seams must match", exchange(vector(u, v.boundary(Boundary::edge()))));
  EXPECT_ERROR("cells of type bool cannot",
               exchange(vector(halo.of(flags.data(), n), halo.of(flags.data(), n))));
  EXPECT_ERROR("give it with its partner", exchange(u.shifted(1, 1)));
  EXPECT_ERROR("shift them alike", exchange(vector(u.shifted(1, 1), v)));
  EXPECT_ERROR("along axis 0, which numbers the blocks", exchange(u.shifted(0, 1)));
  EXPECT_ERROR("turns about that same axis", exchange(u.boundary(Boundary::pole(0))));
  EXPECT_ERROR("the direction is 2", u.shifted(1, 2));
  EXPECT_ERROR("both staggered and shifted", u.shifted(1, 1).staggered(1));
  EXPECT_ERROR("poison: cells of type int32 have no NaN", poison(halo.of(integers.data(), n)));
  EXPECT_ERROR("an average needs float or double cells",
               synchronize(halo.of(integers.data(), n), Twins::average));
  EXPECT_ERROR("a negated wrap needs",
               exchange(halo.of(flags.data(), n).boundary(Boundary::periodic().negated())));
  if (size_of() > 1) {
    EXPECT_ERROR("of a pair", exchange(rank_in() == 0 ? vector(u, v) : pair(u, v)));
  }
  exchange(vector(u, v));
}

TEST(SeamErrors, BlocksThatTurnInSpaceNeedThreeComponents) {
  const Halo halo(Grid(MPI_COMM_WORLD, {2, 2, 2, 2}), Stencil::star({0, 1, 1, 1}),
                  Boundary::seams({{{0, 1, Seam::high}, {1, 3, Seam::low}}}));
  Ghosted u(halo);
  Ghosted v(halo);
  EXPECT_ERROR("turns axis 1 into axis 3, along which there is no component",
               exchange(vector(u.field(), v.field())));
}

}  // namespace
}  // namespace selvage::test
