// Which work leaves the loop over steps.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Finds the values that are computed once for a run, and counts the rules that allow it. An invariant value
/// stays in the loop if storing it would take too much memory. With `has_cheap_operators`, it also stays if
/// reading it would take as long as computing it again.
[[nodiscard]] PerNode<bool> find_invariants(const Graph& graph, Rules& rules, bool has_cheap_operators);

/// `broadcast(profile * sin(t))` would have to be made and moved in each step. This pass makes it
/// `broadcast(profile) * sin(t)`, whose broadcast is invariant.
[[nodiscard]] Graph broadcast_operands(const Graph& graph, Rules& rules);

}  // namespace selvage::detail
