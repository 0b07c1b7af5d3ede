// Grids of any disjoint boxes.
#include <fmt/format.h>

#include <selvage/array/operations.hpp>
#include <selvage/array/program.hpp>

#include "geometry/decomposition.hpp"
#include "halo/ghosted.hpp"
#include "halo/seams/worlds.hpp"
#include "schedule/ghosts.hpp"

namespace selvage::test {
namespace {

/// Each rank has one cell of the diagonal, and one row is left over.
Grid diagonal_grid() {
  const Index r = rank_in();
  return Grid::adopt(MPI_COMM_WORLD, {{r, r}, {r + 1, r + 1}}, {.shape = {size_of() + 1, size_of()}});
}

TEST(Holes, BelongToNoRank) {
  const Grid grid = diagonal_grid();
  EXPECT_FALSE(grid.is_regular());
  EXPECT_EQ(grid.owner({size_of(), 0}), -1);
  EXPECT_EQ(grid.owner({size_of() - 1, size_of() - 1}), size_of() - 1);
  EXPECT_EQ(grid.owned(0), (Box{{0, 0}, {1, 1}}));
  EXPECT_TRUE(grid == diagonal_grid());
  const Grid regular(MPI_COMM_WORLD, grid.shape());
  EXPECT_FALSE(grid == regular);
  EXPECT_TRUE(Grid::adopt(MPI_COMM_WORLD, regular.owned(), {.shape = grid.shape()}).is_regular());
}

TEST(Holes, CrookedCutsNeedNoShape) {
  on_ranks(3, [](MPI_Comm comm) {
    const Box boxes[] = {{{0, 0}, {2, 4}}, {{2, 0}, {4, 2}}, {{2, 2}, {4, 4}}};
    const Grid grid = Grid::adopt(comm, boxes[rank_in(comm)]);
    EXPECT_EQ(grid.shape(), Shape(4, 4));
    EXPECT_EQ(grid.owner({3, 2}), 2);
  });
}

TEST(Holes, WhatNeedsARegularGridIsRefusedByName) {
  const Grid grid = diagonal_grid();
  const Halo halo(grid, Stencil::star(1), Boundary::periodic());
  Ghosted u(halo);
  const std::string cause = fmt::format(": the {}x{} grid is irregular", size_of() + 1, size_of());
  EXPECT_ERROR("Array" + cause, Array<double>(grid));
  EXPECT_ERROR("grid.ranks" + cause, grid.ranks());
  EXPECT_ERROR("program.input" + cause, Program().input<double>(u.field()));
  EXPECT_ERROR("program.index" + cause, Program().index(grid, 0));
  Program program;
  const Array<double> cells(Grid(MPI_COMM_WORLD, grid.shape()));
  EXPECT_ERROR(cause, program.output(u.field(), program.input(cells)), program.compile());
}

TEST(Holes, BadBoxesAreOneErrorOnEveryRank) {
  const auto adopt = [](const Box& box, const Shape& shape) {
    return Grid::adopt(MPI_COMM_WORLD, box, {shape});
  };
  const Index r = rank_in();
  EXPECT_ERROR("is not within the 1x1 domain", adopt({{r, 0}, {r + 1, 2}}, {1, 1}));
  EXPECT_ERROR("the shape 9 has 1 axis, but the boxes have 2", adopt({{r, 0}, {r + 1, 2}}, {9}));
  EXPECT_ERROR("every box is empty", adopt({{0}, {0}}, {9}));
  EXPECT_ERROR("the holes are edge",
               Halo(diagonal_grid(), Stencil::star(1), {}, {.holes = Boundary::edge()}));
  if (size_of() == 1) return;
  EXPECT_ERROR("ranks 0 and 1 both own [1:2, 1:2]", adopt({{r, r}, {r + 2, r + 2}}, {9, 9}));
  EXPECT_ERROR("To leave holes, give the domain's shape", adopt({{2 * r}, {2 * r + 1}}, {}));
  EXPECT_ERROR("the shape 10", adopt({{r}, {r + 1}}, {r == 0 ? 9 : 10}));
}

TEST(Holes, CopyCarriesAFieldToOtherBoxes) {
  on_every_path(20, [](MPI_Comm comm, Random& random) {
    const Ints shape = {random.between(1, 9), random.between(1, 9)};
    const bool has_constant = random.one_in(2);
    const Index faces = random.one_in(3) ? 1 : 0;
    const Array<double> cells = scatter(random_grid(random, comm, {2, shape[1] + faces, shape[0]}),
                                        Values(2 * (shape[1] + faces) * shape[0], -1));
    const auto make_halo = [&] {
      return Halo(
          Grid::adopt(comm, random_boxes(random, shape, size_of(comm))[rank_in(comm)], {.shape = shape}),
          Stencil::box(1), Boundary::edge(),
          {.holes = has_constant ? Boundary::constant(-2) : Boundary::open()});
    };
    const Halo first = make_halo();
    const Halo second = make_halo();
    const auto saved = [&](const Ints& at) {
      return first.grid().owner({at[2], std::min(at[1], shape[1] - 1)}) >= 0 ? digits(at)
             : has_constant                                                  ? -2
                                                                             : -1;
    };
    // The views have two levels first, and the grid's axes in reverse.
    const auto view_of = [&](const Halo& halo) {
      const Box own = halo.grid().owned();
      return Dense<double>::make({2, halo.extents()[1] + faces, halo.extents()[0]}, [&](const Ints& at) {
        const Ints cell = {at[2] - 1 + own.lo[0], at[1] - 1 + own.lo[1]};
        const bool is_last_face = faces > 0 && cell[1] == shape[1] && own.contains({cell[0], cell[1] - 1});
        return own.contains(cell) || is_last_face ? saved({at[0], cell[1], cell[0]}) : sentinel;
      });
    };
    const auto field_of = [&](const Halo& halo, Dense<double>& view) {
      const Field field = halo.of(view.cells.data(), view.shape).axes({2, 1});
      return faces > 0 ? field.staggered(1) : field;
    };
    Dense<double> view = view_of(first);
    copy(field_of(first, view), cells);
    EXPECT_EQ(gather(cells), Dense<double>::make(cells.shape(), saved).cells);
    view = view_of(second);
    std::ranges::fill(view.cells, sentinel);
    copy(cells, field_of(second, view));
    EXPECT_EQ(view.cells, view_of(second).cells);
  });
}

TEST(Holes, ACopyChecksItsArguments) {
  const Halo halo(diagonal_grid(), Stencil::star(1), Boundary::periodic());
  Ghosted u(halo);
  const Grid regular(MPI_COMM_WORLD, halo.grid().shape());
  EXPECT_ERROR("copy: the source holds float64, but the result holds float32",
               copy(u.field(), Array<float>(regular)));
  EXPECT_ERROR("but the result is 9x9", copy(u.field(), Array<double>(Grid(MPI_COMM_WORLD, {9, 9}))));
  EXPECT_ERROR("so it must be 3x3",
               copy(Array<double>(regular), halo.of(u.cells.data(), {3, rank_in() == 0 ? 2 : 3})));
}

TEST(Holes, BothEndsOfEachMessageAgreeAmongManyRanks) {
  if (rank_in() != 0) return;
  for (int seed = 0; seed < cases(6); ++seed) {
    Random random(seed);
    const int ranks = 40;
    const World world = random_world(random, true);
    const auto cells = detail::Decomposition::adopt(random_boxes(random, world.shape, ranks), world.shape);
    std::vector<Width> radius(world.shape.size(), 1);
    if (world.has_blocks) radius[0] = 0;
    const auto topology = detail::Topology::of("test", world.shape, {{world.boundaries}}, Turning::scalar);
    std::array<std::map<std::pair<int, int>, Index>, 2> sizes;
    for (int rank = 0; rank < ranks; ++rank) {
      const detail::Schedule schedule =
          ghost_schedules(cells, Stencil::box(radius).boxes("test", cells.axes()), *topology, false, rank)
              .front();
      for (const detail::Message& message : schedule.sends) sizes[0][{rank, message.peer}] = message.cells();
      for (const detail::Message& message : schedule.receives)
        sizes[1][{message.peer, rank}] = message.cells();
    }
    EXPECT_EQ(sizes[0], sizes[1]) << "seed " << seed;
  }
}

}  // namespace
}  // namespace selvage::test
