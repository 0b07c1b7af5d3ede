// What a program's steps have in common.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// The rule that takes such a node out of the loop.
[[nodiscard]] Rule hoisting_rule(const Node& node);

/// Which values no step changes, as far as the rules let them be hoisted.
[[nodiscard]] std::vector<bool> invariant_values(const Graph& graph, const Rulebook& rules);

/// Where state is transposed at the end of a step, and that leaves fewer transposes in the loop, carries it
/// from step to step untransposed: in an array of the plan's, filled before the loop and emptied after it.
[[nodiscard]] Graph carry_transposes(Graph graph, Rulebook& rules);

/// A graph to which the work of later steps is appended. Invariant values are not repeated.
class Unrolled {
 public:
  Unrolled(Graph& graph, std::vector<bool>& invariant);

  /// The outputs that are the state after that many steps.
  [[nodiscard]] std::vector<ProgramOutput> state_after(Index steps);

  /// How many values a step adds.
  [[nodiscard]] Index step_size() const { return std::ssize(body_); }

 private:
  Graph& graph_;
  std::vector<bool>& invariant_;
  std::vector<Id> body_;
  std::vector<std::vector<ProgramOutput>> states_;
};

}  // namespace selvage::detail
