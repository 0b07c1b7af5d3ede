#include "compiler/rewrite/simplify.hpp"

#include "compiler/rewrite/folds.hpp"
#include "compiler/rewrite/reduce_chains.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

Graph shared(const Graph& graph, Rulebook& rules) {
  return Rewriter::run(
      graph, graph.live(graph.roots()), rules,
      [](Rewriter& rewriter, Id /*old*/, Node node) { return rewriter.add(std::move(node)); });
}

/// A multi-op with results that must be kept, though nothing uses them, is not lowered.
Graph lowered(const Graph& graph, Rulebook& rules) {
  struct Use {
    bool rotates = false;
    int results = 0;
    int used = 0;
    bool shrinks = false;
    bool dissolves = false;
  };
  std::vector<bool> alive = graph.reached_from(graph.roots());
  std::vector<Use> multis(graph.multi_ops + 1);
  for (Id id = 0; id < graph.size(); ++id) {
    Use& use = multis[graph[id].multi];
    use = {graph[id].op == Op::shift, use.results + 1, use.used + (alive[id] ? 1 : 0)};
  }
  for (int multi = 1; multi <= graph.multi_ops; ++multi) {
    Use& use = multis[multi];
    const Rule reduce = use.rotates ? Rule::reduce_unused_multi_rotate : Rule::reduce_unused_multi_slice;
    const Rule lower = use.rotates ? Rule::lower_multi_rotate : Rule::lower_multi_slice;
    use.shrinks = use.used < use.results && rules.allows(reduce);
    if (use.shrinks) {
      rules.fire(reduce, [&] {
        return fmt::format("multi-op {} keeps {} of {} results", multi, use.used, use.results);
      });
    }
    use.dissolves = use.shrinks && use.used <= 1;
    if (!use.dissolves && use.used > 0 && (use.shrinks || use.used == use.results) && rules.allows(lower)) {
      use.dissolves = true;
      rules.fire(lower, [&] { return fmt::format("multi-op {} becomes {} single ones", multi, use.used); });
    }
  }
  for (Id id = 0; id < graph.size(); ++id) {
    const Use& use = multis[graph[id].multi];
    if (graph[id].multi != 0 && use.used > 0 && !use.shrinks) alive[id] = true;
  }
  return Rewriter::run(graph, alive, rules, [&](Rewriter& rewriter, Id /*old*/, Node node) {
    if (multis[node.multi].dissolves) node.multi = 0;
    return rewriter.add(std::move(node));
  });
}

/// Applies the first of the folds that matches.
bool fold_once(Rewriter& rewriter, Node& node, std::span<const NamedFold> folds) {
  if (node.op == Op::alias || node.multi != 0) return false;
  for (const auto& [rule, fold] : folds) {
    if (!rewriter.rules().allows(rule)) continue;
    if (std::optional<Node> replacement = fold(rewriter, node)) {
      rewriter.fire(rule, node, *replacement);
      node = std::move(*replacement);
      return true;
    }
  }
  return false;
}

Graph folded(const Graph& graph, Rulebook& rules, std::span<const NamedFold> first) {
  return Rewriter::run(
      graph, graph.live(graph.roots()), rules, [&](Rewriter& rewriter, Id /*old*/, Node node) {
        while (fold_once(rewriter, node, first) || fold_once(rewriter, node, movement_folds()) ||
               fold_once(rewriter, node, constant_folds())) {
        }
        return rewriter.add(std::move(node));
      });
}

}  // namespace

Graph simplify(const Graph& graph, Rulebook& rules) {
  // Chains are looked for before slices of slices hide them, and before shifts move out of them.
  static constexpr NamedFold last[] = {{Rule::shift_after_elementwise, shift_after_elementwise}};
  Graph result = shared(graph, rules);
  for (Index before = -1; before != rules.total();) {
    before = rules.total();
    if (result.multi_ops > 0) result = lowered(result, rules);
    result = folded(reduce_chains(result, rules), rules, {});
    if (rules.total() == before) result = folded(result, rules, last);
  }
  return result;
}

}  // namespace selvage::detail
