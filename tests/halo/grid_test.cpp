#include <gtest/gtest.h>
#include <selvage/array/memory.hpp>

#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {
namespace {

TEST(Grid, NumbersRanksAsMpiCartCreateDoes) {
  int layout[2] = {0, 0};
  MPI_Dims_create(size_of(), 2, layout);
  const int periodic[2] = {0, 0};
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, layout, periodic, 0, &cart);
  int place[2] = {};
  MPI_Cart_coords(cart, rank_in(), 2, place);
  MPI_Comm_free(&cart);

  const Grid grid(MPI_COMM_WORLD, {3 * layout[0], 2 * layout[1]}, {.ranks = layout});
  EXPECT_EQ(grid.owned(), (Box{{3 * place[0], 2 * place[1]}, {3 * place[0] + 3, 2 * place[1] + 2}}));
  EXPECT_EQ(grid.ranks(), Shape(layout));
}

TEST(Grid, TellsBeforehandWhetherItsCellsFitInMemory) {
  const Grid grid(MPI_COMM_WORLD, {1000, 1000});
  EXPECT_NO_THROW(require_memory("the model", grid, 8));
  EXPECT_ERROR("the model: an array of 1000x1000", require_memory("the model", grid, std::size_t{1} << 40));
}

TEST(Grid, GivesEveryCellOneOwner) {
  on_every_path(40, [](MPI_Comm comm, Random& random) {
    const Ints shape = random.shape(static_cast<int>(random.between(1, 6)));
    const Grid grid = random_grid(random, comm, shape);
    std::vector<int> owners;
    for (const Ints& cell : indices_of(shape)) {
      owners.push_back(grid.owned().contains(cell) ? 1 : 0);
      EXPECT_EQ(grid.owner(cell) == grid.rank(), owners.back() == 1);
    }
    MPI_Allreduce(MPI_IN_PLACE, owners.data(), static_cast<int>(owners.size()), MPI_INT, MPI_SUM, comm);
    EXPECT_EQ(owners, std::vector<int>(cell_count(shape), 1));
  });
}

TEST(Grid, KeepsTheEmptyBoxThatARankAdopts) {
  const Box mine = rank_in() == 0 ? Box{{0, 0}, {2, 5}} : Box{{2, 0}, {2, 5}};
  const Grid grid = Grid::adopt(MPI_COMM_WORLD, mine);
  EXPECT_EQ(grid.shape(), (Shape{2, 5}));
  EXPECT_EQ(grid.owned(), mine);
}

TEST(Grid, EqualsAnotherThatSplitsAlike) {
  const Grid grid(MPI_COMM_WORLD, {11, 3});
  EXPECT_TRUE(grid == Grid::adopt(MPI_COMM_WORLD, grid.owned()));
  EXPECT_FALSE(grid == Grid(MPI_COMM_WORLD, {11, 4}));
  EXPECT_FALSE(grid == Grid(MPI_COMM_SELF, {11, 3}));
}

TEST(Grid, BadArgumentsAreAnErrorOnEveryRank) {
  EXPECT_ERROR("MPI_COMM_NULL", Grid(MPI_COMM_NULL, {4}));
  EXPECT_ERROR("does not fit", Grid(MPI_COMM_WORLD, {4}, {.ranks = {7}}));
  EXPECT_ERROR("not a cell of the 4 grid", Grid(MPI_COMM_WORLD, {4}).owner({4}));
  if (size_of() == 1) GTEST_SKIP() << "the rest needs 2 ranks";
  EXPECT_ERROR("rank 0 gave the shape 8x4, but rank 1 gave the shape 8x5",
               Grid(MPI_COMM_WORLD, {8, 4 + rank_in()}));
  EXPECT_ERROR("both own", Grid::adopt(MPI_COMM_WORLD, {{0}, {4}}));
}

TEST(Grid, ManyGridsDoNotExhaustCommunicators) {
  if (size_of() > 2) GTEST_SKIP() << "two ranks show it, and more only take longer";
  on_ranks(size_of(), [](MPI_Comm comm) {
    for (int i = 0; i < 70'000; ++i) ASSERT_EQ(Grid(comm, {i}).size(), i);
    EXPECT_EQ(MPI_Barrier(comm), MPI_SUCCESS);
  });
}

TEST(Grid, SaysSoWhenItsCommunicatorIsGone) {
  std::optional<Grid> grid;
  on_ranks(size_of(), [&](MPI_Comm comm) { grid.emplace(comm, Shape{4}); });
  EXPECT_EQ(grid->shape(), Shape{4});
  EXPECT_ERROR("communicator has been freed", grid->comm());
}

}  // namespace
}  // namespace selvage::test
