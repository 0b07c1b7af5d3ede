// How the threads of a block share a sweep.
//
// A thread has a position x in the sweep's grid, and computes one cell of each level, at a fixed offset from
// x. A block that *streams* has threads across all axes but the first, and moves them along that one a plane
// at a time. A thread keeps the cells that it reads again in registers. Those that other threads read pass
// through shared memory. Loads go straight to the device's memory, whose cache serves the neighbours.
#pragma once

#include "compiler/procedure/sweep.hpp"

namespace selvage::detail::codegen {

/// Cells of a load that a thread keeps in registers: the newest, and those of some planes before it.
struct Column {
  LevelId level;
  Point at;  ///< the newest cell's offset from the thread
  Index ages = 0;

  /// Just slabs and windows read it, so it need only be loaded where they lie.
  bool is_occasional = false;
};

/// A level that kernels compute.
struct LevelPlace {
  Point at = {};            ///< the offset from a thread of the cell that it computes
  Box needs = {};           ///< a tile needs the cells at these offsets from its own
  Index ages = 0;           ///< the earlier planes that stay in registers
  Index planes = 0;         ///< in shared memory
  Index shared_offset = 0;  ///< in bytes for each thread
};

/// Where an invocation finds the cell of one argument.
struct CellRead {
  int column = -1;  ///< for a load
  Point away = {};  ///< the cell's offset from the newest one that this thread has of that level or column
  Box turned = {};  ///< a wall may turn the read to these offsets from that cell
  PerAxis<std::array<bool, 2>> crosses = {};  ///< whether it can pass the wall on each side
  bool is_shared = false;
};

struct ThreadMapping {
  /// The body must have no `obstacle_to_code`. To stream, it needs two axes.
  ThreadMapping(const Tables& tables, const Sweep& sweep, bool streaming);

  /// The first axis that has threads across it.
  [[nodiscard]] int first_lateral() const { return streams ? 1 : 0; }

  /// Whether a root can be written over the old cells of its store, whichever blocks have run.
  [[nodiscard]] bool works_in_place(const Sweep& sweep, const Root& root) const;

  bool streams;
  PerLevel<LevelPlace> levels;
  std::vector<Column> columns;
  std::vector<std::vector<CellRead>> reads;  ///< for each source of each invocation
  std::vector<bool> waits;  ///< whether a barrier precedes each invocation, in a block that does not stream

  /// A block needs threads at these offsets from its tile's cells. Along a streamed axis, it starts so early.
  Box halo;
  Index shared_bytes = 0;  ///< for each thread
};

/// The axes, as bits, along which an invocation computes only a part of the sweep's cells.
[[nodiscard]] unsigned partial_axes(const Sweep& sweep, const Invocation& invocation);

/// Why no code is generated for a body, or null.
[[nodiscard]] const char* obstacle_to_code(const SweepBody& body);

}  // namespace selvage::detail::codegen
