// Any run of shifts, slices, transposes and broadcasts, as one way to index the value that it starts from.
#pragma once

#include <optional>

#include "compiler/graph/graph.hpp"
#include "schedule/axis_map.hpp"

namespace selvage::detail {

/// On one axis of the source, the reader's cell i reads `start + step * i[axis]`.
struct AxisAccess {
  int axis = -1;  ///< the reader's; with -1 the index is `start`
  Index start = 0;
  Index step = 1;
  WallId low = WallId::none;  ///< the walls that those indices cross
  WallId high = WallId::none;

  [[nodiscard]] bool crosses() const { return low != WallId::none || high != WallId::none; }
  [[nodiscard]] bool wraps() const { return low == WallId::periodic || high == WallId::periodic; }
};

/// How one value, the reader, indexes another, the source. Walls apply from the source's first axis to its
/// last.
struct Access {
  Shape shape;  ///< the reader's
  Box span;     ///< holds the offsets that it reads around each of its cells
  PerAxis<AxisAccess> along;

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

  /// Composes this access to a movement with the movement itself. The result reads the movement's operand.
  /// There is none if one access cannot describe both.
  [[nodiscard]] std::optional<Access> through(const Graph& graph, const Node& movement) const;
};

/// The map from indices that may lie past those walls, or past none, to cells or constants.
[[nodiscard]] AxisMap past_walls(const Tables& tables, Index extent, Index amount, WallId low, WallId high);

/// The map for one axis of a source with that extent.
[[nodiscard]] AxisMap map_of(const Tables& tables, const Access& access, int axis, Index extent);

/// About how many cells a few ranks would fetch from others, to read a value on the grid `source` for the
/// cells at `offsets` from their shards of the grid `reader`. It is the same on every rank.
[[nodiscard]] double remote_cells(const Tables& tables, GridId source, const Access& access, GridId reader,
                                  const Box& offsets);

}  // namespace selvage::detail
