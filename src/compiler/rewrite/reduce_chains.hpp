#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Finds reductions that were written out by hand. In a chain of one operator, such as `a + b + c`, some
/// terms may be all the rotations of an axis, or all its single cells, each equally often. Those become a
/// reduction, and the other terms are applied after it.
[[nodiscard]] Graph reduce_chains(const Graph& graph, Rules& rules);

}  // namespace selvage::detail
