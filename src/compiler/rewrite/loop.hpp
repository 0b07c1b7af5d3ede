// The rule that moves transposes out of the loop over steps.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// A step may end by transposing its state, only for the next to transpose it back. This pass keeps such
/// state untransposed in an array of the plan's own, which is filled before the loop and read out after it.
[[nodiscard]] Graph carry_transposes(Graph graph, Rules& rules);

}  // namespace selvage::detail
