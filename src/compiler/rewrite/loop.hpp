// The rules that move work out of the loop over steps.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Finds the loop-invariant values, as far as the rules allow them to be hoisted, and counts those rules.
[[nodiscard]] PerNode<bool> find_invariants(const Graph& graph, Rules& rules);

/// A step may end by transposing its state, only for the next to transpose it back. This pass keeps such
/// state untransposed in an array of the plan's own, which is filled before the loop and read out after it.
[[nodiscard]] Graph carry_transposes(Graph graph, Rules& rules);

}  // namespace selvage::detail
