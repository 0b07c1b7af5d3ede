// Where each rule fires, and where it must not.
#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

using Formula = std::function<Real(Sketch<>&)>;

/// How often the rule fires in three steps of a 6x8 input, which is state if the result has its shape.
/// Expects it never to when it is disabled, and the same bits either way.
Index firings(const std::string& rule, const Formula& formula) {
  SCOPED_TRACE(rule);
  Sketch s(MPI_COMM_WORLD, {6, 8});
  const Real result = formula(s);
  const Array<double> target = result.shape() == s.x.shape() ? s.array : Array<double>(result.grid());
  s.output(target, result);
  const auto without = planned<double>(s, {target}, 3, {.disable = {rule}, .steps_per_exchange = 1});
  EXPECT_EQ(without.fired(rule), 0) << without.text;
  return planned<double>(s, {target}, 3).fired(rule);
}

#define EXPECT_FIRES(rule, ...) \
  EXPECT_GE(firings(rule, [&](Sketch<>& s) { return __VA_ARGS__; }), 1) << (rule)
#define EXPECT_IDLE(rule, ...) EXPECT_EQ(firings(rule, [&](Sketch<>& s) { return __VA_ARGS__; }), 0) << (rule)

Real sum_of(const Reals& terms) { return std::accumulate(terms.begin() + 1, terms.end(), terms.front()); }

TEST(Rules, MultiOpsShrinkOnlyIfAResultIsUnused) {
  EXPECT_FIRES("reduce_unused_multi_rotate", multi_rotate(s.x, 0, 1, 1)[0]);
  EXPECT_IDLE("reduce_unused_multi_rotate", sum_of(multi_rotate(s.x, 0, 1, 1)));
  EXPECT_FIRES("reduce_unused_multi_slice", multi_slice(s.x, {}, 0, 1, 1)[0]);
  EXPECT_IDLE("reduce_unused_multi_slice", sum_of(multi_slice(s.x, {}, 0, 1, 1)));
}

TEST(Rules, OnlyMultiOpsAreLowered) {
  EXPECT_FIRES("lower_multi_rotate", sum_of(multi_rotate(s.x, 0, 1, 1)));
  EXPECT_IDLE("lower_multi_rotate", sum_of(multi_slice(s.x, {}, 0, 1, 1)));
  EXPECT_FIRES("lower_multi_slice", sum_of(multi_slice(s.x, {}, 0, 1, 1)));
  EXPECT_IDLE("lower_multi_slice", slice(s.x, {{0, 4}}) + slice(s.x, {{1, 5}}));
}

TEST(Rules, ASingleOpReusesOnlyAnEqualResult) {
  EXPECT_FIRES("reuse_multi_rotate", sum_of(multi_rotate(s.x, 0, 1, 1)) * rotate(s.x, 0, -1));
  EXPECT_IDLE("reuse_multi_rotate", sum_of(multi_rotate(s.x, 0, 1, 1)) * rotate(s.x, 1, -1));
  EXPECT_FIRES("reuse_multi_slice", sum_of(multi_slice(s.x, {}, 0, 1, 1)) * slice(s.x, {{1, 5}}));
  EXPECT_IDLE("reuse_multi_slice", sum_of(multi_slice(s.x, {}, 0, 0, 1)) * slice(s.other(9), {{0, 5}}));
}

TEST(Rules, OnlyEqualValuesAreShared) {
  EXPECT_FIRES("share_values", rotate(s.x, 0, 1) * rotate(s.x, 0, 7));
  EXPECT_IDLE("share_values", rotate(s.x, 0, 1) * shift(s.x, 0, 1, Boundary::edge()));
  EXPECT_IDLE("share_values",
              shift(s.x, 0, 1, Boundary::constant(1)) * shift(s.x, 0, 1, Boundary::constant(2)));
}

