#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Shrinks and lowers multi-ops, then shares and folds values until no rule applies.
[[nodiscard]] Graph simplify(const Graph& graph, Rules& rules);

}  // namespace selvage::detail
