#include "compiler/rewrite/simplify.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/arithmetic.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/rewrite/loop.hpp"
#include "sketch.hpp"

namespace selvage::test {

namespace {

Index transposes_in_loop(const detail::Graph& graph) {
  const detail::PerNode<bool> alive = graph.reached_from(graph.roots(detail::When::each_step));
  Index count = 0;
  for (const NodeId id : graph.nodes.ids())
    count += alive[id] && graph[id].is<detail::op::Transpose>() ? 1 : 0;
  return count;
}

/// How many rules fire on a graph that has been planned.
Index rules_left_in(const detail::Graph& planned) {
  detail::Rules rules({});
  static_cast<void>(carry_transposes(simplify(planned, rules), rules));
  return rules.total();
}

TEST(Simplify, ALargeBroadcastOfAConstantIsAFillOnlyIfThatHasOneCell) {
  const std::array cells = {1.5, 2.5};
  for (const Index count : {1, 2}) {
    Sketch s(2);
    const NodeId weights = s.record.constant(s.grid({count, 1}), s.type, cells.data(), count);
    s.output(s.record.broadcast(weights, s.grid({2, 10000})));
    detail::Rules rules({});
    const detail::Graph graph = simplify(s.graph, rules);
    EXPECT_EQ(graph[graph.outputs.front().value].is<detail::op::Fill>(), count == 1);
  }
}

TEST(Simplify, StateThatIsReshapedAndTransposedKeepsAtMostOneTranspose) {
  Sketch s(2);
  const NodeId u = s.input({2, 3});
  s.carry(u, s.record.transpose(s.record.reshape(u, {3, 2}), {1, 0}));
  s.output(s.record.transpose(u, {1, 0}));
  const detail::Graph planned = s.plan().graph;
  EXPECT_LE(transposes_in_loop(planned), 1);
  EXPECT_EQ(rules_left_in(planned), 0);
}

TEST(Simplify, TransposesAroundAStencilOfUnequalSidesLeaveTheLoop) {
  Sketch s(4);
  const NodeId u = s.input({4, 6, 10});
  s.carry(u, s.record.transpose(s.three_points(s.record.transpose(u, {2, 0, 1})), {1, 2, 0}));
  const detail::Graph planned = s.plan().graph;
  EXPECT_EQ(transposes_in_loop(planned), 0);
  EXPECT_EQ(rules_left_in(planned), 0);
}

TEST(Simplify, PlanningTheResultAgainChangesNothing) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](Index n) { return static_cast<Index>(random() % n); };
    Sketch s(1);
    s.type = detail::cell_type_of<int>();
    const Shape shapes[] = {{2, 3, 4}, {1, 6, 4}, {2, 2, 2}, {4, 1, 6}};
    const Shape shape = shapes[below(4)];
    const std::vector<NodeId> states = {s.input(shape), s.input(shape)};
    std::vector<NodeId> values = states;
    const auto recent = [&] {
      return values[values.size() - 1 - below(std::min<Index>(std::ssize(values), 3))];
    };
    for (int i = 0; i < 10; ++i) {
      const NodeId x = recent();
      const NodeId y = recent();
      Point order = {0, 1, 2};
      std::shuffle(order.begin(), order.end(), random);
      switch (below(5)) {
        case 0: values.push_back(s.rotate(x, below(3), below(5) - 2)); break;
        case 1: values.push_back(s.record.reshape(x, shape)); break;
        case 2: values.push_back(s.graph.shape(x) == s.graph.shape(y) ? s.add(x, y) : x); break;
        default: values.push_back(s.record.transpose(x, order));
      }
    }
    for (const NodeId state : states) {
      const NodeId next = recent();
      s.carry(state, s.graph.shape(next) == shape ? next : s.record.reshape(next, shape));
    }
    s.output(recent());
    const detail::Graph planned = s.plan().graph;
    ASSERT_EQ(rules_left_in(planned), 0) << "seed " << seed << '\n' << detail::indented(lines_of(planned));
  }
}

}  // namespace

}  // namespace selvage::test
