#include "compiler/rewrite/loop.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/rewrite/simplify.hpp"

namespace selvage::detail {

namespace {

Point inverse_of(const Point& permutation) {
  Point inverse = permutation;
  for (int a = 0; a < permutation.axes(); ++a) inverse[permutation[a]] = a;
  return inverse;
}

/// Whether the loop has fewer transposes if the state's last one is done at the start of the next step.
bool gains_by_carrying(const Graph& graph, const Output& state) {
  const Node& last = graph[state.value];
  if (state.when != When::each_step || !last.is<op::Transpose>()) return false;
  std::vector<NodeId> roots;
  for (const Output& output : graph.outputs) {
    if (output.when == When::each_step)
      roots.push_back(output.store == state.store ? last.operands.front() : output.value);
  }
  const auto is_state = [&](NodeId id) { return graph[id].store() == state.store; };
  const Op inverse = op::Transpose{inverse_of(last.as<op::Transpose>()->permutation)};
  const PerNode<bool> stays = graph.reached_from(roots);
  int saved = stays[state.value] ? 0 : 1;
  bool read_as_it_is = std::ranges::any_of(roots, is_state);
  for (const NodeId id : graph.nodes.ids()) {
    if (!stays[id] || std::ranges::none_of(graph[id].operands, is_state)) continue;
    read_as_it_is = read_as_it_is || !graph[id].is<op::Transpose>();
    saved += graph[id].op == inverse ? 1 : 0;
  }
  return saved > (read_as_it_is ? 1 : 0);
}

Graph carrying(const Graph& old, std::size_t output) {
  const Output state = old.outputs[output];
  const Point permutation = old[state.value].as<op::Transpose>()->permutation;
  Graph graph = old.without_nodes();
  Recorder recorder(graph, "compile");
  const NodeId entry = recorder.transpose(recorder.input(state.store), inverse_of(permutation));
  const StoreId store = graph.stores.add({Store::Role::kept, graph[entry].type, graph[entry].grid, "a copy"});
  const NodeId restored = recorder.transpose(recorder.input(store), permutation);

  PerNode<NodeId> renamed;
  for (Node node : old.nodes) {
    for (NodeId& operand : node.operands) operand = renamed[operand];
    renamed.add(node.store() == state.store ? restored : graph.nodes.add(std::move(node)));
  }
  for (Output& other : graph.outputs) other.value = renamed[other.value];
  graph.outputs[output].when = When::last_step;
  graph.outputs.push_back({entry, store, When::before});
  graph.outputs.push_back({renamed[old[state.value].operands.front()], store, When::each_step});
  return graph;
}

}  // namespace

Graph carry_transposes(Graph graph, Rules& rules) {
  if (!rules.allows(Rule::carry_transposes) || !rules.allows(Rule::merge_transposes)) return graph;
  // Each of the caller's arrays stops being state at most once, so the recursion ends.
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    const Store& store = graph.stores[graph.outputs[output].store];
    if (store.role != Store::Role::borrowed || !gains_by_carrying(graph, graph.outputs[output])) continue;
    rules.fire(Rule::carry_transposes, [&] { return store.name + " stays transposed during the loop"; });
    return carry_transposes(simplify(carrying(graph, output), rules), rules);
  }
  return graph;
}

}  // namespace selvage::detail
