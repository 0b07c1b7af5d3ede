// A split divides a value into phases. Along an axis with the factor f, phase p has the cells p, p + f, and
// so on. Red and black cells are phases, and so are the lanes of a short axis. Each phase is a value of its
// own, so that kernels read it with no steps, and compute just the phases that are needed.
#pragma once

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

struct Split {
  Point factors;
  int dropped = -1;  ///< an axis whose factor is its extent, and which the phases lack

  /// The split that leaves a value with that many axes whole.
  [[nodiscard]] static Split whole(int axes) { return {Point::filled(axes, 1)}; }
  /// The split into the lanes of an axis.
  [[nodiscard]] static Split lanes(const Shape& shape, int axis);

  [[nodiscard]] bool is_whole() const { return *this == whole(factors.axes()); }
  /// The phases that have cells.
  [[nodiscard]] std::vector<Point> phases(const Shape& shape) const;
  [[nodiscard]] Selection selection(const Shape& shape, const Point& phase) const;

  friend bool operator==(const Split&, const Split&) = default;
};

/// How the operands must be split to give the phases of a node, if there is a way. A split that drops an axis
/// leaves the steps of slices and updates as they are, and any other removes them.
[[nodiscard]] std::optional<std::vector<Split>> operand_splits(const Graph& graph, const Node& node,
                                                               const Split& split);

/// How a graph is to be rebuilt from phases.
struct Splitting {
  /// For each node that is computed in phases, their split.
  PerNode<std::optional<Split>> of_nodes;
  /// For each node that is computed whole but from phases of its first operand, their split.
  PerNode<std::optional<Split>> of_operands;
  /// The outputs that are written in phases, through views.
  std::map<StoreId, Split> of_stores;
};

/// Builds that graph. There is none if it would be far larger.
[[nodiscard]] std::optional<Graph> in_phases(const Graph& graph, const Splitting& splitting);

}  // namespace selvage::detail
