// Broadcasts, and what is computed from them alone, repeat their cells. Their stores hold each cell once.
#pragma once

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

/// For each value, the axes that its store can do without, as bits. Kernels read rows, so the last axis is
/// among them only if no other is.
[[nodiscard]] PerNode<unsigned> repeated_axes(const Graph& graph);

/// The cells of a shard that are held, if it repeats along those axes.
[[nodiscard]] Box without_repeats(Box shard, unsigned repeated);

}  // namespace selvage::detail
