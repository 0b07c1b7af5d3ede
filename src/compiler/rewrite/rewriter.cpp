#include "compiler/rewrite/rewriter.hpp"

#include "compiler/graph/printing.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

Rewriter::Rewriter(const Graph& old, Rulebook& rules)
    : graph_{old.tables, {}, old.stores, old.outputs, old.multi_ops}, rules_(rules), now_(old.size(), -1) {
  graph_.nodes.reserve(old.size());
  known_.reserve(old.size());
}

Graph Rewriter::run(const Graph& old, const std::vector<bool>& alive, Rulebook& rules, const Visit& visit) {
  Rewriter rewriter(old, rules);
  const std::vector<int> uses = old.use_counts();
  for (Id id = 0; id < old.size(); ++id) {
    if (!alive[id]) continue;
    Node node = old[id];
    for (Id& operand : node.operands) operand = rewriter.now_[operand];
    rewriter.now_[id] = visit(rewriter, id, std::move(node));
    rewriter.uses_[rewriter.now_[id]] += uses[id];
  }
  for (ProgramOutput& output : rewriter.graph_.outputs) output.value = rewriter.now_[output.value];
  return std::move(rewriter.graph_);
}

Id Rewriter::add(Node node) {
  if (node.op == Op::alias) return node.operands.front();
  const std::uint64_t key = digest_of(node);
  // Of several equal nodes that may not be shared, only the first is listed.
  bool listed = false;
  for (auto [entry, past] = known_.equal_range(key); entry != past; ++entry) {
    Node& known = graph_.nodes[entry->second];
    listed = listed || node.cells != nullptr;
    if (!same_value(known, node)) continue;
    listed = true;
    const Rule rule = known.multi == node.multi ? Rule::share_values
                      : node.op == Op::shift    ? Rule::reuse_multi_rotate
                                                : Rule::reuse_multi_slice;
    if (!rules_.allows(rule) && node.op != Op::result) continue;
    if (!graph_.shape(node).empty() || node.op != Op::fill) fire(rule, node, alias_of(entry->second));
    if (known.multi == 0) known.multi = node.multi;
    return entry->second;
  }
  if (!listed) known_.emplace(key, graph_.size());
  uses_.push_back(0);
  return graph_.add(std::move(node));
}

void Rewriter::fire(Rule rule, const Node& from, const Node& to) {
  rules_.fire(rule,
              [&] { return fmt::format("{} becomes {}", node_text(graph_, from), node_text(graph_, to)); });
}

}  // namespace selvage::detail