TEST(Rules, AShiftGoesOnlyIfItMovesNothing) {
  EXPECT_FIRES("drop_zero_shift", rotate(s.x, 0, 6));
  EXPECT_FIRES("drop_zero_shift", shift(s.x, 0, 0, Boundary::edge()));
  EXPECT_IDLE("drop_zero_shift", shift(s.x, 0, 6, Boundary::edge()));
}

TEST(Rules, RotationsMergeOnlyAlongOneAxisAndWithoutWalls) {
  EXPECT_FIRES("merge_rotates", rotate(rotate(s.x, 0, 2), 0, -1));
  EXPECT_FIRES("merge_rotates", rotate(rotate(rotate(s.x, 0, 2), 1, 1), 0, -1));
  EXPECT_IDLE("merge_rotates", rotate(rotate(s.x, 0, 2), 1, -1));
  EXPECT_IDLE("merge_rotates", rotate(shift(s.x, 0, 1, Boundary::edge()), 0, -1));
}

TEST(Rules, SlicesMergeOnlyWithNothingBetweenThem) {
  EXPECT_FIRES("merge_slices", slice(slice(s.x, {{}, {1, 8, 2}}), {{1, 5}, {1, 4, 2}}));
  EXPECT_IDLE("merge_slices", slice(sqrt(slice(s.x, {{1, 6}})), {{1, 4}}));
}

TEST(Rules, ASliceGoesOnlyIfItIsWhole) {
  EXPECT_FIRES("drop_whole_slice", slice(s.x, {{0, 6}, {}}));
  EXPECT_IDLE("drop_whole_slice", slice(s.x, {{0, 6, 2}}));
}

TEST(Rules, ASliceSkipsAShiftOnlyWithinOnePiece) {
  EXPECT_FIRES("slice_of_rotate", slice(rotate(s.x, 0, 2), {{0, 4}}));
  EXPECT_FIRES("slice_of_rotate", slice(rotate(s.x, 0, 2), {{4, 6}}));
  EXPECT_FIRES("slice_of_rotate", slice(shift(s.x, 0, 2, Boundary::edge()), {{0, 4}}));
  EXPECT_IDLE("slice_of_rotate", slice(rotate(s.x, 0, 2), {{3, 5}}));
  EXPECT_IDLE("slice_of_rotate", slice(shift(s.x, 0, 2, Boundary::edge()), {{4, 6}}));
}

TEST(Rules, AnUpdateGoesOnlyIfItWritesAllCellsOrNone) {
  EXPECT_FIRES("drop_whole_update", update_slice(s.x, s.other(9), {}));
  EXPECT_FIRES("drop_whole_update", update_slice(s.x, slice(s.other(9), {{2, 2}}), {{3, 3}}));
  EXPECT_IDLE("drop_whole_update", update_slice(s.x, slice(s.other(9), {{0, 5}}), {{1, 6}}));
}

TEST(Rules, OnlyFillsMoveAsFills) {
  EXPECT_FIRES("slice_of_fill", slice(s.full(s.grid, 2.0), {{1, 4}}));
  EXPECT_IDLE("slice_of_fill", slice(s.x + s.full(s.grid, 2.0), {{1, 4}}));
  EXPECT_FIRES("move_fill", s.x + rotate(s.full(s.grid, 2.0), 0, 1));
  EXPECT_FIRES("move_fill", reshape(s.full(s.grid, 2.0), {48}));
  EXPECT_IDLE("move_fill", rotate(s.x + s.full(s.grid, 2.0), 0, 1));
}

TEST(Rules, OnlyConstantsMoveAsConstants) {
  EXPECT_FIRES("move_constant",
               s.x + shift(s.constant(s.grid, span_of(0, 48)), 1, 3, Boundary::reflect().negated()));
  EXPECT_FIRES("move_constant", transpose(s.constant(s.grid, span_of(0, 48))));
  EXPECT_IDLE("move_constant", s.x + rotate(s.other(9), 0, 1));
}

