// Seams and holes through selvage.h. The oracles of tests/halo/seams check what they do; these check the way
// there.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <selvage/selvage.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "bindings/c/c_arrays.hpp"

namespace selvage::test {
namespace {

/// A grid on which the first rank owns a box, and the others nothing.
selvage_grid grid_of_first_rank(selvage_box box, const std::array<int64_t, 3>& shape) {
  if (rank_in() != 0) box.hi[0] = box.lo[0];
  selvage_grid grid = nullptr;
  EXPECT_SUCCESS(selvage_grid_adopt_within(MPI_COMM_WORLD, &box, shape.data(), &grid));
  return grid;
}

selvage_field doubles_with(selvage_halo halo, double* cells) {
  selvage_field field = {};
  field.data = cells;
  field.halo = halo;
  field.type = SELVAGE_FLOAT64;
  return field;
}

template <class Cells>
void expect_on_first_rank(const Cells& cells, const Cells& expected) {
  EXPECT_TRUE(rank_in() != 0 || cells == expected) << testing::PrintToString(cells);
}

void expect_refusal(selvage_status status, const char* words) {
  EXPECT_EQ(status, SELVAGE_ERROR);
  EXPECT_THAT(selvage_last_error(), testing::HasSubstr(words));
}

TEST(CSeams, FoldAVectorAndSettleItsTwins) {
  selvage_grid grid = grid_of_first_rank({2, {0, 0}, {4, 1}}, {4, 1});
  selvage_halo_options options = {};
  options.stencil = SELVAGE_STAR;
  options.radius.above[1] = 1;
  options.boundaries.low[1] = selvage_pole(0);
  options.boundaries.high[1] = selvage_fold(0, SELVAGE_PIVOT_F);
  selvage_halo halo = nullptr;
  EXPECT_SUCCESS(selvage_halo_create(grid, &options, &halo));
  std::array<double, 8> u = {1, 0, 2, 0, 3, 0, 4, 0};
  std::array<double, 8> v = {10, 0, 20, 0, 40, 0, 80, 0};
  selvage_field wind[] = {doubles_with(halo, u.data()), doubles_with(halo, v.data())};
  for (const int c : {0, 1}) {
    wind[c].turning = SELVAGE_VECTOR;
    wind[c].component = c;
    wind[c].shifted[c] = 1;
  }
  EXPECT_SUCCESS(selvage_exchange(wind, 2));
  EXPECT_SUCCESS(selvage_synchronize(wind, 2, SELVAGE_TWINS_AVERAGE));
  expect_on_first_rank(u, {1, -3, 2, -2, 3, -1, 4, -4});
  expect_on_first_rank(v, {-35, 0, -10, 0, 10, 0, 35, 0});
  EXPECT_SUCCESS(selvage_poison(wind, 1));
  EXPECT_EQ(std::isnan(u[1]), rank_in() == 0);

  expect_refusal(selvage_synchronize(wind, 2, 0), "give SELVAGE_TWINS_FIRST or SELVAGE_TWINS_AVERAGE");
  wind[1].component = 7;
  expect_refusal(selvage_exchange(wind, 2), "field 1 has `turning` 1 and `component` 7");
  options.boundaries.high[1] = selvage_fold(0, 9);
  selvage_halo other = nullptr;
  expect_refusal(selvage_halo_create(grid, &options, &other), "a fold has no pivot");
  options.boundaries.high[1] = selvage_seams(nullptr, rank_in() == 0 ? 1 : 0);
  expect_refusal(selvage_halo_create(grid, &options, &other), "a boundary has no seams");
  selvage_halo_destroy(&halo);
  selvage_grid_destroy(&grid);
}

TEST(CSeams, GlueBlocksBesideAHole) {
  selvage_grid grid = grid_of_first_rank({3, {0, 0, 0}, {2, 1, 2}}, {3, 1, 2});
  const selvage_seam seams[] = {{{0, 1, 1}, {1, 1, 1}, {0, 0, 1}, 0, {}},
                                {{0, 1, 0}, {2, 1, 1}, {}, 3, {0, 1, 2}}};
  selvage_halo_options options = {};
  options.stencil = SELVAGE_STAR;
  options.radius.below[1] = options.radius.above[1] = 1;
  options.boundaries.all = selvage_seams(seams, 2);
  options.holes = {SELVAGE_CONSTANT, 0, 9, nullptr, 0};
  selvage_halo halo = nullptr;
  EXPECT_SUCCESS(selvage_halo_create(grid, &options, &halo));
  std::array<double, 12> cells = {0, 0, 1, 2, 0, 0, 0, 0, 3, 4, 0, 0};
  const selvage_field field = doubles_with(halo, cells.data());
  EXPECT_SUCCESS(selvage_exchange(&field, 1));
  expect_on_first_rank(cells, {9, 9, 1, 2, 4, 3, 0, 0, 3, 4, 2, 1});

  int is_regular = 1;
  EXPECT_SUCCESS(selvage_grid_is_regular(grid, &is_regular));
  EXPECT_EQ(is_regular, 0);
  std::array<double, 6> whole = {};
  selvage_field result = doubles_with(nullptr, whole.data());
  result.grid = grid_of_first_rank({3, {0, 0, 0}, {3, 1, 2}}, {3, 1, 2});
  EXPECT_SUCCESS(selvage_copy(&field, &result));
  expect_on_first_rank(whole, {1, 2, 3, 4, 9, 9});
  expect_refusal(selvage_copy(&field, &field), "overlaps the source");
  expect_refusal(selvage_rotate(&field, 0, 1, &result), "selvage_rotate: the 3x1x2 grid is irregular");
  selvage_grid sliced = nullptr;
  expect_refusal(selvage_grid_create_slice(grid, nullptr, 0, 0, 0, &sliced), "is irregular");
  selvage_grid_destroy(&result.grid);
  selvage_halo_destroy(&halo);
  selvage_grid_destroy(&grid);
}

#if SELVAGE_WITH_HDF5
TEST(CSeams, ACheckpointRestartsOnOtherBoxes) {
  const int64_t shape[] = {2 * int64_t{size_of()} + 1};
  const std::string path = fmt::format("holes-{}.h5", size_of());
  // Each rank owns two cells, and the hole is at one end or the other.
  const auto with_boxes = [&](int64_t first, std::array<double, 2> cells, const auto& call) {
    const selvage_box box = {1, {first}, {first + 2}};
    selvage_field field = doubles_with(nullptr, cells.data());
    selvage_checkpoint checkpoint = nullptr;
    EXPECT_SUCCESS(selvage_grid_adopt_within(MPI_COMM_WORLD, &box, shape, &field.grid));
    EXPECT_SUCCESS(selvage_checkpoint_create(MPI_COMM_WORLD, &checkpoint));
    EXPECT_SUCCESS(selvage_checkpoint_add(checkpoint, "u", &field));
    EXPECT_SUCCESS(call(checkpoint, path.c_str()));
    selvage_checkpoint_destroy(&checkpoint);
    selvage_grid_destroy(&field.grid);
    return cells;
  };
  const int first = 2 * rank_in() + 1;
  with_boxes(first, {10.0 * first, 10.0 * first + 10}, selvage_checkpoint_save);
  const int other = 2 * (size_of() - 1 - rank_in());
  EXPECT_EQ(with_boxes(other, {-1, -1}, selvage_checkpoint_load),
            (std::array{10.0 * other, 10.0 * other + 10}));
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank_in() == 0) std::filesystem::remove(path);
}
#endif

}  // namespace
}  // namespace selvage::test
