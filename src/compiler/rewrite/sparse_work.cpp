#include "compiler/rewrite/sparse_work.hpp"

#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/access.hpp"
#include "compiler/graph/verifier.hpp"
#include "compiler/rewrite/rewriter.hpp"
#include "geometry/box_set.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// Where the number comes from that goes into a cell: a scalar, a fill, or one cell of a list.
struct Amount {
  NodeId source = NodeId::none;
  Point cell = {};
};

/// An update of one cell.
struct PointUpdate {
  Point cell;
  Amount amount;
  bool adds = false;
  bool negates = false;
  Index length = 1;  ///< of the chain of updates that ends here
  bool is_continued = false;
};

/// A cell of a value with as many axes as the array is left alone: a sweep can read it where it lies.
std::optional<Amount> amount_of(const Graph& graph, NodeId id, int axes) {
  Access access = Access::identity(graph.shape(id));
  while (!graph.shape(id).empty() && graph[id].is<op::Slice, op::Reshape, op::Broadcast>() &&
         !graph[id].is_in_multi_op()) {
    const std::optional<Access> further = access.through(graph, graph[id]);
    if (!further) return {};
    access = *further;
    id = graph[id].operands.front();
  }
  if (graph.shape(id).axes() == axes && !graph[id].is<op::Fill>()) return {};
  return Amount{id, access.reads().lo};
}

std::optional<PointUpdate> point_update(const Graph& graph, const Node& node, const PerNode<int>& uses) {
  const auto* update = node.as<op::Update>();
  if (update == nullptr || update->slices.empty() || product(shape_of(update->slices)) != 1) return {};
  const Point cell = box_of(update->slices).value().lo;
  const Node& part = graph[node.operands[1]];
  if (const std::optional<Amount> amount = amount_of(graph, node.operands[1], cell.axes()))
    return PointUpdate{cell, *amount};
  const bool negates = part.op == Op(op::Apply{Operator::subtract});
  if ((!negates && part.op != Op(op::Apply{Operator::add})) || uses[node.operands[1]] > 1) return {};
  for (int side = 0; side < (negates ? 1 : 2); ++side) {
    const Node& old = graph[part.operands[side]];
    const std::optional<Amount> amount = amount_of(graph, part.operands[1 - side], cell.axes());
    if (amount && old.op == Op(op::Slice{update->slices}) && old.operands.front() == node.operands.front() &&
        uses[part.operands[side]] == 1 && (!negates || amount->cell.empty()))
      return PointUpdate{cell, *amount, true, negates};
  }
  return {};
}

/// The scatter for the chain of updates that ends at `last`.
Node scatter_for(Rewriter& rewriter, const Graph& old, const std::map<NodeId, PointUpdate>& updates,
                 NodeId last) {
  const CellType type = old[last].type;
  const GridId scalars = rewriter.tables().intern(reduced(old.grid(last), -1));
  std::vector<const PointUpdate*> chain(updates.at(last).length);
  NodeId base = last;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link, base = old[base].operands.front())
    *link = &updates.at(base);

  std::map<std::pair<NodeId, bool>, int> numbers;
  std::vector<std::vector<Site>> wanted;  // of each bundle
  std::vector<Site> sites;
  for (const PointUpdate* update : chain) {
    const auto [source, cell] = update->amount;
    const int number =
        numbers.try_emplace({source, update->negates}, static_cast<int>(numbers.size())).first->second;
    wanted.resize(numbers.size());
    const Index slot = std::ssize(wanted[number]);
    if (!cell.empty() && !old[source].is<op::Fill>()) wanted[number].push_back({cell, slot});
    sites.push_back({update->cell, slot, number});
  }
  Node scatter{op::Scatter{Sites::of(std::move(sites)), chain.front()->adds}, type, old[last].grid};
  scatter.operands.resize(1 + numbers.size(), rewriter.renamed(base));
  for (const auto& [key, number] : numbers) {
    const auto [source, negates] = key;
    NodeId bundle =
        old[source].is<op::Fill>() ? rewriter.add({old[source].op, type, scalars}) : rewriter.renamed(source);
    if (negates) bundle = rewriter.add({op::Apply{Operator::negate}, type, scalars, {bundle}});
    if (const Index slots = std::ssize(wanted[number]); slots > 0) {
      const op::Partial own{
          .code = Operator::add, .sites = Sites::of(std::move(wanted[number])), .slots = slots};
      bundle = rewriter.add({own, type, rewriter[bundle].grid, {bundle}});
      bundle = rewriter.add({op::AllReduce{}, {type.size * slots}, scalars, {bundle}});
    }
    scatter.operands[1 + number] = bundle;
  }
  return scatter;
}

/// Which nodes an operator on whole arrays depends on.
PerNode<bool> find_awaited(const Graph& graph, const PerNode<bool>& alive) {
  std::vector<NodeId> fields;
  for (const NodeId id : graph.nodes.ids()) {
    if (alive[id] && graph[id].is<op::Apply>() && !graph.shape(id).empty()) fields.push_back(id);
  }
  return graph.reached_from(fields);
}

