// The recorder refuses what breaks the type rules, and the verifier sees what a faulty pass could leave
// behind.
#include <complex>

#include "sketch.hpp"
#include "support/errors.hpp"

namespace selvage::test {
namespace {

using detail::cell_type_of;
using detail::Graph;
using detail::Procedure;

TEST(Recorder, RefusesCellTypesThatAnOperationDoesNotTake) {
  Sketch s(1);
  const NodeId x = s.input({4});
  const NodeId whole = s.record.cast(x, cell_type_of<int>());
  const NodeId complex = s.record.cast(x, cell_type_of<std::complex<double>>());
  const std::size_t nodes = s.graph.size();
  EXPECT_ERROR("one operand holds float64 and another int32", s.add(x, whole));
  EXPECT_ERROR("one operand holds float64 and another int32", s.record.update_slice(x, whole, {{0, 4}}));
  EXPECT_ERROR("not defined for cells of int32", s.record.apply(Operator::sqrt, {whole}));
  EXPECT_ERROR("not defined for cells of complex128", s.record.reduce(Operator::minimum, complex, {}));
  EXPECT_ERROR("the condition holds float64", s.record.apply(Operator::select, {x, x, x}));
  EXPECT_ERROR("does not make float64 from complex128", s.record.cast(complex, s.type));
  EXPECT_EQ(s.graph.size(), nodes);
}

TEST(Verifier, SeesEachKindOfFaultInAGraph) {
  Sketch s(2);
  const NodeId x = s.input({8});
  const NodeId part = s.record.slice(x, {{0, 4}});
  const NodeId sum = s.add(part, part);
  s.output(sum);
  const auto verdict = [&](const auto& damage) {
    Graph graph = s.graph;
    damage(graph);
    return error_of([&] { verify("pass", graph); });
  };
  using testing::HasSubstr;
  EXPECT_EQ(verdict([](Graph& /*graph*/) {}), "no error");
  EXPECT_THAT(verdict([&](Graph& graph) { graph.nodes[sum].operands.pop_back(); }),
              HasSubstr("wrong number of operands"));
  EXPECT_THAT(verdict([&](Graph& graph) { graph.nodes[part].operands = {sum}; }),
              HasSubstr("does not come after"));
  EXPECT_THAT(verdict([&](Graph& graph) { graph.nodes[sum].operands[1] = x; }), HasSubstr("wrong shape"));
  EXPECT_THAT(verdict([&](Graph& graph) { graph.nodes[part].type = cell_type_of<int>(); }),
              HasSubstr("does not make int32"));
  EXPECT_THAT(verdict([&](Graph& graph) { graph.outputs[0].value = x; }), HasSubstr("does not fit"));
}

TEST(Verifier, SeesEachKindOfFaultInAProcedure) {
  Sketch s(2);
  s.output(s.record.reduce(Operator::add, s.three_points(s.input({8})), 0));
  const detail::LoweredProgram plan = s.plan({.disable = {"fuse_reductions"}});
  const Procedure& rounds = plan.single.value();
  EXPECT_ERROR("read before it is written",
               verify("pass", plan.graph, Procedure(rounds.rbegin(), rounds.rend())));

  const detail::StoreId operand = rounds.back().reductions.at(0).source;
  Graph graph = plan.graph;
  graph.stores[operand].is_dense = false;
  EXPECT_ERROR("must be dense", verify("pass", graph, rounds));
  graph.stores[operand].type = cell_type_of<int>();
  EXPECT_ERROR("a root does not fit", verify("pass", graph, rounds));
}

}  // namespace
}  // namespace selvage::test
