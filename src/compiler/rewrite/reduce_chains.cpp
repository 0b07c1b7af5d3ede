#include "compiler/rewrite/reduce_chains.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/rewrite/rewriter.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// How often each value is a term of a chain.
using Terms = std::map<NodeId, Index>;

/// The terms that may together cover one axis of one value.
struct Family {
  NodeId source;
  int axis;
  std::vector<Stride> slices = {};                     ///< for single cells: the ranges on the other axes
  std::vector<std::pair<Index, NodeId>> members = {};  ///< an offset or an index, and the term
  Index repeats = 0;
};

bool is_extreme(Operator code) { return code == Operator::minimum || code == Operator::maximum; }

/// Whether a node's operator may be applied to its terms in any order.
bool is_associative(const Node& node, const Rules& rules) {
  if (!node.is<op::Apply>()) return false;
  const Operator code = node.as<op::Apply>()->code;
  return is_extreme(code) || ((code == Operator::add || code == Operator::multiply) &&
                              (!node.type.rounds() || rules.reassociates()));
}

class ChainFinder {
 public:
  ChainFinder(const Graph& graph, const PerNode<bool>& alive, const Rules& rules)
      : graph_(graph), ends_(graph.size()), shifted_(graph.size()), budget_(64 * std::ssize(graph.nodes)) {
    for (const Output& output : graph.outputs) ends_[output.value] = true;
    for (const NodeId id : graph.nodes.ids()) {
      if (!alive[id]) continue;
      for (const NodeId operand : graph[id].operands) {
        ends_[operand] = ends_[operand] || !continues(id, operand);
        shifted_[operand] = shifted_[operand] || graph[id].is<op::Shift>();
      }
    }
    for (const NodeId id : graph.nodes.ids()) ends_[id] = ends_[id] && is_associative(graph[id], rules);
  }

  [[nodiscard]] bool ends_chain(NodeId id) const { return ends_[id]; }

  /// A partial result that has other uses is opened too. That could take quadratic time, so it stops once the
  /// whole search has made a few visits for each node of the graph.
  Terms terms_of(NodeId root) {
    Terms open = {{root, 1}};
    Terms terms;
    while (!open.empty()) {
      const auto [id, count] = *open.rbegin();
      open.erase(id);
      if (count > thresholds.most_repeats) return {};
      if (id == root || (continues(root, id) && !shifted_[id] && (--budget_ > 0 || !ends_[id]))) {
        for (const NodeId operand : graph_[id].operands) open[operand] += count;
      } else {
        terms[id] = count;
      }
      if (budget_ < -64 * std::ssize(graph_.nodes)) return {};
    }
    return terms;
  }

 private:
  [[nodiscard]] bool continues(NodeId user, NodeId operand) const {
    return graph_[user].is<op::Apply>() && graph_[user].op == graph_[operand].op &&
           graph_.shape(user) == graph_.shape(operand);
  }

  const Graph& graph_;
  PerNode<bool> ends_;
  PerNode<bool> shifted_;
  Index budget_;
};

std::map<std::vector<Index>, Family> families_of(const Graph& graph, NodeId root, const Terms& terms,
                                                 const Rules& rules) {
  std::map<std::vector<Index>, Family> families;
  for (const auto& [term, count] : terms) {
    if (graph.shape(term) != graph.shape(root)) continue;
    if (const op::Shift* rotation = graph[term].as_rotation();
        rotation != nullptr && rules.allows(Rule::reduce_rotations)) {
      const NodeId source = graph[term].operands.front();
      const auto [entry, first] =
          families.try_emplace({index_of(source), rotation->axis}, Family{source, rotation->axis});
      if (first && terms.contains(source)) entry->second.members.emplace_back(0, source);
      entry->second.members.emplace_back(rotation->amount, term);
    }

    const Node& cell = graph[graph[term].is<op::Reshape>() ? graph[term].operands.front() : term];
    if (!cell.is<op::Slice>() || !rules.allows(Rule::reduce_cells)) continue;
    const std::vector<Stride>& slices = cell.as<op::Slice>()->slices;
    for (int a = 0; a < std::ssize(slices); ++a) {
      if (slices[a].count != 1) continue;
      Family family{cell.operands.front(), a, slices};
      family.slices[a] = {0, 1, graph.shape(family.source)[a]};
      std::vector<Index> key = {index_of(family.source), a};
      for (const Stride& slice : family.slices) key.insert(key.end(), {slice.start, slice.step, slice.count});
      families.try_emplace(key, family).first->second.members.emplace_back(slices[a].start, term);
    }
  }
  return families;
}