/// The operators between the inputs and a partial result, in order, if to compute them twice is better than
/// to store those that have other users. Otherwise none.
std::vector<NodeId> operators_worth_copying(const Graph& graph, NodeId partial, const PerNode<int>& uses) {
  std::vector<NodeId> operators;
  std::map<NodeId, int> open = {{graph[partial].operands.front(), 1}};  // with how often those use each
  int inputs = 0;
  int shared = 0;
  while (!open.empty()) {
    const auto [id, seen] = *open.rbegin();
    open.erase(id);
    if (graph.shape(id).empty()) continue;
    if (graph[id].is<op::Input>()) {
      ++inputs;
      continue;
    }
    const auto* apply = graph[id].as<op::Apply>();
    if (apply == nullptr || info_of(apply->code).kind == OperatorInfo::Kind::transcendental ||
        std::ranges::count(graph.outputs, id, &Output::value) > 0 ||
        std::ssize(operators) >= thresholds.chain_instructions / 2)
      return {};
    operators.push_back(id);
    shared += seen < uses[id] ? 1 : 0;
    for (const NodeId operand : graph[id].operands) ++open[operand];
  }
  // A stored value is written and read, where an input is only read again.
  if (2 * shared <= inputs) return {};
  std::ranges::reverse(operators);
  return operators;
}

}  // namespace

Graph merge_point_updates(const Graph& graph, Rules& rules) {
  const PerNode<int> uses = graph.use_counts();
  std::map<NodeId, PointUpdate> updates;
  for (const NodeId id : graph.nodes.ids()) {
    std::optional<PointUpdate> update = uses[id] > 0 ? point_update(graph, graph[id], uses) : std::nullopt;
    if (!update) continue;
    const auto before = updates.find(graph[id].operands.front());
    if (before != updates.end() && before->second.adds == update->adds &&
        uses[before->first] == (update->adds ? 2 : 1)) {
      before->second.is_continued = true;
      update->length += before->second.length;
    }
    updates.emplace(id, *update);
  }
  if (updates.empty()) return graph;
  return Rewriter::run("merge_point_updates", graph, graph.live(), rules,
                       [&](Rewriter& rewriter, NodeId old, Node node) -> Replacement {
                         const auto update = updates.find(old);
                         if (update == updates.end() || update->second.is_continued ||
                             update->second.length < thresholds.least_point_updates)
                           return node;
                         rules.fire(Rule::merge_point_updates, [&] {
                           return fmt::format("{} updates of one cell become one list",
                                              update->second.length);
                         });
                         return scatter_for(rewriter, graph, updates, old);
                       });
}

Graph fuse_reductions(const Graph& graph, Rules& rules) {
  if (std::ranges::none_of(graph.nodes, &Node::is<op::Reduce>)) return graph;
  return Rewriter::run(
      "fuse_reductions", graph, graph.live(), rules,
      [&](Rewriter& rewriter, NodeId /*old*/, Node node) -> Replacement {
        auto* const reduce = std::get_if<op::Reduce>(&node.op);
        if (reduce == nullptr) return node;
        reduce->exact = reduce->exact && !rules.reassociates();
        const NodeId x = node.operands.front();
        const Shape& shape = rewriter.graph().shape(x);
        if (!rewriter.graph().shape(node).empty() || shape.empty() || product(shape) == 0 ||
            reduce->operand_grid != GridId::none || node.type.kind == CellType::Kind::complex ||
            (reduce->code == Operator::multiply && node.type.rounds()))
          return node;
        const NodeId partial =
            rewriter.add({op::Partial{reduce->code, reduce->exact}, node.type, rewriter[x].grid, {x}});
        rewriter.fire(Rule::fuse_reductions, node, rewriter[partial]);
        return Node{op::AllReduce{}, node.type, node.grid, {partial}};
      });
}

Graph recompute_reduced(const Graph& graph, Rules& rules) {
  const PerNode<bool> alive = graph.live();
  const PerNode<bool> is_awaited = find_awaited(graph, alive);
  const PerNode<int> uses = graph.use_counts();
  Graph result = graph.without_nodes();
  PerNode<NodeId> renamed(graph.size(), NodeId::none);
  for (const NodeId id : graph.nodes.ids()) {
    std::map<NodeId, NodeId> copies;
    const auto add = [&](Node node) {
      for (NodeId& operand : node.operands)
        operand = copies.contains(operand) ? copies[operand] : renamed[operand];
      return result.nodes.add(std::move(node));
    };
    if (const auto* partial = graph[id].as<op::Partial>();
        partial != nullptr && !partial->sites && is_awaited[id]) {
      for (const NodeId original : operators_worth_copying(graph, id, uses))
        copies.emplace(original, add(graph[original]));
    }
    if (!copies.empty())
      rules.fire(Rule::recompute_reduced,
                 [&] { return fmt::format("{} operators are computed twice", copies.size()); });
    renamed[id] = add(graph[id]);
  }
  for (Output& output : result.outputs) output.value = renamed[output.value];
  if (verifies_passes) verify("recompute_reduced", result);
  return result;
}

}  // namespace selvage::detail
