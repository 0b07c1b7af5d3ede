#include <gmock/gmock.h>

#include <algorithm>

#include "compiler/lower/explanation.hpp"
#include "kernels/sweep/tiling.hpp"
#include "sketch.hpp"

namespace selvage::test {

namespace {

using detail::LoweredProgram;
using detail::Rule;
using testing::HasSubstr;

Index temporaries_of(const LoweredProgram& plan) {
  return std::ranges::count(plan.graph.stores, detail::Store::Role::temporary, &detail::Store::role);
}

detail::PredictedTraffic sent_by(const LoweredProgram& plan, int rank, Index steps = 1) {
  return detail::TrafficPredictor(plan, rank).of(steps);
}

CompileOptions without(const char* rule) { return {.disable = {rule}, .steps_per_exchange = 1}; }

TEST(Lowering, UnusedResultsInTheMiddleAreNeverStored) {
  Sketch s(4);
  const std::vector<NodeId> results = s.record.multi_rotate(s.input({16}), 0, 2, 2);
  s.output(results.front());
  s.output(results.back());
  EXPECT_EQ(temporaries_of(s.plan()), 0);
  EXPECT_EQ(temporaries_of(s.plan(without("reduce_unused_multi_rotate"))), 3);
}

TEST(Lowering, AProgramThatUsesNoResultOrCopiesAnEmptyValueDoesNothing) {
  Sketch s(4);
  static_cast<void>(s.record.multi_rotate(s.input({16}), 0, 2, 2));
  s.output(s.record.squeeze(s.record.slice(s.record.fill(s.grid({4096, 1}), s.type, nullptr), {{}, {}}), 1));
  EXPECT_TRUE(s.plan().single.value().empty());
}

/// A step whose rate comes from its largest speed. `speed_of` is the operator that makes the speed.
LoweredProgram step_from_largest_speed(Operator speed_of, bool is_awaited,
                                       const CompileOptions& options = {}) {
  Sketch s(1);
  const NodeId u = s.input({64, 64});
  const NodeId speed = s.record.apply(speed_of, {u});
  const NodeId largest = s.record.reduce(Operator::maximum, speed, {});
  const NodeId flux = s.three_points(speed);
  s.carry(u, is_awaited ? s.record.apply(Operator::divide, {flux, largest}) : flux);
  s.output(largest);
  return lower_program(s.graph, detail::Rules(options));
}

Index stored_fields_of(const LoweredProgram& plan) {
  return std::ranges::count_if(plan.graph.stores, [&](const detail::Store& store) {
    return store.role == detail::Store::Role::temporary && store.partial_bytes == 0 &&
           (*plan.graph.tables)[store.grid].axes() > 0;
  });
}

TEST(Lowering, AReductionThatAFieldWaitsForStoresNoneOfItsCheapOperands) {
  EXPECT_EQ(stored_fields_of(step_from_largest_speed(Operator::sqrt, true)), 0);
  EXPECT_GT(stored_fields_of(step_from_largest_speed(Operator::sqrt, true, without("recompute_reduced"))), 0);
  EXPECT_EQ(step_from_largest_speed(Operator::exp, true).rules.count(Rule::recompute_reduced), 0);
  EXPECT_EQ(step_from_largest_speed(Operator::sqrt, false).rules.count(Rule::recompute_reduced), 0);
}

TEST(Lowering, AStencilOnStateIsOneKernelThatStoresNothingElse) {
  Sketch s(4);
  const NodeId u = s.input({64, 64});
  s.carry(u, s.three_points(u));
  const LoweredProgram plan = s.plan();
  ASSERT_EQ(plan.blocks.procedures.at(1).size(), 1U);
  EXPECT_EQ(main_sweep(*plan.graph.tables, plan.blocks.procedures.at(1))->body->kernels.size(), 1U);
  EXPECT_EQ(temporaries_of(plan), 0);
  EXPECT_EQ(plan.rules.count(Rule::fuse_shifts), 2);
  EXPECT_EQ(plan.rules.count(Rule::fuse_operators), 1);
  EXPECT_EQ(temporaries_of(s.plan(without("fuse_shifts"))), 2);
  EXPECT_EQ(temporaries_of(s.plan(without("fuse_operators"))), 1);
}

TEST(Lowering, ReadingsOfOneValueAreRecognizedButThoseOfTwoAreOnlyMerged) {
  Sketch one(4);
  one.output(one.three_points(one.input({16})));
  EXPECT_EQ(one.plan().rules.count(Rule::recognize_multi_rotate), 1);
  EXPECT_EQ(one.plan().rules.count(Rule::merge_exchanges), 0);
  EXPECT_EQ(sent_by(one.plan(without("recognize_multi_rotate")), 0).exchanges, 2);

  Sketch two(4);
  for (int i = 0; i < 2; ++i) two.output(two.rotate(two.input({16}), 0, 1));
  EXPECT_EQ(two.plan().rules.count(Rule::recognize_multi_rotate), 0);
  EXPECT_EQ(two.plan().rules.count(Rule::merge_exchanges), 1);
  EXPECT_EQ(sent_by(two.plan(without("merge_exchanges")), 0).exchanges, 2);
}

TEST(Lowering, SlicesOfOneValueAreRecognizedByARuleOfTheirOwn) {
  Sketch s(4);
  const NodeId x = s.input({16});
  s.output(
      s.add(s.add(s.record.slice(x, {{1, 15}}), s.record.slice(x, {{0, 14}})), s.record.slice(x, {{2, 16}})));
  EXPECT_EQ(s.plan().rules.count(Rule::recognize_multi_slice), 1);
  EXPECT_EQ(sent_by(s.plan(without("multi_rotate_opt")), 1).exchanges, 1);
  EXPECT_EQ(sent_by(s.plan(without("multi_slice_opt")), 1).exchanges, 2);
}

TEST(Lowering, AStencilOfAStencilTakesOneExchangeUnlessItsBoundariesDiffer) {
  Sketch s(4);
  s.output(s.three_points(s.three_points(s.input({64}))));
  EXPECT_EQ(s.plan().rules.count(Rule::fuse_stencils), 1);
  EXPECT_EQ(sent_by(s.plan(), 1).exchanges, 1);
  EXPECT_EQ(sent_by(s.plan(without("fuse_stencils")), 1).exchanges, 2);

  Sketch mixed(4);
  const NodeId x = mixed.input({64});
  mixed.output(mixed.three_points(mixed.add(x, mixed.record.shift(x, 0, 1, Boundary::edge()))));
  EXPECT_EQ(mixed.plan().rules.count(Rule::fuse_stencils), 0);
}

TEST(Lowering, AValueIsComputedWhereverThatSendsLeast) {
  constexpr Index crossing_bytes = Index{128} * 128 * 8;
  for (const bool pulled : {true, false}) {
    Sketch s(2);
    const auto rows = [&] { return s.input({256, 256}, {.ranks = {2, 1}}); };
    const auto columns = [&] { return s.input({256, 256}, {.ranks = {1, 2}}); };
    const NodeId first = rows();
    const NodeId second = columns();
    s.output(s.add(first, s.add(second, pulled ? rows() : columns())));
    EXPECT_EQ(s.plan().rules.count(Rule::place_values), pulled ? 1 : 0);
    EXPECT_EQ(sent_by(s.plan(), 0).bytes, crossing_bytes);
    EXPECT_EQ(sent_by(s.plan(without("place_values")), 0).bytes, (pulled ? 2 : 1) * crossing_bytes);
  }
}

TEST(Lowering, OneProcessPlansForAMillionRanks) {
  Sketch s(1'000'000);
  const NodeId u = s.input({64'000, 64'000}, {.ranks = {1000, 1000}});
  s.carry(u, s.add(s.three_points(u), s.rotate(u, 1, 20'032)));
  const detail::PredictedTraffic sent = sent_by(s.plan(), 123'456, 10);
  EXPECT_EQ(sent.exchanges, 10);
  EXPECT_EQ(sent.messages, 10 * 3);
  EXPECT_EQ(sent.bytes, 10 * (2 * 64 + 64 * 64) * 8);
}

TEST(Blocking, ASlowerLinkOrAnArrayLargerThanTheCacheGetsMoreSteps) {
  const auto steps = [](Index n, double latency) {
    Sketch s(2);
    const NodeId u = s.input({2 * n, n}, {.ranks = {2, 1}});
    s.carry(u, s.three_points(u));
    return s.plan({}, {.latency = latency}).blocks.steps();
  };
  EXPECT_GT(steps(128, 1e-3), steps(128, 1e-6));
  EXPECT_GT(steps(4096, 1e-6), steps(128, 1e-6));
}

TEST(Blocking, MillionsOfShortRowsAreBlockedOnlyOnceUnrolled) {
  Sketch s(1);
  const NodeId u = s.input({10'000'000, 3});
  s.carry(u, s.three_points(u));
  EXPECT_EQ(s.plan({.disable = {"unroll_axes"}}).blocks.steps(), 1);
  EXPECT_GT(s.plan({}).blocks.steps(), 1);
}

TEST(Blocking, TilesFitTheCache) {
  for (const Index cache : {Index{1} << 18, Index{1} << 21}) {
    Sketch s(1);
    const NodeId u = s.input({100, 1'000'000});
    s.carry(u, s.three_points(u));
    const LoweredProgram plan = s.plan({.steps_per_exchange = 4}, {.cache_bytes = cache});
    const detail::Tiling tiling = tiling_for(*main_sweep(*plan.graph.tables, plan.blocks.procedures.at(4)),
                                             {100, 1'000'000}, {.cache_bytes = cache});
    // The load and the three steps before the last each keep three rows.
    const Index rows_bytes = Index{4} * 3 * 8 * 1'000'000 / tiling.counts[1];
    EXPECT_LE(rows_bytes, cache);
    EXPECT_GE(rows_bytes, cache / 4);
  }
}

TEST(Blocking, AFarRotationIsNotBlockedAndTheExplanationSaysSo) {
  Sketch s(4);
  const NodeId u = s.input({4096});
  s.carry(u, s.add(u, s.rotate(u, 0, 1000)));
  const LoweredProgram plan = s.plan({.steps_per_exchange = 4});
  EXPECT_EQ(plan.blocks.steps(), 1);
  EXPECT_THAT(explanation(s.graph, plan, *detail::make_interpreter({}), "", 0), HasSubstr("far away"));
}

}  // namespace

}  // namespace selvage::test