TEST(Rules, AnEmptyValueStaysEmptyUnlessAWallShows) {
  const auto overwritten = [](const Real& blank, const Real& cells, Index rows) {
    const Real half = slice(cells, {{0, rows - 1}});
    return update_slice(update_slice(blank, half, {{0, rows - 1}}), half, {{1, rows}});
  };
  EXPECT_FIRES("slice_of_empty", overwritten(slice(s.empty<double>(s.grid), {{1, 5}}), s.x, 4));
  EXPECT_IDLE("slice_of_empty", slice(overwritten(s.empty<double>(s.grid), s.x, 6), {{1, 5}}));
  EXPECT_FIRES("move_empty", overwritten(rotate(s.empty<double>(s.grid), 0, 1), s.x, 6));
  EXPECT_IDLE("move_empty", slice(shift(s.empty<double>(s.grid), 0, 2, Boundary::constant(3)), {{4, 6}}));
}

TEST(Rules, AnOperatorGoesFirstOnlyIfItsOperandsAreShiftedAlike) {
  const char* const rule = "shift_after_elementwise";
  const Boundary wall = Boundary::constant(3);
  const Boundary mirror = Boundary::symmetric().negated();
  EXPECT_FIRES(rule, rotate(s.x, 0, 1) * rotate(s.x + 1.0, 0, 1));
  EXPECT_FIRES(rule, shift(s.x, 0, 1, Boundary::edge()) * shift(s.x + 1.0, 0, 1, Boundary::edge()));
  EXPECT_IDLE(rule, rotate(s.x, 0, 1) * rotate(s.x + 1.0, 0, 2));
  EXPECT_IDLE(rule, rotate(s.x, 0, 1) * rotate(s.x + 1.0, 1, 1));
  EXPECT_IDLE(rule, shift(s.x, 0, 1, wall) * shift(s.x + 1.0, 0, 1, wall));
  EXPECT_IDLE(rule, shift(s.x, 0, 1, mirror) * shift(s.x + 1.0, 0, 1, mirror));
}

TEST(Rules, TransposesMergeOnlyWithNothingBetweenThem) {
  EXPECT_FIRES("merge_transposes", transpose(transpose(s.x)));
  EXPECT_FIRES("merge_transposes", transpose(transpose(reshape(s.x, {2, 4, 6}), {1, 2, 0}), {0, 2, 1}));
  EXPECT_IDLE("merge_transposes", transpose(reshape(transpose(s.x), {4, 12})));
}

TEST(Rules, ATransposeIsAReshapeOnlyIfItMovesUnitAxesAlone) {
  EXPECT_FIRES("transpose_as_reshape", transpose(expand_dims(s.x, 0), {1, 0, 2}));
  EXPECT_IDLE("transpose_as_reshape", transpose(expand_dims(s.x, 0), {2, 0, 1}));
}

TEST(Rules, StateStaysTransposedOnlyIfThatSavesATranspose) {
  EXPECT_FIRES("carry_transposes", transpose(rotate(transpose(s.x), 0, 1) + 1.0));
  EXPECT_IDLE("carry_transposes", transpose(reshape(s.x, {8, 6})));
}

TEST(Rules, ReshapesCancelOnlyIfTheShapeComesBack) {
  EXPECT_FIRES("squeeze_expand_dims", squeeze(expand_dims(s.x, 1), 1));
  EXPECT_IDLE("squeeze_expand_dims", squeeze(expand_dims(slice(s.x, {{0, 1}}), 2), 0));
  EXPECT_FIRES("cancel_reshapes", reshape(reshape(s.x, {48}), {6, 8}));
  EXPECT_IDLE("cancel_reshapes", reshape(reshape(s.x, {48}), {8, 6}));
  EXPECT_FIRES("merge_reshapes", reshape(reshape(s.x, {48}), {8, 6}));
  EXPECT_IDLE("merge_reshapes", reshape(rotate(reshape(s.x, {48}), 0, 1), {8, 6}));
}

