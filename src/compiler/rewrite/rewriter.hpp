#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Builds a graph from the live nodes of another, first to last, so that a rule sees rewritten operands.
class Rewriter {
 public:
  /// Gets a node's old number and the node with its new operands, and returns its new number.
  using Visit = std::function<Id(Rewriter&, Id old, Node node)>;

  /// `alive` says which nodes to visit.
  [[nodiscard]] static Graph run(const Graph& old, const std::vector<bool>& alive, Rulebook& rules,
                                 const Visit& visit);

  /// Adds a node, unless it is an alias, or may share an equal one.
  Id add(Node node);

  /// Counts a rule that makes `to` of `from`.
  void fire(Rule rule, const Node& from, const Node& to);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  const Node& operator[](Id id) const { return graph_[id]; }
  [[nodiscard]] Tables& tables() const { return *graph_.tables; }
  [[nodiscard]] Rulebook& rules() const { return rules_; }

  /// The new number of a node that has been visited.
  [[nodiscard]] Id now(Id old) const { return now_[old]; }

  /// How many users the nodes had that have become this one.
  [[nodiscard]] int uses(Id id) const { return uses_[id]; }

 private:
  Rewriter(const Graph& old, Rulebook& rules);

  Graph graph_;
  Rulebook& rules_;
  std::vector<Id> now_;
  std::vector<int> uses_;
  std::unordered_multimap<std::uint64_t, Id> known_;
};

/// A rule on one node: what replaces it, if the rule matches. It may add the replacement's operands.
using Fold = std::optional<Node> (*)(Rewriter&, const Node&);

[[nodiscard]] inline Node alias_of(Id id) { return {.op = Op::alias, .operands = {id}}; }

}  // namespace selvage::detail
