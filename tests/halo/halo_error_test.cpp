#include <complex>
#include <selvage/array/operations.hpp>

#include "halo/ghosted.hpp"

namespace selvage::test {
namespace {

using Plane = Kokkos::View<double**, Kokkos::HostSpace>;

Grid squares() { return {MPI_COMM_WORLD, {32 * size_of(), 32}, {.ranks = {0, 1}}}; }

TEST(HaloError, AWrongViewIsNamedWithTheExtentsItNeeds) {
  const Halo halo(squares(), Stencil::star(2), Boundary::constant(1));
  const Plane good("good", 36, 36);
  EXPECT_ERROR(
      "halo.exchange: view \"u\" is 34x34, but rank 0 owns 32x32 and the ghosts are 2, so it must be 36x36",
      halo.exchange(good, Plane("u", 34, 34)));
  EXPECT_EQ(good(2, 0), 0);
  EXPECT_ERROR("the field is staggered and the ghosts are 2, so it must be 36x37",
               exchange(halo.of(good).staggered(-1)));
  EXPECT_ERROR("is 36, but the grid has 2 axes", halo.exchange(Kokkos::subview(good, 0, Kokkos::ALL)));
  EXPECT_ERROR("so it must be 3x36x36", exchange(halo.of(good.data(), {3, 12, 36}).axes({1, 2})));
}

TEST(HaloError, AWrongViewOnOneRankIsAnErrorOnAll) {
  const Halo halo(squares(), Stencil::star(2), Boundary::periodic());
  const int last = size_of() - 1;
  EXPECT_ERROR("is 35x36, but rank " + std::to_string(last),
               halo.exchange(Plane("u", rank_in() == last ? 35 : 36, 36)));
  halo.exchange(Plane("u", 36, 36));
}

TEST(HaloError, AWrongViewInALaterCallIsAnErrorOnItsRankAndItsPeers) {
  const Halo halo(Grid(MPI_COMM_WORLD, {size_of()}), Stencil::star(1), Boundary::periodic());
  Ghosted u(halo);
  exchange(u.field());
  const std::string error = error_of([&] { exchange(halo.of(u.cells.data(), {rank_in() == 0 ? 2 : 3})); });
  const bool is_peer = rank_in() == 1 || rank_in() == size_of() - 1;
  EXPECT_THAT(error, testing::HasSubstr(rank_in() == 0 ? "so it must be 3"
                                        : is_peer      ? "rank 0 could not use its arguments"
                                                       : "no error"));
  Ghosted v(halo);
  exchange(v.field());
  EXPECT_EQ(v.cells.back(), (rank_in() + 1) % size_of());
}

TEST(HaloError, TooLittleGhostRoomGivesTheExtents) {
  EXPECT_ERROR(
      "the ghosts are {{2, 2}, {2, 1}}, but the stencil reaches 2; rank 0 owns 32x32, so its views must be "
      "at least 36x36",
      Halo(squares(), Stencil::box(2), Boundary::edge(), {.ghosts = {{2, 2}, {2, 1}}}));
}

TEST(HaloError, StencilsAndBoundariesMustSuitTheGrid) {
  const Grid grid = squares();
  EXPECT_ERROR("radius is for 1 axis, but the grid has 2 axes",
               Halo(grid, Stencil::star({{1, 2}}), Boundary::edge()));
  EXPECT_ERROR("radius is -1 on axis 0", Halo(grid, Stencil::box(-1), Boundary::edge()));
  EXPECT_ERROR("from 0 to 2^30", Halo(grid, Stencil::box(Index{1} << 62), Boundary::edge()));
  EXPECT_ERROR("offset (1, 0, 0) is for 3 axes", Halo(grid, Stencil::offsets({{1, 0, 0}}), Boundary::edge()));
  EXPECT_ERROR("boundaries is for 1 axis", Halo(grid, Stencil::star(1), std::vector{Boundary::edge()}));
}

TEST(HaloError, FieldsMustMakeSense) {
  const Halo halo(squares(), Stencil::star(1), Boundary::periodic());
  Values u(34 * 34);
  const Field field = halo.of(u.data(), {34, 34});
  EXPECT_ERROR("field.staggered: there is no axis 2", field.staggered(2));
  EXPECT_ERROR("names the view's axis 1 twice", field.axes({1, -1}));
  EXPECT_ERROR("is for 1 axis, but the grid has 2", field.axes({1}));
  EXPECT_ERROR("field 1 is const", exchange(field, halo.of(std::as_const(u).data(), {34, 34})));
  EXPECT_ERROR("null pointer", exchange(halo.of(static_cast<double*>(nullptr), {34, 34})));
  EXPECT_ERROR("its cells overlap", exchange(halo.of(u.data(), {34, 34}, {0, 1})));
  EXPECT_ERROR("as many of each", exchange(halo.of(u.data(), {34, 34}, {1})));
  const Halo alone(Grid(MPI_COMM_SELF, {32, 32}), Stencil::star(1), Boundary::periodic());
  EXPECT_ERROR("different communicators", exchange(field, alone.of(u.data(), {34, 34})));
  EXPECT_ERROR("the source holds float64, but result 0 holds int32", copy(field, Array<int>(halo.grid())));
  EXPECT_ERROR("but the array given for it is 5x5", copy(field, Array<double>(Grid(MPI_COMM_WORLD, {5, 5}))));
}

TEST(HaloError, ArithmeticNeedsCellsThatHaveIt) {
  const Halo halo(Grid(MPI_COMM_WORLD, {size_of()}), Stencil::star(1), Boundary::edge());
  bool flags[3] = {};
  std::complex<float> complexes[3] = {};
  std::array<int, 3> triples[3] = {};
  EXPECT_ERROR("a sum of cells of type bool", accumulate(halo.of(flags, {3})));
  EXPECT_ERROR("a max of cells of type complex64", accumulate(Combine::max, halo.of(complexes, {3})));
  EXPECT_ERROR("the type is 12-byte cell",
               exchange(halo.of(triples, {3}).boundary(Boundary::reflect().negated())));
  EXPECT_ERROR("2 cannot be held", exchange(halo.of(flags, {3}).boundary(Boundary::constant(2))));
}

TEST(HaloError, RanksThatDisagreeAreToldHow) {
  if (size_of() == 1) GTEST_SKIP() << "one rank always agrees";
  const Grid grid(MPI_COMM_WORLD, {size_of()});
  const bool odd = rank_in() == 1;
  EXPECT_ERROR("rank 1 gave a stencil that reaches 2",
               Halo(grid, Stencil::star(odd ? 2 : 1), Boundary::edge()));
  EXPECT_ERROR("with the boundaries open",
               Halo(grid, Stencil::star(1), odd ? Boundary::open() : Boundary::edge()));
  const Halo halo(grid, Stencil::star(2), Boundary::periodic());
  float singles[5] = {};
  double doubles[5 * 9] = {};
  EXPECT_ERROR("rank 1 gave an exchange of [float32",
               exchange(odd ? halo.of(singles, {5}) : halo.of(doubles, {5})));
  EXPECT_ERROR("in different exchanges", exchange(halo.of(doubles, {5, odd ? 9 : 2})));
}

}  // namespace
}  // namespace selvage::test