TEST(Rules, AChainIsAReductionOnlyIfItCoversItsAxis) {
  const auto largest = [](const Reals& terms) {
    return std::accumulate(terms.begin() + 1, terms.end(), terms.front(),
                           [](const Real& a, const Real& b) { return maximum(a, b); });
  };
  EXPECT_FIRES("reduce_rotations", largest(multi_rotate(s.x, 0, 2, 3)));
  EXPECT_IDLE("reduce_rotations", largest(multi_rotate(s.x, 1, 2, 3)));
  EXPECT_FIRES("reduce_cells", largest(multi_slice(s.x, {}, 0, 0, 5)));
  EXPECT_IDLE("reduce_cells", largest(multi_slice(s.x, {{0, 5}}, 0, 0, 4)));
}

TEST(Rules, OnlyWhatNoStepChangesIsHoisted) {
  const auto moved = [](const Real& x, const Real& source) {
    return update_slice(x, slice(x, {{0, 5}}) + slice(source, {{1, 6}}), {{0, 5}});
  };
  EXPECT_FIRES("hoist_rotate", s.x + rotate(s.other(9), 0, 1));
  EXPECT_IDLE("hoist_rotate", s.other(9) + rotate(s.x, 0, 1));
  EXPECT_FIRES("hoist_slice", moved(s.x, s.other(9)));
  EXPECT_IDLE("hoist_slice", moved(s.x, s.x));
  EXPECT_FIRES("hoist_invariant", s.x + sqrt(s.other(9) * s.parameter(2.0)));
  EXPECT_IDLE("hoist_invariant", s.x + sqrt(s.other(9) * cast<double>(s.step())));
}

#undef EXPECT_FIRES
#undef EXPECT_IDLE

TEST(Rules, ASetDisablesItsMembers) {
  const std::pair<std::string, std::vector<std::string>> sets[] = {
      {"multi_rotate_opt", {"recognize_multi_rotate", "reduce_unused_multi_rotate", "reuse_multi_rotate"}},
      {"multi_slice_opt", {"recognize_multi_slice", "reduce_unused_multi_slice", "reuse_multi_slice"}},
      {"multi_rotate_licm", {"hoist_rotate"}},
      {"multi_slice_licm", {"hoist_slice"}}};
  Sketch s(MPI_COMM_WORLD, {16});
  const Real c = s.other(100);
  const Reals rotations = multi_rotate(s.x, 0, 2, 2);
  const Reals windows = multi_slice(s.x, {}, 0, 2, 2);
  const Real wide = rotations[1] + rotations[3] * rotate(s.x, 0, 1) + rotate(c, 0, 1);
  const Real narrow = windows[2] + windows[3] * slice(s.x, {{2, 14}}) + slice(c, {{0, 12}});
  s.output(s.array, update_slice(wide, narrow, {{2, 14}}));
  const auto with_all = planned<double>(s, {s.array});
  for (const auto& [set, members] : sets) {
    const auto without = planned<double>(s, {s.array}, 1, {.disable = {set}, .steps_per_exchange = 1});
    EXPECT_GE(with_all.fired(members.back()), 1) << members.back() << "\n" << with_all.text;
    for (const std::string& rule : members) EXPECT_EQ(without.fired(rule), 0) << rule << "\n" << without.text;
  }
}

TEST(Rules, NoneFiresInAnUnoptimisedPlan) {
  Sketch s(MPI_COMM_WORLD, {16});
  const Real next = rotate(rotate(s.x, 0, 1), 0, 1) + multi_rotate(s.other(9), 0, 1, 1)[0];
  const auto run = s.looping(next, 4, {.optimize = false});
  for (const std::string& rule : known_rules()) EXPECT_EQ(run.fired(rule), 0) << rule;
}

TEST(Rules, WithoutHoistingAnInvariantTravelsInEveryStep) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const CompileOptions options = {.disable = {"multi_rotate_licm"}, .steps_per_exchange = 1};
    EXPECT_EQ(s.looping(s.x + rotate(s.other(0), 0, 1), 10, options).sent, costing(10, 40, 40));
  });
}

}  // namespace
}  // namespace selvage::test
