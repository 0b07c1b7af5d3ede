#include "compiler/rewrite/simplify.hpp"

#include "base/text.hpp"
#include "compiler/rewrite/folds.hpp"
#include "compiler/rewrite/reduce_chains.hpp"

namespace selvage::detail {

namespace {

/// Drops the unused results of multi-ops, and turns the others into single operations. A multi-op that has to
/// keep an unused result stays whole.
Graph lower_multi_ops(const Graph& graph, Rules& rules) {
  struct Use {
    bool rotates = false;
    int results = 0;
    int used = 0;
    bool shrinks = false;
    bool dissolves = false;
  };
  PerNode<bool> alive = graph.reached_from(graph.roots());
  IdVector<MultiOpId, Use> uses(graph.multi_ops);
  for (const NodeId id : graph.nodes.ids()) {
    if (!graph[id].is_in_multi_op()) continue;
    Use& use = uses[graph[id].multi_op];
    use = {graph[id].is<op::Shift>(), use.results + 1, use.used + (alive[id] ? 1 : 0)};
  }
  for (const MultiOpId id : uses.ids()) {
    Use& use = uses[id];
    const Rule reduce = use.rotates ? Rule::reduce_unused_multi_rotate : Rule::reduce_unused_multi_slice;
    const Rule lower = use.rotates ? Rule::lower_multi_rotate : Rule::lower_multi_slice;
    use.shrinks = use.used < use.results && rules.allows(reduce);
    if (use.shrinks)
      rules.fire(reduce, [&] {
        return fmt::format("multi-op {} keeps {} of {} results", index_of(id) + 1, use.used, use.results);
      });
    use.dissolves = use.shrinks && use.used <= 1;
    if (!use.dissolves && use.used > 0 && (use.shrinks || use.used == use.results) && rules.allows(lower)) {
      use.dissolves = true;
      rules.fire(lower, [&] {
        return fmt::format("multi-op {} becomes {} single ones", index_of(id) + 1, use.used);
      });
    }
  }
  for (const NodeId id : graph.nodes.ids()) {
    const MultiOpId multi_op = graph[id].multi_op;
    if (multi_op != MultiOpId::none && uses[multi_op].used > 0 && !uses[multi_op].shrinks) alive[id] = true;
  }
  return Rewriter::run("lower_multi_ops", graph, alive, rules,
                       [&](Rewriter& /*rewriter*/, NodeId /*old*/, Node node) {
                         if (node.is_in_multi_op() && uses[node.multi_op].dissolves)
                           node.multi_op = MultiOpId::none;
                         return node;
                       });
}

/// Applies the first of the folds that matches, if the replacement so far is a new, single node.
bool fold_once(Rewriter& rewriter, Replacement& current, std::span<const Fold> folds) {
  const Node* const node = std::get_if<Node>(&current);
  if (node == nullptr || node->is_in_multi_op()) return false;
  for (const Fold& fold : folds) {
    Folded next = rewriter.rules().allows(fold.rule) ? fold.apply(rewriter, *node) : std::nullopt;
    if (!next) continue;
    rewriter.fire(fold.rule, *node, *next);
    current = std::move(*next);
    return true;
  }
  return false;
}

Graph fold_all(const Graph& graph, Rules& rules, std::span<const Fold> first) {
  return Rewriter::run(
      "fold", graph, graph.live(), rules, [&](Rewriter& rewriter, NodeId /*old*/, Replacement node) {
        while (fold_once(rewriter, node, first) || fold_once(rewriter, node, movement_folds()) ||
               fold_once(rewriter, node, constant_folds())) {
        }
        return node;
      });
}

}  // namespace

Graph simplify(const Graph& graph, Rules& rules) {
  // Chains are looked for before slices of slices hide them, and before shifts move out of them.
  static constexpr Fold last[] = {{Rule::shift_after_elementwise, shift_after_elementwise}};
  Graph result = Rewriter::run("share", graph, graph.live(), rules,
                               [](Rewriter& /*rewriter*/, NodeId /*old*/, Node node) { return node; });
  for (Index before = -1; before != rules.total();) {
    before = rules.total();
    if (result.multi_ops > 0) result = lower_multi_ops(result, rules);
    result = fold_all(reduce_chains(result, rules), rules, {});
    if (rules.total() == before) result = fold_all(result, rules, last);
  }
  return result;
}

}  // namespace selvage::detail
