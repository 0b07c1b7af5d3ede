// Any run of shifts, slices, transposes and broadcasts, as one way to index the value that it starts from.
#pragma once

#include <optional>

#include "compiler/graph/graph.hpp"
#include "schedule/axis_map.hpp"

namespace selvage::detail {

/// On one axis of the source, the reader's cell i reads `start + step * i[axis]`.
struct Along {
  int axis = -1;  ///< the reader's; with -1 the index is `start`
  Index start = 0;
  Index step = 1;
  int low = no_side;  ///< the sides that those indices cross
  int high = no_side;

  [[nodiscard]] bool crosses() const { return low != no_side || high != no_side; }
  [[nodiscard]] bool wraps() const { return low == periodic_side || high == periodic_side; }
};

/// Walls apply from the source's first axis to its last.
struct Access {
  Shape shape;  ///< the reader's
  Box span;     ///< holds the offsets that it reads around each of its cells
  PerAxis<Along> along;

  /// Each cell reads the source's cell of the same index.
  [[nodiscard]] static Access identity(const Shape& shape);

  /// The access of a map to the operand of a window.
  [[nodiscard]] static Access of_window(const Graph& graph, const Node& window);

  /// Whether every cell reads at the same offset.
  [[nodiscard]] bool is_uniform() const;

  /// Whether it reads nothing but cells of the source, as they are.
  [[nodiscard]] bool is_plain(const Tables& tables) const;

  /// The source's indices that are read, which may lie past its ends.
  [[nodiscard]] Box reads() const;

  /// This access to a movement, as an access to its operand, if there is one.
  [[nodiscard]] std::optional<Access> through(const Graph& graph, const Node& movement) const;
};

/// The map from indices that may lie past those sides, or past none, to cells or constants.
[[nodiscard]] AxisMap past_sides(const Tables& tables, Index extent, Index amount, int low, int high);

/// The map for one axis of a source with that extent.
[[nodiscard]] AxisMap map_of(const Tables& tables, const Access& access, int axis, Index extent);

/// About how many cells a few ranks would fetch from others, to read a value at the place `source` for the
/// cells at `offsets` from their shards of the place `reader`. It is the same on every rank.
[[nodiscard]] double remote_cells(const Tables& tables, int source, const Access& access, int reader,
                                  const Box& offsets);

}  // namespace selvage::detail
