#include <filesystem>
#include <selvage/io/checkpoint.hpp>

#include "bindings/c/c_arrays.hpp"

namespace selvage::test {
namespace {

#if SELVAGE_WITH_HDF5

class CCheckpoint : public testing::Test {
 protected:
  void TearDown() override {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in() == 0) std::filesystem::remove(path);
  }

  static selvage_checkpoint with_field(const selvage_field& field, MPI_Comm comm = MPI_COMM_WORLD) {
    selvage_checkpoint checkpoint = nullptr;
    EXPECT_SUCCESS(selvage_checkpoint_create(comm, &checkpoint));
    EXPECT_SUCCESS(selvage_checkpoint_add(checkpoint, "u", &field));
    return checkpoint;
  }

  /// In the working directory, which the runs on other numbers of ranks share.
  const std::string path = "checkpoint-" + std::to_string(size_of()) + ".h5";
};

TEST_F(CCheckpoint, CxxLoadsTheOwnedCellsOfAnyFieldInTheDocumentedOrder) {
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const RandomThresholds drawn(seed);
    Random random(seed);
    const Ints cells = random_shape(random, 2);
    selvage_grid grid = random_grid(random, cells);
    const Index ghosts = seed % 2;
    const Index face = seed / 2 % 2;
    const selvage_box own = owned_by(grid);
    const Ints mine = extents_of(own);
    CArray array(random, {3, mine[0] + 2 * ghosts, mine[1] + 2 * ghosts + face});
    array.field.halo = star_halo(grid, ghosts, SELVAGE_EDGE);
    array.field.grid_axes[0] = 1;
    array.field.grid_axes[1] = 2;
    array.field.staggered[1] = static_cast<int>(face);
    const auto value = [](const Ints& at) { return static_cast<double>(flat({64, 64, 64}, at)); };
    const Index last_face = own.hi[1] == cells[1] && mine[1] > 0 ? face : 0;
    for (const Ints& at : indices_of({3, mine[0], mine[1] + last_face})) {
      array.memory[array.place_of({at[0], at[1] + ghosts, at[2] + ghosts})] =
          value({at[0], at[1] + own.lo[0], at[2] + own.lo[1]});
    }
    selvage_checkpoint checkpoint = with_field(array.field);
    ASSERT_SUCCESS(selvage_checkpoint_save(checkpoint, path.c_str()));

    const auto as_stored = [&](Ints axes) {
      if (array.field.column_major != 0) std::ranges::reverse(axes);
      return axes;
    };
    const Ints shape = as_stored({3, cells[0], cells[1] + face});
    const detail::AnyArray loaded(Grid(MPI_COMM_WORLD, shape), detail::cell_type_of<double>());
    Checkpoint reader(MPI_COMM_WORLD);
    reader.add("u", loaded);
    reader.load(path);
    std::vector<double> all(cell_count(shape));
    detail::gather(loaded, [&](std::size_t /*cells*/) { return all.data(); });
    EXPECT_EQ(all, Dense<double>::make(shape, [&](const Ints& at) { return value(as_stored(at)); }).cells);

    const std::vector<double> saved = array.memory;
    std::ranges::fill(array.memory, CArray::untouched);
    EXPECT_SUCCESS(selvage_checkpoint_load(checkpoint, path.c_str()));
    EXPECT_EQ(array.memory, saved);
    EXPECT_SUCCESS(selvage_checkpoint_destroy(&checkpoint));
  }
}

TEST_F(CCheckpoint, OneRankLoadsWhatAllSavedAndARefusedFileChangesNothing) {
  int mine = rank_in();
  selvage_checkpoint checkpoint =
      with_field(field_on(&mine, SELVAGE_INT32, nullptr, default_grid({size_of()})));
  EXPECT_SUCCESS(selvage_checkpoint_require_text(checkpoint, "model", "heat"));
  EXPECT_SUCCESS(selvage_checkpoint_set_text(checkpoint, "note", "it's"));
  EXPECT_SUCCESS(selvage_checkpoint_set_real(checkpoint, "time", 0.25));
  ASSERT_SUCCESS(selvage_checkpoint_save(checkpoint, path.c_str()));

  std::vector<int> all(size_of(), -1);
  selvage_checkpoint alone = with_field(
      field_on(all.data(), SELVAGE_INT32, nullptr, default_grid({size_of()}, MPI_COMM_SELF)), MPI_COMM_SELF);
  EXPECT_THAT(outcome(selvage_checkpoint_load(alone, path.c_str())),
              testing::ContainsRegex("^1: selvage_checkpoint_load: .*model is .* there but not set here"));
  EXPECT_THAT(all, testing::Each(-1));

  EXPECT_SUCCESS(selvage_checkpoint_require_text(alone, "model", "heat"));
  EXPECT_SUCCESS(selvage_checkpoint_load(alone, path.c_str()));
  for (int rank = 0; rank < size_of(); ++rank) EXPECT_EQ(all[rank], rank);
  const char* note = nullptr;
  double time = 0;
  std::int64_t step = 0;
  int found = -1;
  EXPECT_SUCCESS(selvage_checkpoint_get_text(alone, "note", &note) |
                 selvage_checkpoint_get_real(alone, "time", &time) |
                 selvage_checkpoint_contains(alone, "step", &found));
  EXPECT_STREQ(note, "it's");
  EXPECT_EQ(time, 0.25);
  EXPECT_EQ(found, 0);
  EXPECT_EQ(outcome(selvage_checkpoint_get_integer(alone, "time", &step)),
            "1: selvage_checkpoint_get_integer: the value \"time\" is not an integer");
}

TEST_F(CCheckpoint, AMistakeOnOneRankFailsTheSaveOnAll) {
  int mine = 0;
  const selvage_field field = field_on(&mine, SELVAGE_INT32, star_halo(default_grid({size_of()}), 0));
  selvage_checkpoint checkpoint = with_field(field);
  const bool is_last = rank_in() == size_of() - 1;
  EXPECT_EQ(outcome(selvage_checkpoint_save(checkpoint, is_last ? nullptr : path.c_str())),
            "1: selvage_checkpoint_save: `path` is a null pointer");
  if (size_of() == 1) GTEST_SKIP() << "the rest needs 2 ranks";
  EXPECT_EQ(selvage_checkpoint_add(checkpoint, "v", is_last ? nullptr : &field), is_last ? SELVAGE_ERROR : 0);
  EXPECT_THAT(outcome(selvage_checkpoint_save(checkpoint, path.c_str())), testing::HasSubstr("\"v\""));
  EXPECT_FALSE(std::filesystem::exists(path));
}

#else

TEST(CCheckpoint, SaysThatThereIsNoHdf5) {
  selvage_checkpoint checkpoint = nullptr;
  EXPECT_THAT(outcome(selvage_checkpoint_create(MPI_COMM_WORLD, &checkpoint)),
              testing::StartsWith("4: selvage_checkpoint_create: this Selvage was built without HDF5"));
  EXPECT_EQ(selvage_checkpoint_save(checkpoint, "state.h5"), SELVAGE_ERROR_NOT_BUILT);
}

#endif

}  // namespace
}  // namespace selvage::test
