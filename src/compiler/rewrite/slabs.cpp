#include "compiler/rewrite/slabs.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/rewrite/rewriter.hpp"
#include "geometry/box_set.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// The anchor of those slices of a value, which may be a slab itself.
Anchor anchor_within(const Graph& graph, NodeId whole, Anchor anchor, const std::vector<Stride>& slices) {
  const std::optional<Box> box = box_of(slices);
  if (!box || box->empty()) return {};
  for (int a = 0; a < box->axes() && !anchor; ++a) {
    // Values that differ by a few cells, as staggered ones do, share a sweep as they are.
    if (graph.shape(whole)[a] - box->extent(a) > thresholds.near_cells / 4)
      anchor = {graph[whole].grid, Point::filled(box->axes(), 0)};
  }
  for (int a = 0; a < anchor.origin.axes(); ++a) anchor.origin[a] += box->lo[a];
  return anchor;
}

/// The operands whose cells go with the node's own of about the same index.
auto aligned_operands(const Graph& graph, const Node& node) {
  const bool aligns = node.is<op::Apply, op::Sum, op::Map, op::Result, op::Window, op::Shift, op::Pad,
                              op::Partial, op::Update, op::Scatter>();
  return std::span(node.operands)
             .first(!aligns                 ? 0
                    : node.is<op::Update>() ? 1
                                            : node.operands.size()) |
         std::views::filter([&graph](NodeId operand) { return !graph.shape(operand).empty(); });
}

/// The grid on which the cells of a slab lie with those that they go with, if it has one.
std::optional<Decomposition> home_of(const Tables& tables, const Anchor& anchor, const Shape& shape) {
  if (!anchor) return {};
  std::vector<Stride> slices;
  for (int a = 0; a < shape.axes(); ++a) {
    if (anchor.origin[a] + shape[a] > tables[anchor.grid].shape()[a]) return {};
    slices.push_back({anchor.origin[a], 1, shape[a]});
  }
  return sliced(tables[anchor.grid], slices);
}

bool is_thin_slice(const Graph& graph, const Node& node) {
  return node.is<op::Slice>() && !node.is_in_multi_op() && box_of(node.as<op::Slice>()->slices) &&
         product(graph.shape(node)) <= product(graph.shape(node.operands.front())) / 8;
}

/// The operators that one other operator uses, and otherwise only thin slices.
PerNode<bool> find_inner_operators(const Graph& graph, const PerNode<bool>& alive) {
  PerNode<int> uses = graph.use_counts();
  PerNode<bool> is_inner(graph.size());
  for (const NodeId id : graph.nodes.ids()) {
    for (const NodeId operand : alive[id] ? graph[id].operands : std::span<const NodeId>()) {
      uses[operand] -= is_thin_slice(graph, graph[id]) ? 1 : 0;
      is_inner[operand] = is_inner[operand] || graph[id].is<op::Apply>();
    }
  }
  for (const NodeId id : graph.nodes.ids())
    is_inner[id] = is_inner[id] && uses[id] == 1 && graph[id].is<op::Apply>() && !graph.shape(id).empty();
  return is_inner;
}

}  // namespace

Graph recompute_slabs(const Graph& graph, Rules& rules) {
  const PerNode<bool> alive = graph.live();
  const PerNode<bool> is_inner = find_inner_operators(graph, alive);
  return Rewriter::run("recompute_slabs", graph, alive, rules,
                       [&](Rewriter& rewriter, NodeId old, Node slice) -> Replacement {
                         if (!is_thin_slice(graph, graph[old]) || !is_inner[graph[old].operands.front()])
                           return slice;
                         Index budget = thresholds.chain_instructions;
                         const std::function<NodeId(NodeId)> slab_of = [&](NodeId id) {
                           Node node = graph[id];
                           if (graph.shape(id).empty()) return rewriter.renamed(id);
                           if (!is_inner[id] || budget-- <= 0)
                             return rewriter.add({slice.op, node.type, slice.grid, {rewriter.renamed(id)}});
                           node.grid = slice.grid;
                           for (NodeId& operand : node.operands) operand = slab_of(operand);
                           return rewriter.add(std::move(node));
                         };
                         const NodeId result = slab_of(graph[old].operands.front());
                         rewriter.fire(Rule::recompute_slabs, slice, rewriter[result]);
                         return result;
                       });
}

PerNode<Anchor> find_anchors(const Graph& graph) {
  PerNode<Anchor> anchors(graph.size());
  std::map<StoreId, Anchor> of_state;
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (const auto* slice = node.as<op::Slice>())
      anchors[id] =
          anchor_within(graph, node.operands.front(), anchors[node.operands.front()], slice->slices);
    for (const NodeId operand : aligned_operands(graph, node))
      anchors[id] = anchors[id] ? anchors[id] : anchors[operand];
  }
  for (const NodeId id : graph.nodes.ids() | std::views::reverse) {
    const Node& node = graph[id];
    if (const auto* update = node.as<op::Update>(); update != nullptr && !anchors[node.operands[1]])
      anchors[node.operands[1]] = anchor_within(graph, id, anchors[id], update->slices);
    for (const NodeId operand : aligned_operands(graph, node))
      anchors[operand] = anchors[operand] ? anchors[operand] : anchors[id];
    if (node.is<op::Input>() && anchors[id]) of_state[node.store()] = anchors[id];
  }
  for (const Output& output : graph.outputs) {
    if (!anchors[output.value] && of_state.contains(output.store))
      anchors[output.value] = of_state[output.store];
  }
  return anchors;
}

Graph carry_slabs(Graph graph, Rules& rules) {
  if (!rules.allows(Rule::carry_slabs)) return graph;
  const PerNode<Anchor> anchors = find_anchors(graph);
  for (const Output& state : std::vector(graph.outputs)) {
    const Store store = graph.stores[state.store];
    const Decomposition given = graph.grid(state.store);
    const std::optional<Decomposition> home = home_of(*graph.tables, anchors[state.value], given.shape());
    if (state.when != When::each_step || store.role != Store::Role::borrowed || !home ||
        (home->blocks() == given.blocks() && *home == given))
      continue;
    rules.fire(Rule::carry_slabs,
               [&] { return store.name + " lies with the cells that it goes with during the loop"; });
    const GridId grid = graph.tables->intern(*home);
    const StoreId copy = graph.stores.add({Store::Role::kept, store.type, grid, "a copy of " + store.name});
    for (const NodeId id : anchors.ids()) {
      Node& node = graph.nodes[id];
      if (node.store() == state.store) {
        node = {op::Input{copy}, node.type, grid};
      } else if (node.grid == store.grid && anchors[id] == anchors[state.value] && !node.operands.empty()) {
        node.grid = grid;
      }
    }
    std::ranges::find(graph.outputs, state.store, &Output::store)->when = When::last_step;
    graph.outputs.push_back(
        {graph.nodes.add({op::Input{state.store}, store.type, store.grid}), copy, When::before});
    graph.outputs.push_back({state.value, copy, When::each_step});
  }
  return graph;
}

}  // namespace selvage::detail
