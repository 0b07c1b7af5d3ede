#include "compiler/rewrite/splitting.hpp"

#include <algorithm>
#include <set>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/verifier.hpp"
#include "compiler/rewrite/split.hpp"

namespace selvage::detail {

namespace {

/// Where splits start. They spread from there to each operand that nothing needs whole.
struct Seeds {
  std::map<StoreId, Split> stores;
  PerNode<std::optional<Split>> operands;  ///< as in `Splitting`
  PerNode<std::optional<Split>> forced;    ///< a node that is split even if it is needed whole

  explicit Seeds(const Graph& graph) : operands(graph.size()), forced(graph.size()) {}

  [[nodiscard]] bool empty() const {
    return stores.empty() && std::ranges::count(operands, std::optional<Split>()) == std::ssize(operands) &&
           forced == operands;
  }
};

/// What the users of a node ask of it.
struct Demand {
  std::optional<Split> split;
  bool is_whole = false;

  void add(const Split& more) {
    is_whole = is_whole || more.is_whole() || (split && *split != more);
    split = more;
  }
};

/// A reduction of split state, or of what is computed from it, takes it in the same phases.
void follow_state(const Graph& graph, Splitting& splitting) {
  PerNode<std::optional<Split>> natural(graph.size());
  for (const Output& output : graph.outputs) {
    if (splitting.of_stores.contains(output.store))
      natural[output.value] = splitting.of_stores.at(output.store);
  }
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (splitting.of_stores.contains(node.store())) natural[id] = splitting.of_stores.at(node.store());
    if (node.is<op::AllReduce>()) splitting.of_operands[id] = natural[node.operands.front()];
    for (std::size_t i = 0; i < node.operands.size() && !natural[id]; ++i) {
      std::optional<Split> theirs = natural[node.operands[i]];
      if (!theirs || graph.shape(id).axes() != theirs->factors.axes()) continue;
      const Split own = theirs->dropped >= 0 ? Split::lanes(graph.shape(id), theirs->dropped) : *theirs;
      const std::optional<std::vector<Split>> needed = operand_splits(graph, node, own);
      if (needed && (*needed)[i] == theirs) natural[id] = own;
    }
  }
}

/// Spreads the seeds. Returns a store of state that cannot be split after all, or none.
StoreId spread(const Graph& graph, const Seeds& seeds, Splitting& splitting) {
  const PerNode<bool> alive = graph.live();
  const PerNode<bool> in_loop = graph.reached_from(graph.roots(When::each_step));
  PerNode<Demand> demands(graph.size());
  for (const Output& output : graph.outputs) {
    const auto found = splitting.of_stores.find(output.store);
    if (output.when == When::each_step || !in_loop[output.value])
      demands[output.value].add(found != splitting.of_stores.end() ? found->second : Split());
  }
  for (const NodeId id : graph.nodes.ids() | std::views::reverse) {
    const Node& node = graph[id];
    const Demand& demand = demands[id];
    std::optional<Split>& split = splitting.of_nodes[id];
    if (!alive[id]) continue;
    if (const auto state = splitting.of_stores.find(node.store()); state != splitting.of_stores.end()) {
      if (demand.is_whole || demand.split.value_or(state->second) != state->second) return state->first;
      split = state->second;
      continue;
    }
    split = demand.split && !demand.is_whole && operand_splits(graph, node, *demand.split) ? demand.split
                                                                                           : seeds.forced[id];
    std::vector<Split> needed(node.operands.size());
    if (split) {
      needed = operand_splits(graph, node, *split).value();
    } else if (splitting.of_operands[id]) {
      needed.front() = *splitting.of_operands[id];
    }
    // What only the last step wants whole is put together then, and does not hold up the loop.
    for (std::size_t i = 0; i < needed.size(); ++i) {
      if (in_loop[id] || !in_loop[node.operands[i]]) demands[node.operands[i]].add(needed[i]);
    }
  }
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (node.is<op::Result>()) splitting.of_nodes[id] = splitting.of_nodes[node.operands.front()];
    if (node.is<op::AllReduce>()) splitting.of_nodes[node.operands.front()] = splitting.of_operands[id];
  }
  return StoreId::none;
}