/// If the family covers its axis evenly, takes its members out of the terms.
bool take_if_complete(const Graph& graph, Family& family, Terms& terms) {
  const Index n = graph.shape(family.source)[family.axis];
  if (n < 2 || std::ssize(family.members) < n) return false;
  std::vector<Index> counts(n);
  for (const auto& [offset, term] : family.members)
    counts[modulo(offset, n)] += terms.contains(term) ? terms[term] : 0;
  family.repeats = counts.front();
  if (family.repeats == 0 || family.repeats > thresholds.most_repeats ||
      std::ranges::count(counts, family.repeats) != n)
    return false;
  for (const auto& [offset, term] : family.members) terms.erase(term);
  return true;
}

/// Builds a chain again, from values of the new graph.
class ChainBuilder {
 public:
  ChainBuilder(Rewriter& graph, const Node& root)
      : graph_(graph), root_(root), code_(root.as<op::Apply>()->code) {}

  NodeId reduction_of(const Family& family) {
    const Graph& graph = graph_.graph();
    NodeId value = graph_.renamed(family.source);
    const auto apply = [&](Op op, const Decomposition& grid) {
      value = graph_.add({std::move(op), root_.type, graph_.tables().intern(grid), {value}});
    };
    const op::Reduce reduce{
        .code = code_, .axis = family.axis, .spread = family.slices.empty(), .exact = false};
    if (!reduce.spread && shape_of(family.slices) != graph.shape(value))
      apply(op::Slice{family.slices}, sliced(graph.grid(value), family.slices));
    apply(reduce, reduce.spread ? graph_.tables()[root_.grid] : reduced(graph.grid(value), family.axis));
    if (graph.shape(value) != graph.shape(root_)) apply(op::Reshape{}, graph_.tables()[root_.grid]);
    return value;
  }

  /// Takes `term` in `repeats` times, by doubling.
  void add(NodeId term, Index repeats) {
    for (repeats = is_extreme(code_) ? 1 : repeats; repeats > 0; repeats /= 2) {
      if (repeats % 2 == 1) total_ = total_ == NodeId::none ? term : link(total_, term);
      if (repeats > 1) term = link(term, term);
    }
  }

  [[nodiscard]] NodeId total() const { return total_; }

 private:
  NodeId link(NodeId a, NodeId b) {
    const bool is_scalar = graph_.graph().shape(a).empty() && graph_.graph().shape(b).empty();
    return graph_.add({root_.op, root_.type, is_scalar ? graph_[a].grid : root_.grid, {a, b}});
  }

  Rewriter& graph_;
  const Node& root_;
  Operator code_;
  NodeId total_ = NodeId::none;
};

}  // namespace

Graph reduce_chains(const Graph& graph, Rules& rules) {
  const PerNode<bool> alive = graph.live();
  ChainFinder finder(graph, alive, rules);
  return Rewriter::run("reduce_chains", graph, alive, rules,
                       [&](Rewriter& rewriter, NodeId old, Node node) -> Replacement {
                         if (!finder.ends_chain(old)) return node;
                         Terms terms = finder.terms_of(old);
                         ChainBuilder chain(rewriter, node);
                         for (auto& [key, family] : families_of(graph, old, terms, rules)) {
                           if (!take_if_complete(graph, family, terms)) continue;
                           const NodeId reduction = chain.reduction_of(family);
                           rewriter.fire(family.slices.empty() ? Rule::reduce_rotations : Rule::reduce_cells,
                                         node, rewriter[reduction]);
                           chain.add(reduction, family.repeats);
                         }
                         if (chain.total() == NodeId::none) return node;
                         for (const auto& [term, repeats] : terms) chain.add(rewriter.renamed(term), repeats);
                         return chain.total();
                       });
}

}  // namespace selvage::detail
