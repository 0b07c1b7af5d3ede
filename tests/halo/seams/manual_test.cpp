// The code of docs/globes.md, with a check of what the page says of it.
#include <selvage/selvage.hpp>

#include "support/grids.hpp"

namespace selvage::test {
namespace {

namespace sv = selvage;
using Plane = Kokkos::View<double**, Kokkos::HostSpace>;

Plane plane_of(const Halo& halo, double value) {
  const Plane plane("plane", halo.extents()[0], halo.extents()[1]);
  Kokkos::deep_copy(plane, value);
  return plane;
}

TEST(GlobesPage, AVelocityChangesSignAtTheFold) {
  const Grid grid(MPI_COMM_WORLD, {20, 4}, {.ranks = {0, 1}});
  auto north = sv::Boundary::fold(0, sv::Pivot::t);
  sv::Halo halo(grid, sv::Stencil::box(2),
                {sv::Boundary::periodic(), sv::Boundary::sides(sv::Boundary::constant(0), north)});
  const Plane t = plane_of(halo, rank_in());
  const Plane u = plane_of(halo, 2);
  const Plane v = plane_of(halo, 3);
  halo.poison(u);
  EXPECT_TRUE(std::isnan(u(2, 6)));
  sv::exchange(halo.of(t), sv::vector(halo.of(u).shifted(0, +1), halo.of(v).shifted(1, +1)));
  EXPECT_EQ((std::array{u(2, 5), u(2, 6), v(2, 5), v(2, 1)}), (std::array{2.0, -2.0, -3.0, 0.0}));
  sv::synchronize(halo.of(t), sv::Twins::first);
  EXPECT_TRUE(rank_in() + 1 < size_of() || t(halo.owned().hi[0] - 1, 5) == 0);
}

TEST(GlobesPage, BlocksHaveTheirOwnWalls) {
  MPI_Comm comm = MPI_COMM_SELF;
  const Index n = 1;
  sv::Grid cube(comm, {6, n, n});
  sv::Halo faces(cube, sv::Stencil::box({0, 3, 3}), sv::Boundary::cubed_sphere());
  EXPECT_EQ(faces.extents(), Shape(6, 7, 7));

  const Boundary wall = Boundary::constant(9);
  auto bend = sv::Boundary::seams(
      {{.first = {0, 1, sv::Seam::high}, .second = {1, 2, sv::Seam::low}, .reversed = {2}}});
  sv::Halo blocks(sv::Grid(comm, {2, n, n}), sv::Stencil::star({0, 1, 1}), {bend, wall, wall});
  std::array cells = {0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0};
  exchange(blocks.of(cells.data(), blocks.extents()));
  EXPECT_EQ(cells, (std::array{0, 9, 0, 9, 1, 9, 0, 2, 0, 0, 9, 0, 1, 2, 9, 0, 9, 0}));
}

TEST(GlobesPage, AnOceanIsCopiedWithItsLand) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const Box box = {{10 * rank_in(), 0}, {10 * rank_in() + 5, 4}};
  const Boundaries boundaries = Boundary::periodic();
  sv::Grid ocean = sv::Grid::adopt(comm, box, {.shape = {1440, 1080}});
  sv::Halo halo(ocean, sv::Stencil::box(1), boundaries, {.holes = sv::Boundary::constant(0)});
  const Plane t = plane_of(halo, 1);
  sv::Array<double> cells(sv::Grid(comm, ocean.shape()));
  sv::copy(halo.of(t), cells);
  EXPECT_EQ(sum(cells).item(), 20 * size_of());
}

TEST(GlobesPage, APlanSmoothsOverTheCube) {
  const Array<double> h = scatter(Grid(MPI_COMM_WORLD, {6, 1, 1}), std::vector<double>{4, 0, 0, 0, 0, 0});
  Program program;
  auto w = sv::neighbors(program.input(h), sv::Stencil::star({0, 1, 1}), sv::Boundary::cubed_sphere());
  program.output(h, 0.25 * (w(0, -1, 0) + w(0, 1, 0) + w(0, 0, -1) + w(0, 0, 1)));
  program.compile().run();
  EXPECT_EQ(gather(h), (std::vector<double>{0, 1, 1, 0, 1, 1}));
}

}  // namespace
}  // namespace selvage::test
