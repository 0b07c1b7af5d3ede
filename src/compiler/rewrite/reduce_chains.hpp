#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// In each chain of one operator, replaces the terms that are all rotations of an axis, or all its single
/// cells, each equally often, by a reduction. The other terms are applied after it.
[[nodiscard]] Graph reduce_chains(const Graph& graph, Rulebook& rules);

}  // namespace selvage::detail