std::optional<Graph> split_from(const Graph& graph, Seeds seeds, Rules& rules, Rule rule) {
  if (seeds.empty()) return {};
  Splitting splitting;
  for (StoreId refused = StoreId::none; splitting.of_nodes.empty() || refused != StoreId::none;) {
    seeds.stores.erase(refused);
    splitting = {PerNode<std::optional<Split>>(graph.size()), seeds.operands, seeds.stores};
    follow_state(graph, splitting);
    refused = spread(graph, seeds, splitting);
  }
  const auto gains = [&](NodeId id) {
    return splitting.of_nodes[id] || (splitting.of_operands[id] && graph[id].is<op::Reduce>());
  };
  const auto count = std::ranges::count_if(graph.nodes.ids(), gains);
  std::optional<Graph> result = count > 0 ? in_phases(graph, splitting) : std::nullopt;
  if (result) rules.fire(rule, [&] { return fmt::format("{} values are computed in parts", count); });
  if (result && verifies_passes) verify(name_of(rule), *result);
  return result;
}

bool is_callers(const Graph& graph, const Output& output) {
  return graph.stores[graph.owner(output.store)].role == Store::Role::borrowed;
}

/// Which axes are worth unrolling. Values whose other axes agree get the same answer.
class LaneAxes {
 public:
  explicit LaneAxes(const Graph& graph) : graph_(graph) {
    const PerNode<bool> alive = graph.live();
    for (const NodeId id : graph.nodes.ids()) {
      for (int a = 0; a < graph.shape(id).axes() && alive[id]; ++a) note(graph[id], a);
      const auto* reduce = graph[id].as<op::Reduce>();
      if (alive[id] && reduce != nullptr && reduce->axis >= 0)
        used_.insert(key(graph.shape(graph[id].operands.front()), reduce->axis));
    }
  }

  [[nodiscard]] bool has(const Decomposition& grid, int axis) const {
    const Shape& shape = grid.shape();
    return shape.axes() > 1 && shape[axis] > 0 && used_.contains(key(shape, axis)) &&
           !long_.contains(key(shape, axis)) && grid.cuts(axis).blocks() == 1 && has_large_lanes(shape, axis);
  }

  /// The last of them.
  [[nodiscard]] std::optional<Split> of(const Decomposition& grid) const {
    for (int a = grid.axes() - 1; a >= 0; --a) {
      if (has(grid, a)) return Split::lanes(grid.shape(), a);
    }
    return {};
  }

 private:
  static std::vector<Index> key(std::vector<Index> shape, int axis) {
    shape[axis] = -1;
    return shape;
  }

  /// A part of a large value counts as large, so that it can stay in the sweep of the whole.
  [[nodiscard]] bool has_large_lanes(const Shape& shape, int axis) const {
    return product(shape) / std::max<Index>(shape[axis], 1) >= thresholds.least_lane_cells ||
           parts_of_large_.contains(key(shape, axis));
  }

  /// Tiles merge the short rows of three or more axes, if nothing tells their cells apart.
  [[nodiscard]] bool keeps_rows_short(const Node& node, int axis) const {
    const Shape& shape = graph_.shape(node);
    if (axis + 1 < shape.axes() || shape[axis] > thresholds.narrow_last_axis) return false;
    if (node.is<op::Shift>() && node.as<op::Shift>()->axis == axis) return true;
    if (node.is<op::Pad>() && node.as<op::Pad>()->axis == axis) return true;
    return shape.axes() == 2 || (node.is<op::Broadcast>() && !graph_.shape(node.operands.front()).empty());
  }

