// The rules that let a sweep do small things on its way, which would otherwise take a pass each.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Updates in a row that each set one cell, or each add to one, become a scatter.
[[nodiscard]] Graph merge_point_updates(const Graph& graph, Rules& rules);

/// A reduction to one cell becomes a partial result, which a sweep can make, and an all-reduce.
[[nodiscard]] Graph fuse_reductions(const Graph& graph, Rules& rules);

/// A field may wait for a reduction, as for a time step from the largest speed. The operators that both use
/// would then be stored between two sweeps. If they are cheap and read only inputs, the reduction gets copies
/// of them. No pass that shares equal values may follow this one.
[[nodiscard]] Graph recompute_reduced(const Graph& graph, Rules& rules);

}  // namespace selvage::detail
