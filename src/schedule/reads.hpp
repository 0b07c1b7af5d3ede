// Schedules for reads that are given as box copies, where a map on each axis cannot describe them, and for
// decompositions without straight cuts.
#pragma once

#include "schedule/schedule.hpp"

namespace selvage::detail {

/// What the ranks read of some sources.
struct Reads {
  const Decomposition& readers;

  /// Returns the pieces that a rank needs, given its shard, which is not empty. What fills a target must not
  /// depend on the shard, so that the pieces of the whole domain tell who reads a cell.
  std::function<std::vector<Piece>(const Box& shard)> pieces;

  /// How far the targets lie from the shard at most, on each axis.
  Point reach;

  /// Whether a target whose source no rank owns gets the `hole_constant`. Otherwise it is left as it is.
  bool fills_holes = false;

  /// If the pieces of the whole domain do not cover the targets of all shards, pieces that do.
  std::optional<std::vector<Piece>> all = {};
};

/// Returns a schedule for each source. The `part` of a piece says which one it reads.
[[nodiscard]] std::vector<Schedule> make_schedules(std::span<const Decomposition> sources, const Reads& reads,
                                                   int rank);

/// The piece that copies a box to the same indices.
[[nodiscard]] Piece same_cells(const Box& box);

}  // namespace selvage::detail
