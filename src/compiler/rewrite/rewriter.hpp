#pragma once

#include <functional>
#include <unordered_map>

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// What a rule puts in place of a node: a value that exists already, or a new node.
using Replacement = std::variant<NodeId, Node>;

/// Builds a graph from the live nodes of another, first to last, so that a rule sees rewritten operands. It
/// shares equal nodes as it goes, which is common subexpression elimination.
class Rewriter {
 public:
  /// Gets a node's old id, and the node with its new operands.
  using Visit = std::function<Replacement(Rewriter&, NodeId old, Node node)>;

  /// Runs the pass of that name over the nodes that are `alive`.
  [[nodiscard]] static Graph run(const char* pass, const Graph& old, const PerNode<bool>& alive, Rules& rules,
                                 const Visit& visit);

  /// Adds a node, unless an equal one may stand for it.
  NodeId add(Node node);
  /// Counts a rule that replaces `from`.
  void fire(Rule rule, const Node& from, const Replacement& to);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  const Node& operator[](NodeId id) const { return graph_[id]; }
  [[nodiscard]] Tables& tables() const { return *graph_.tables; }
  [[nodiscard]] Rules& rules() const { return rules_; }

  /// The new id of a node that has been visited.
  [[nodiscard]] NodeId renamed(NodeId old) const { return renamed_[old]; }
  /// How many users the old nodes had that have become this one.
  [[nodiscard]] int uses(NodeId id) const { return uses_[id]; }

 private:
  Rewriter(const Graph& old, Rules& rules)
      : graph_(old.without_nodes()), rules_(rules), renamed_(old.size(), NodeId::none) {}

  Graph graph_;
  Rules& rules_;
  PerNode<NodeId> renamed_;
  PerNode<int> uses_;
  std::unordered_multimap<std::uint64_t, NodeId> by_digest_;
};

}  // namespace selvage::detail
