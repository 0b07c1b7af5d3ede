// Halos that hold many images of a small domain.
#include "halo/ghosted.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

/// Calls `visit(place, source, sign)` for each cell of a row-major view, with the flat global index of the
/// cell that it is an image of.
template <class Visit>
void for_each_image(const Halo& halo, const Box& owned, const Side& side, const Visit& visit) {
  const Shape& shape = halo.grid().shape();
  std::vector<std::pair<Index, double>> images = {{0, 1}};
  for (int a = 0; a < shape.axes() && !owned.empty(); ++a) {
    std::vector<Landing> landings;
    for (Index i = owned.lo[a] - halo.owned().lo[a]; i < owned.hi[a] + halo.owned().lo[a]; ++i)
      landings.push_back(land(i, shape[a], side));
    for (const auto& [source, sign] : std::exchange(images, {})) {
      for (const auto& [index, negate] : landings)
        images.emplace_back(source * shape[a] + *index, negate ? -sign : sign);
    }
  }
  for (std::size_t i = 0; i < images.size() && !owned.empty(); ++i)
    visit(i, images[i].first, images[i].second);
}

/// The places of the owned cells in a row-major view, with their flat global indices.
std::vector<std::pair<Index, Index>> owned_places(const Halo& halo) {
  std::vector<std::pair<Index, Index>> places;
  for (Ints local : indices_of(halo.owned().shape())) {
    Ints global = local;
    for (int a = 0; a < std::ssize(local); ++a) {
      local[a] += halo.owned().lo[a];
      global[a] += halo.grid().owned().lo[a];
    }
    places.emplace_back(flat(halo.extents(), local), flat(halo.grid().shape(), global));
  }
  return places;
}

/// Checks every cell of an exchange and of its reverse. Returns the memory that the halo keeps for them.
Index expect_images(MPI_Comm comm, const Shape& shape, Index radius, const Side& side) {
  SCOPED_TRACE(testing::Message() << shape << " with radius " << radius << " and pad "
                                  << static_cast<int>(side.pad));
  const Grid grid(comm, shape);
  const Halo halo(grid, Stencil::box(radius), boundary_of(side));
  Values view(cell_count(halo.extents()), sentinel);
  Values expected = view;
  const Field field = halo.of(view.data(), halo.extents());
  const auto weight = [](std::size_t place) { return static_cast<double>(place % 7 + 1); };
  Values sums(grid.size());
  for (int rank = 0; rank < size_of(comm); ++rank) {
    for_each_image(halo, grid.owned(rank), side, [&](std::size_t place, Index source, double sign) {
      sums[source] += sign * weight(place);
      if (rank == grid.rank()) expected[place] = sign * static_cast<double>(source + 1);
    });
  }
  const auto owned = owned_places(halo);
  for (const auto& [place, source] : owned) view[place] = static_cast<double>(source + 1);

  const Index before = live_bytes();
  halo.exchange(field);
  EXPECT_TRUE(view == expected);
  for (std::size_t place = 0; place < view.size(); ++place) view[place] = weight(place);
  halo.accumulate(field);
  for (const auto& [place, source] : owned) EXPECT_EQ(view[place], sums[source]);
  return live_bytes() - before;
}

const Side repeating_sides[] = {
    {Pad::wrap}, {Pad::edge}, {Pad::reflect}, {Pad::reflect, true}, {Pad::symmetric, true}};

TEST(FarGhosts, AreRightAndCostNothingForEachImage) {
  for (const Side& side : repeating_sides) {
    EXPECT_LT(expect_images(MPI_COMM_WORLD, {2}, 1001, side), 50'000);
    EXPECT_LT(expect_images(MPI_COMM_WORLD, {3, 1}, 100, side), 2'000'000);
  }
  EXPECT_LT(expect_images(MPI_COMM_WORLD, {2, 2, 2}, 40, {Pad::reflect}), 2'000'000);
}

TEST(FarGhosts, MayRepeatAlongMoreAxesThanACopyHasLoopsFor) {
  expect_images(MPI_COMM_WORLD, {2, 2, 2, 2, 2}, 4, {Pad::wrap});
  expect_images(MPI_COMM_SELF, {2, 2, 2, 2, 2}, 6, {Pad::wrap});
}

TEST(FarGhosts, AreAccumulatedOnADeviceUpToALimit) {
  if (detail::default_space() == detail::Space::device) GTEST_SKIP() << "these views lie on the host";
  with_settings([](detail::Settings& settings) { settings.stage_all = true; },
                [](MPI_Comm comm) {
                  for (const Side& side : repeating_sides) expect_images(comm, {3, 2}, 13, side);
                  const Halo halo(Grid(comm, {2}), Stencil::box(100'000), Boundary::edge());
                  Values view(halo.extents()[0]);
                  EXPECT_ERROR("the limit on a device is 65536",
                               halo.accumulate(halo.of(view.data(), halo.extents())));
                });
}

TEST(FarGhosts, OfOneCellInANegatedReflectionAreAllItsNegative) {
  const Halo halo(Grid(MPI_COMM_SELF, {1}), Stencil::star(3), Boundary::reflect().negated());
  Values view = {0, 0, 0, 5, 0, 0, 0};
  halo.exchange(halo.of(view.data(), {7}));
  EXPECT_EQ(view, (Values{-5, -5, -5, 5, -5, -5, -5}));
}

}  // namespace
}  // namespace selvage::test
