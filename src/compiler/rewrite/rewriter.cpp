#include "compiler/rewrite/rewriter.hpp"

#include "compiler/graph/printing.hpp"
#include "compiler/graph/verifier.hpp"

namespace selvage::detail {

Graph Rewriter::run(const char* pass, const Graph& old, const PerNode<bool>& alive, Rules& rules,
                    const Visit& visit) {
  Rewriter rewriter(old, rules);
  rewriter.graph_.nodes.reserve(old.size());
  rewriter.by_digest_.reserve(old.size());
  const PerNode<int> uses = old.use_counts();
  for (const NodeId id : old.nodes.ids()) {
    if (!alive[id]) continue;
    Node node = old[id];
    for (NodeId& operand : node.operands) operand = rewriter.renamed_[operand];
    Replacement made = visit(rewriter, id, std::move(node));
    Node* const fresh = std::get_if<Node>(&made);
    rewriter.renamed_[id] = fresh != nullptr ? rewriter.add(std::move(*fresh)) : std::get<NodeId>(made);
    rewriter.uses_[rewriter.renamed_[id]] += uses[id];
  }
  for (Output& output : rewriter.graph_.outputs) output.value = rewriter.renamed_[output.value];
  if (verifies_passes) verify(pass, rewriter.graph_);
  return std::move(rewriter.graph_);
}

NodeId Rewriter::add(Node node) {
  const std::uint64_t key = digest_of(node);
  // Of several equal nodes that may not be shared, only the first is listed.
  bool listed = false;
  for (auto [entry, past] = by_digest_.equal_range(key); entry != past; ++entry) {
    Node& known = graph_.nodes[entry->second];
    listed = listed || node.cells() != nullptr;
    if (!same_value(known, node)) continue;
    listed = true;
    const Rule rule = known.multi_op == node.multi_op ? Rule::share_values
                      : node.is<op::Shift>()          ? Rule::reuse_multi_rotate
                                                      : Rule::reuse_multi_slice;
    if (!rules_.allows(rule) && !node.is<op::Result>()) continue;
    if (!graph_.shape(node).empty() || !node.is<op::Fill>()) fire(rule, node, entry->second);
    if (!known.is_in_multi_op()) known.multi_op = node.multi_op;
    return entry->second;
  }
  uses_.push_back(0);
  const NodeId id = graph_.nodes.add(std::move(node));
  if (!listed) by_digest_.emplace(key, id);
  return id;
}

void Rewriter::fire(Rule rule, const Node& from, const Replacement& to) {
  rules_.fire(rule, [&] {
    const Node* const fresh = std::get_if<Node>(&to);
    return node_text(graph_, from) + " becomes " +
           (fresh != nullptr ? node_text(graph_, *fresh) : operand_text(graph_, std::get<NodeId>(to)));
  });
}

}  // namespace selvage::detail
