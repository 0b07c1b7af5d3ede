// Slabs are values that stand for a part of a larger one, such as a wall or an absorbing layer.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/rewrite/rules.hpp"

namespace selvage::detail {

/// Where a slab lies: its cell i goes with the cell `i + origin` of a value on `grid`.
struct Anchor {
  GridId grid = GridId::none;  ///< none for a value that is no slab
  Point origin = {};

  explicit operator bool() const { return grid != GridId::none; }
  friend bool operator==(const Anchor&, const Anchor&) = default;
};

/// Follows the slices that slabs come from, and the updates that they go into. No result depends on the
/// answer.
[[nodiscard]] PerNode<Anchor> find_anchors(const Graph& graph);

/// If a thin slice is all that keeps an operator from joining the kernel that uses it, the slice's cells are
/// computed again from slices of the operands.
[[nodiscard]] Graph recompute_slabs(const Graph& graph, Rules& rules);

/// If the state of a slab lies on other ranks than the cells that it goes with, this pass keeps it beside
/// those during the loop, in an array of the plan's own.
[[nodiscard]] Graph carry_slabs(Graph graph, Rules& rules);

}  // namespace selvage::detail
