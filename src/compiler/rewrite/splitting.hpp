// The two rules that split values into phases. Both need the graph's state to have been found.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Makes each lane of a short axis a value of its own. There is no result if no axis gains by it.
[[nodiscard]] std::optional<Graph> unroll_axes(const Graph& graph, Rules& rules);

/// Computes what slices with steps read, and what updates with steps write, phase by phase.
[[nodiscard]] std::optional<Graph> split_strides(const Graph& graph, Rules& rules);

}  // namespace selvage::detail