  void note(const Node& node, int axis) {
    const Shape& shape = graph_.shape(node);
    if (shape[axis] > thresholds.most_lanes) long_.insert(key(shape, axis));
    if (keeps_rows_short(node, axis)) used_.insert(key(shape, axis));
    if (!node.is<op::Slice, op::Update>()) return;
    const Shape& whole = graph_.shape(node.operands.front());
    const Shape& part = node.is<op::Slice>() ? shape : graph_.shape(node.operands[1]);
    if (has_large_lanes(whole, axis)) parts_of_large_.insert(key(part, axis));
    // A slab of a long axis belongs in the sweep of the whole.
    if (whole[axis] > thresholds.most_lanes) long_.insert(key(part, axis));
    if (whole[axis] > 1 && part[axis] == 1) used_.insert({key(whole, axis), key(part, axis)});
  }

  const Graph& graph_;
  std::set<std::vector<Index>> used_;
  std::set<std::vector<Index>> long_;
  std::set<std::vector<Index>> parts_of_large_;
};

/// The steps of a slice or an update as a split, if it has any.
std::optional<Split> steps_of(const std::vector<Stride>& slices) {
  Split split;
  for (const Stride& slice : slices) split.factors.push_back(slice.step);
  return split.is_whole() ? std::nullopt : std::optional(split);
}

}  // namespace

std::optional<Graph> unroll_axes(const Graph& graph, Rules& rules) {
  if (!rules.allows(Rule::unroll_axes)) return {};
  const LaneAxes axes(graph);
  const PerNode<bool> alive = graph.live();
  Seeds seeds(graph);
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (!alive[id] || !node.is<op::Reduce, op::Reshape>()) continue;
    const Decomposition& source = graph.grid(node.operands.front());
    if (const auto* reduce = node.as<op::Reduce>()) {
      const bool has_order = reduce->code == Operator::multiply && node.type.rounds();
      if (reduce->axis >= 0 && !reduce->spread && !has_order && axes.has(source, reduce->axis))
        seeds.operands[id] = Split::lanes(source.shape(), reduce->axis);
    } else if (const std::optional<Split> lanes = axes.of(source);
               lanes && source.shape()[lanes->dropped] == 1 &&
               source.without(lanes->dropped).shape() == graph.shape(id)) {
      seeds.operands[id] = lanes;
    }
  }
  for (const Output& output : graph.outputs) {
    const std::optional<Split> lanes = axes.of(graph.grid(output.store));
    const bool is_made_in_lanes =
        lanes && operand_splits(graph, graph[output.value], *lanes) && !graph[output.value].is_movement();
    if (lanes && is_callers(graph, output) && (is_made_in_lanes || output.when == When::each_step))
      seeds.stores[output.store] = *lanes;
  }
  return split_from(graph, std::move(seeds), rules, Rule::unroll_axes);
}

std::optional<Graph> split_strides(const Graph& graph, Rules& rules) {
  if (!rules.allows(Rule::split_strides)) return {};
  const PerNode<bool> alive = graph.live();
  Seeds seeds(graph);
  PerNode<std::optional<Split>> updated(graph.size());  // by the last update with steps that led to it
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    if (!alive[id] || node.is_in_multi_op()) continue;
    if (node.is<op::Slice>() && product(graph.shape(id)) > 0)
      seeds.operands[id] = steps_of(node.as<op::Slice>()->slices);
    const std::optional<Split> steps =
        node.is<op::Update>() ? steps_of(node.as<op::Update>()->slices) : std::nullopt;
    if (steps && product(steps->factors) <= thresholds.most_phases && operand_splits(graph, node, *steps))
      seeds.forced[id] = steps;
    if (node.is<op::Update, op::Scatter>())
      updated[id] = seeds.forced[id] ? steps : updated[node.operands.front()];
  }
  for (const Output& output : graph.outputs) {
    if (updated[output.value] && is_callers(graph, output))
      seeds.stores[output.store] = *updated[output.value];
  }
  return split_from(graph, std::move(seeds), rules, Rule::split_strides);
}

}  // namespace selvage::detail
