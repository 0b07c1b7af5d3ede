// Every movement of data is one question: which cells does each rank need, and who owns them? Both ends of a
// message work out the answer from the decompositions alone, in time proportional to their peers.
#pragma once

#include <functional>
#include <selvage/geometry/per_axis.hpp>
#include <span>
#include <utility>
#include <vector>

#include "geometry/decomposition.hpp"
#include "schedule/axis_map.hpp"

namespace selvage::detail {

/// How the cells of one target are filled from the source.
struct Need {
  Decomposition target;
  std::vector<AxisMap> maps;

  /// Given a shard that is not empty, returns the disjoint boxes to fill for its rank. By default, the shard.
  std::function<std::vector<Box>(const Box& shard)> wanted = {};

  /// How far those boxes can reach below and above the shard.
  Point below = {};
  Point above = {};
};

/// The place, after those of the walls, of the constant for targets that have no source.
inline constexpr int hole_constant = 2 * max_axes;

/// One box copy: the product of a run on each axis. Indices are global.
struct Piece {
  int need = 0;
  PerAxis<Run> runs;
  bool negate = false;
  int constant = -1;  ///< `2 * axis + side` of the wall whose constant fills it
  int region = -1;    ///< in a message, the region that it reads; `from` then counts within that region
  int part = 0;       ///< which of several sources it reads

  /// The runs are on the source's axes. If a seam turns those, this has the target's axis for each.
  Point target_axes = {};

  /// Adds the run on the next axis.
  void add(const Run& run);

  /// The least box around the cells that it reads.
  [[nodiscard]] Box source() const;

  [[nodiscard]] Index target_axis(int axis) const { return target_axes.empty() ? axis : target_axes[axis]; }

  /// The least box around the cells that it fills.
  [[nodiscard]] Box targets() const;

  /// The part that reads the cells of a box. There must be some.
  [[nodiscard]] Piece reading(const Box& cells) const;
};

/// Calls `visit` with each repeat along one axis.
template <class Visit>
void for_each_repeat(PerAxis<Run> runs, int axis, const Visit& visit) {
  Run& run = runs[axis];
  for (Index left = std::exchange(run.repeats, 1); left > 0; --left, run.to += run.period) visit(runs);
}

/// Splits the runs into parts that each take at most `loops` nested loops to copy, and calls `visit` with
/// each. `loops` must be at least the number of axes.
void for_each_nest(const PerAxis<Run>& runs, int loops,
                   const std::function<void(const PerAxis<Run>&)>& visit);

/// The pieces that fill a box, whoever owns their sources. Each fits the loops of one copy.
[[nodiscard]] std::vector<Piece> pieces_of(const Box& box, std::span<const AxisMap> maps);

/// Cuts the pieces so that the result starts with one piece for each need, all of one shape. Those read the
/// same rows and write the same places within a row, so one kernel can copy them together. If the needs have
/// no such cells in common, the pieces are returned unchanged.
[[nodiscard]] std::vector<Piece> with_common_core(const std::vector<Piece>& pieces);

/// Source cells that travel, as a slice on each axis.
using Region = PerAxis<Stride>;

[[nodiscard]] Index cells_of(const Region& region);

/// Everything that goes one way between this rank and a peer. A cell is sent once, however many targets it
/// has.
struct Message {
  int peer = 0;
  std::vector<Region> regions;
  std::vector<Piece> pieces;  ///< only in a message that is received

  [[nodiscard]] Index cells() const;
};

/// The message that carries what the pieces read. `needs` may be left empty if no run skips source cells.
[[nodiscard]] Message make_message(int peer, const std::vector<Piece>& pieces, std::span<const Need> needs,
                                   bool receiving);

/// One rank's part in filling targets from one source. Messages are in ascending order of peer.
struct Schedule {
  std::vector<Piece> local;
  std::vector<Message> sends;
  std::vector<Message> receives;
};

[[nodiscard]] Schedule make_schedule(const Decomposition& source, std::span<const Need> needs, int rank);

/// The schedule for a source that every rank holds.
[[nodiscard]] Schedule local_schedule(std::span<const Need> needs, int rank);

}  // namespace selvage::detail
