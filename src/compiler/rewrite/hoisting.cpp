#include "compiler/rewrite/hoisting.hpp"

#include <algorithm>
#include <set>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/graph/repeats.hpp"
#include "compiler/rewrite/rewriter.hpp"

namespace selvage::detail {

namespace {

Rule hoisting_rule(const Node& node) {
  if (node.is<op::Shift, op::Window>()) return Rule::hoist_rotate;
  return node.is<op::Slice>() ? Rule::hoist_slice : Rule::hoist_invariant;
}

bool changes_by_itself(const Node& node, const IdVector<StoreId, bool>& written) {
  return node.is<op::Step>() || (node.is<op::Input>() && written[node.store()]);
}

bool is_cheap(const Node& node) {
  const auto* apply = node.as<op::Apply>();
  return apply != nullptr && apply->code != Operator::divide && apply->code != Operator::remainder &&
         apply->code != Operator::sqrt && info_of(apply->code).kind != OperatorInfo::Kind::transcendental;
}

double bytes_of(const Graph& graph, GridId grid, CellType type) {
  return static_cast<double>(product((*graph.tables)[grid].shape())) * static_cast<double>(type.size);
}

/// What it takes to compute a cell of a cheap invariant value again.
struct Recomputation {
  double bytes = 0;  ///< that are read; those of a broadcast stay in cache, and count a quarter
  Index operators = 0;
};

PerNode<Recomputation> recomputations(const Graph& graph, const PerNode<unsigned>& repeated) {
  PerNode<Recomputation> costs(graph.size());
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (graph.shape(id).empty() || node.is<op::Fill>()) continue;
    if (repeated[id] != 0 || !is_cheap(node)) {
      costs[id].bytes = static_cast<double>(node.type.size) / (repeated[id] != 0 ? 4 : 1);
      continue;
    }
    costs[id].operators = 1;
    for (const NodeId operand : std::set(node.operands.begin(), node.operands.end()))
      costs[id] = {costs[id].bytes + costs[operand].bytes,
                   std::min<Index>(costs[id].operators + costs[operand].operators, 1000)};
  }
  return costs;
}

/// Takes back into the loop those invariant values that are not worth their memory.
void weigh_memory(const Graph& graph, bool has_cheap_operators, PerNode<bool>& invariant) {
  constexpr Index most_recomputed_operators = 6;
  const PerNode<unsigned> repeated = repeated_axes(graph);
  const PerNode<Recomputation> costs = recomputations(graph, repeated);
  auto room = static_cast<double>(thresholds.small_kept_bytes * graph.grid(NodeId{0}).ranks());
  for (const Store& store : graph.stores)
    room += store.role == Store::Role::borrowed ? bytes_of(graph, store.grid, store.type) / 2 : 0;

  PerNode<bool> is_read(graph.size());     // by the loop
  PerNode<bool> is_shifted(graph.size());  // on the way there
  for (const NodeId root : graph.roots()) is_read[root] = true;
  for (const NodeId id : graph.nodes.ids() | std::views::reverse) {
    const Node& node = graph[id];
    if (!is_read[id]) continue;
    const bool is_computed = node.is<op::Apply, op::Sum, op::Result, op::Update, op::Scatter>();
    if (invariant[id] && is_computed && !graph.shape(id).empty() && repeated[id] == 0) {
      const bool gains = !has_cheap_operators || !is_cheap(node) || is_shifted[id] ||
                         costs[id].bytes > static_cast<double>(node.type.size) ||
                         costs[id].operators > most_recomputed_operators;
      invariant[id] = gains && bytes_of(graph, node.grid, node.type) <= room;
      room -= invariant[id] ? bytes_of(graph, node.grid, node.type) : 0;
    }
    if (node.is<op::Map, op::Partial>()) invariant[id] = false;
    const bool moves = node.is_movement() || node.is<op::Window>();
    for (const NodeId operand : invariant[id] && !moves ? std::span<const NodeId>() : node.operands) {
      is_read[operand] = true;
      is_shifted[operand] = is_shifted[operand] || moves;
    }
  }
  for (const NodeId id : graph.nodes.ids()) {
    if (graph[id].is_movement() || graph[id].is<op::Window>())
      invariant[id] = invariant[id] && invariant[graph[id].operands.front()];
  }
}

/// Applies one broadcast or reshape to the operands of the operators before it.
struct OperandMover {
  Rewriter& graph;
  const PerNode<bool>& varies;
  const Node& movement;
  bool expands;
  int budget = 32;

  bool can_move(NodeId id) {
    const Node& node = graph[id];
    if (graph.graph().shape(id).empty() || !varies[id]) return true;
    if (node.is<op::Reshape>())
      return !expands &&
             differ_in_unit_axes(graph.graph().shape(id), graph.graph().shape(node.operands.front()));
    return node.is<op::Apply>() && (!expands || is_cheap(node)) && --budget > 0 &&
           std::ranges::all_of(node.operands, [&](NodeId operand) { return can_move(operand); });
  }

  NodeId moved(NodeId id) {
    if (graph.graph().shape(id).empty()) return id;
    Node node = graph[id];
    if (!node.is<op::Apply>() || !varies[id]) return graph.add({movement.op, node.type, movement.grid, {id}});
    node.grid = movement.grid;
    for (NodeId& operand : node.operands) operand = moved(operand);
    return graph.add(std::move(node));
  }
};

}  // namespace

PerNode<bool> find_invariants(const Graph& graph, Rules& rules, bool has_cheap_operators) {
  const IdVector<StoreId, bool> written = graph.written_stores();
  PerNode<bool> invariant(graph.size());
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    invariant[id] = node.operands.empty()
                        ? !changes_by_itself(node, written)
                        : rules.allows(hoisting_rule(node)) &&
                              std::ranges::all_of(node.operands,
                                                  [&](NodeId operand) -> bool { return invariant[operand]; });
  }
  weigh_memory(graph, has_cheap_operators, invariant);
  const PerNode<bool> alive = graph.live();
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (!invariant[id] || !alive[id] || node.operands.empty() || node.is<op::Result, op::Partial>()) continue;
    rules.fire(hoisting_rule(node),
               [&] { return fmt::format("{} = {} leaves the loop", name_of(id), node_text(graph, node)); });
  }
  return invariant;
}

Graph broadcast_operands(const Graph& graph, Rules& rules) {
  const IdVector<StoreId, bool> written = graph.written_stores();
  PerNode<bool> varies;  // of the new graph
  return Rewriter::run(
      "broadcast_operands", graph, graph.live(), rules,
      [&](Rewriter& rewriter, NodeId /*old*/, Node node) -> Replacement {
        if (!node.is<op::Broadcast, op::Reshape>()) return node;
        while (varies.size() < rewriter.graph().size()) {
          const Node& next = rewriter.graph().nodes.at(varies.size());
          varies.add(
              changes_by_itself(next, written) ||
              std::ranges::any_of(next.operands, [&](NodeId operand) -> bool { return varies[operand]; }));
        }
        const NodeId x = node.operands.front();
        const Shape& from = rewriter.graph().shape(x);
        const Shape& to = rewriter.graph().shape(node);
        if (!rewriter[x].is<op::Apply>() || !varies[x] || from.empty() ||
            (node.is<op::Reshape>() && (to.axes() <= from.axes() || !differ_in_unit_axes(from, to))))
          return node;
        OperandMover mover{rewriter, varies, node, product(to) > product(from)};
        if (!mover.can_move(x)) return node;
        const NodeId result = mover.moved(x);
        rewriter.fire(Rule::broadcast_operands, node, rewriter[result]);
        return result;
      });
}

}  // namespace selvage::detail
