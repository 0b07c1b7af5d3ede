// A block of steps is one body and a count.
#include <gtest/gtest.h>

#include "sketch.hpp"

namespace selvage::test {
namespace {

using detail::LoweredProgram;
using detail::Sweep;

const Sweep& block_of(const LoweredProgram& plan, Index steps) {
  return *main_sweep(*plan.graph.tables, plan.blocks.procedures.at(steps));
}

TEST(Sweep, BlocksOfAllSizesShareOneBodyAndAddNothingToTheGraph) {
  Sketch s(4);
  const NodeId u = s.input({256});
  s.carry(u, s.three_points(u));
  const LoweredProgram plan = s.plan({.steps_per_exchange = 5});
  EXPECT_EQ(plan.graph.size(), s.plan().graph.size());
  for (const Index steps : {2, 3, 4, 5}) {
    const Sweep& sweep = block_of(plan, steps);
    EXPECT_EQ(sweep.count, steps);
    EXPECT_EQ(sweep.body, block_of(plan, 5).body);
    EXPECT_EQ(sweep.body->kernels.size(), 1U);
    EXPECT_EQ(sweep.levels.front().around, (Box{{-steps}, {steps + 1}}));
  }
}

TEST(Sweep, StateThatIsOnlyPassedOnIsCopiedInTheLastStepAlone) {
  Sketch s(2);
  const NodeId before = s.input({256});
  const NodeId now = s.input({256});
  s.carry(now, s.add(s.three_points(now), before));
  s.carry(before, now);
  EXPECT_EQ(block_of(s.plan({.steps_per_exchange = 6}), 6).invocations.size(), 6U + 1);
}

TEST(Sweep, StateThatNoLaterStepDependsOnIsNotLoaded) {
  Sketch s(2);
  const NodeId u = s.input({256});
  const NodeId v = s.input({256});
  const NodeId source = s.input({256});
  s.carry(u, s.three_points(v));
  s.carry(v, s.add(source, s.record.fill(s.grid({256}), s.type, std::array{1.0}.data())));
  const LoweredProgram plan = s.plan({.steps_per_exchange = 2});
  for (const detail::Level& level : block_of(plan, 2).levels)
    EXPECT_NE(level.value->store, s.graph[v].store());
}

}  // namespace
}  // namespace selvage::test
