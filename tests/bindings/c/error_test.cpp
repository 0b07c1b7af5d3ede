#include <bit>

#include "bindings/c/c_arrays.hpp"

namespace selvage::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// A line of four cells a rank, with one ghost on each side.
class CErrors : public testing::Test {
 protected:
  /// Gives a copy of `arguments`, which the last rank alone has spoiled.
  template <class Arguments, class Spoil>
  static Arguments spoiled(Arguments arguments, const Spoil& spoil) {
    if (rank_in() == size_of() - 1) spoil(arguments);
    return arguments;
  }

  static auto says(const std::string& call, const char* words) {
    return AllOf(StartsWith("1: " + call + ": "), HasSubstr(words));
  }

  selvage_grid grid = default_grid({4 * size_of()});
  selvage_halo halo = star_halo(grid, 1);
  double cells[6] = {-1, 1, 2, 3, 4, -1};
  double others[4] = {};
  selvage_field field = field_on(cells, SELVAGE_FLOAT64, halo);
  selvage_field result = field_on(others, SELVAGE_FLOAT64, nullptr, grid);
};

template <class Arguments>
using Spoilers = std::vector<std::pair<const char*, void (*)(Arguments&)>>;

TEST_F(CErrors, AShiftWhoseConstantDiffersOnOneRankFailsOnAll) {
  const selvage_boundary wall =
      spoiled(c_boundary({Pad::constant, false, 3}), [](auto& odd) { odd.value = 4; });
  const std::string got = outcome(selvage_shift(&field, 0, 1, &wall, &result));
  if (size_of() == 1) {
    EXPECT_EQ(others[3], 4) << got;
    return;
  }
  EXPECT_THAT(got, AllOf(says("selvage_shift", "with the constant 3"), HasSubstr("with the constant 4")));
  EXPECT_THAT(others, testing::Each(0));
}

TEST_F(CErrors, ABadFieldOnOneRankFailsOnAllAndWritesNothing) {
  static const selvage_boundaries lopsided = {{}, {{SELVAGE_EDGE, 0, 0, nullptr, 0}}, {}};
  static const selvage_boundaries kindless = {{0, 0, 5, nullptr, 0}, {}, {}};
  const Spoilers<selvage_field> spoilers = {
      {"field 1 is a null pointer", [](auto& f) { f.data = nullptr; }},
      {"field 1 has the type 99", [](auto& f) { f.type = 99; }},
      {"field 1 has the type 0", [](auto& f) { f.type = 0; }},
      {"field 1 has no halo or grid", [](auto& f) { f.halo = nullptr; }},
      {"field 1 has 9 axes; the limit is 8", [](auto& f) { f.axes = 9; }},
      {"so it must be 6", [](auto& f) { f.axes = 1, f.extents[0] = 5; }},
      {"needs `axes` too", [](auto& f) { f.extents[0] = 6; }},
      {"there is no axis 3", [](auto& f) { f.staggered[3] = 1; }},
      {"only the high side is periodic", [](auto& f) { f.boundaries = &lopsided; }},
      {"a boundary has the kind 0", [](auto& f) { f.boundaries = &kindless; }},
      {"`reserved` that is not 0", [](auto& f) { f.reserved[7] = 1; }}};
  for (const auto& [words, spoil] : spoilers) {
    const selvage_field fields[] = {field, spoiled(field, spoil)};
    selvage_pending pending = std::bit_cast<selvage_pending>(std::uintptr_t{1});
    EXPECT_THAT(outcome(selvage_start(fields, 2, &pending)), says("selvage_start", words));
    EXPECT_EQ(pending, nullptr);
    EXPECT_THAT(cells, testing::ElementsAre(-1, 1, 2, 3, 4, -1));
  }
  EXPECT_THAT(outcome(selvage_exchange(&result, 1)), says("selvage_exchange", "has a grid but no halo"));
  EXPECT_THAT(outcome(selvage_start(&field, 1, nullptr)),
              says("selvage_start", "`pending` is a null pointer"));
  EXPECT_THAT(
      outcome(selvage_accumulate(&field, 1, spoiled<int>(SELVAGE_SUM, [](int& combine) { combine = 7; }))),
      says("selvage_accumulate", "`combine` is 7"));
  EXPECT_SUCCESS(selvage_exchange(&field, 1));
  EXPECT_THAT(cells, testing::ElementsAre(4, 1, 2, 3, 4, 1));
}

TEST_F(CErrors, BadHaloOptionsOnOneRankFailOnAll) {
  selvage_halo_options good = {};
  good.stencil = SELVAGE_BOX;
  good.radius.all = 2;
  const Spoilers<selvage_halo_options> spoilers = {
      {"the stencil is 0", [](auto& o) { o.stencil = 0; }},
      {"radius is -1 on axis 0", [](auto& o) { o.radius.all = -1; }},
      {"both `all` and single sides", [](auto& o) { o.radius.below[0] = 1; }},
      {"`ghosts` has a width for axis 1, but the grid has 1 axis", [](auto& o) { o.ghosts.above[1] = 1; }},
      {"the ghosts are 1, but the stencil reaches 2", [](auto& o) { o.ghosts.all = 1; }},
      {"`offsets` is a null pointer",
       [](auto& o) { o.stencil = SELVAGE_OFFSETS, o.radius.all = 0, o.offset_count = 1; }},
      {"negated edge", [](auto& o) { o.boundaries.all = {SELVAGE_EDGE, 1, 0, nullptr, 0}; }},
      {"a boundary for axis 2", [](auto& o) { o.boundaries.low[2].kind = SELVAGE_EDGE; }}};
  for (const auto& [words, spoil] : spoilers) {
    const selvage_halo_options options = spoiled(good, spoil);
    selvage_halo made = halo;
    EXPECT_THAT(outcome(selvage_halo_create(grid, &options, &made)), says("selvage_halo_create", words));
    EXPECT_EQ(made, nullptr);
  }
}

TEST_F(CErrors, BadGridsFailOnAll) {
  const std::int64_t shape[7] = {4, 4, 4, 4, 4, 4, 4};
  selvage_grid made = nullptr;
  const auto create = [&](MPI_Comm comm, int axes, const std::int64_t* extents) {
    return outcome(selvage_grid_create(comm, axes, extents, nullptr, &made));
  };
  EXPECT_THAT(create(MPI_COMM_NULL, 1, shape), says("selvage_grid_create", "MPI_COMM_NULL"));
  EXPECT_THAT(create(MPI_COMM_WORLD, spoiled(1, [](int& axes) { axes = 7; }), shape),
              says("selvage_grid_create", "7 axes were given"));
  EXPECT_THAT(create(MPI_COMM_WORLD, 1, spoiled(&shape[0], [](auto& pointer) { pointer = nullptr; })),
              says("selvage_grid_create", "`shape` is a null pointer"));
  const selvage_box late = {1, {rank_in() + 1}, {rank_in() + 2}};
  EXPECT_THAT(outcome(selvage_grid_adopt(MPI_COMM_WORLD, &late, &made)),
              says("selvage_grid_adopt", "start at 1 on axis 0; indices count from 0"));
}

TEST_F(CErrors, ABadMovementOnOneRankFailsOnAll) {
  const auto rotate = [&](const selvage_field& into, int axis = 0) {
    return outcome(selvage_rotate(&field, axis, 1, &into));
  };
  EXPECT_THAT(rotate(result, spoiled(0, [](int& axis) { axis = 1; })), says("selvage_rotate", "no axis 1"));
  EXPECT_THAT(rotate(spoiled(result, [](auto& f) { f.type = SELVAGE_INT64; })),
              says("selvage_rotate", "the source holds float64, but result 0 holds int64"));
  EXPECT_THAT(rotate(spoiled(result, [](auto& f) { f.type = 0; })), says("selvage_rotate", "has the type 0"));
  EXPECT_THAT(rotate(spoiled(result, [&](auto& f) { f.data = cells + 1; })),
              says("selvage_rotate", "result 0 overlaps the source"));
  EXPECT_THAT(rotate(field_on(others, SELVAGE_FLOAT64, nullptr, default_grid({size_of()}))),
              says("selvage_rotate", "but the array given for it is"));
  EXPECT_THAT(outcome(selvage_multi_rotate(&field, 0, 1, 1, &result, 1)),
              says("selvage_multi_rotate", "3 results, but 1 arrays"));
  EXPECT_THAT(outcome(selvage_shift(&field, 0, 1, nullptr, &result)),
              says("selvage_shift", "`boundary` is a null"));
  const selvage_range backwards = {3, 2, 1};
  EXPECT_THAT(outcome(selvage_slice(&field, &backwards, &result)),
              says("selvage_slice", "axis 0 has range 3:2"));
  if (size_of() > 1) {
    EXPECT_THAT(outcome(selvage_rotate(&field, 0, rank_in(), &result)), says("selvage_rotate", "amount 1"));
  }
  EXPECT_THAT(others, testing::Each(0));
  EXPECT_EQ(rotate(result), "success");
  EXPECT_THAT(others, testing::ElementsAre(2, 3, 4, 1));
}

TEST_F(CErrors, AMistakeInARepeatedCallReachesEveryRank) {
  if (size_of() != 3) GTEST_SKIP() << "runs on 3 ranks only, since each case takes a second";
  const auto fails_everywhere = [&](const auto& call) {
    on_ranks(3, [&](MPI_Comm comm) {
      field.halo = star_halo(result.grid = default_grid({12}, comm), 1);
      EXPECT_SUCCESS(call(field));
      const selvage_field bad = spoiled(field, [](auto& f) { f.type = 99; });
      selvage_status status = SELVAGE_SUCCESS;
      for (int i = 0; i < 3 && status == SELVAGE_SUCCESS; ++i) status = call(bad);
      EXPECT_THAT(outcome(status), AllOf(StartsWith("1: "), HasSubstr("has the type 99")));
    });
  };
  fails_everywhere([](const selvage_field& given) { return selvage_exchange(&given, 1); });
  fails_everywhere([&](const selvage_field& given) { return selvage_rotate(&given, 0, 1, &result); });
}

TEST_F(CErrors, ANullOrDestroyedHandleHasAStatusOfItsOwn) {
  selvage_box box = {};
  EXPECT_EQ(outcome(selvage_grid_owned(nullptr, &box)),
            "2: selvage_grid_owned: the grid has not been created, or was destroyed");
  EXPECT_EQ(outcome(selvage_grid_owned(grid, nullptr)), "1: selvage_grid_owned: `owned` is a null pointer");
  EXPECT_THAT(outcome(selvage_exchange(nullptr, 1)),
              StartsWith("2: selvage_exchange: the fields are a null"));
  EXPECT_THAT(outcome(selvage_rotate(nullptr, 0, 1, nullptr)), StartsWith("2: selvage_rotate: "));
  EXPECT_SUCCESS(selvage_exchange(nullptr, 0));

  selvage_pending pending = nullptr;
  ASSERT_SUCCESS(selvage_start(&field, 1, &pending));
  selvage_pending copy = pending;
  EXPECT_SUCCESS(selvage_grid_destroy(&grid));
  EXPECT_SUCCESS(selvage_halo_destroy(&halo));
  EXPECT_SUCCESS(selvage_halo_destroy(&halo));
  EXPECT_SUCCESS(selvage_finish(&pending));
  EXPECT_SUCCESS(selvage_finish(&pending));
  EXPECT_THAT(cells, testing::ElementsAre(4, 1, 2, 3, 4, 1));
  EXPECT_THAT(outcome(selvage_finish(&copy)),
              StartsWith("2: selvage_finish: the pending exchange was destroyed"));
  EXPECT_THAT(outcome(selvage_exchange(&field, 1)), StartsWith("2: selvage_exchange: the halo or grid"));
}

TEST_F(CErrors, AGridOnAFreedCommunicatorIsRefused) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  field.halo = star_halo(default_grid({4 * size_of()}, comm), 1);
  MPI_Comm_free(&comm);
  EXPECT_THAT(outcome(selvage_exchange(&field, 1)), says("selvage_exchange", "freed"));
  EXPECT_SUCCESS(selvage_halo_destroy(&field.halo));
}

}  // namespace
}  // namespace selvage::test
