#pragma once

#include "compiler/procedure/regions.hpp"
#include "geometry/box_set.hpp"
#include "kernels/sweep/backend.hpp"
#include "kernels/sweep/tile_grid.hpp"

namespace selvage::detail {

/// What the tiles of one sweep on one rank share.
///
/// State is written in place. A tile reads old cells from the store only if no tile can have overwritten them
/// by then. The others are seams, which are copied aside before any tile runs.
struct TileSetting {
  const Graph& graph;
  const Sweep& sweep;
  Space space;
  Lags lags;
  std::vector<const MapKernel*> kernels;  ///< for each of the body's; null if it only copies
  Index step_bytes;                       ///< as in `SweepSite`

  std::map<StoreId, Layout> stores = {};  ///< this rank's shards
  PerLevel<Patches> patches = {};
  std::map<WallId, Address> walls = {};  ///< their constants

  TileGrid grid = {};
  std::vector<Index> turns = {};  ///< of each tile; those of one turn may run at once
  bool exceeds_cache = false;     ///< the shards are too large for any cache
  int ring_slot = 0;
  int seam_slot = 0;
  Arena* seam_arena = nullptr;
  std::vector<Copy> seams = {};

  /// The running totals of partial results. They come before the rings of each worker.
  std::map<LevelId, Index> totals = {};
  Index totals_bytes = 0;

  /// Where a store lies in one step of the sweep.
  [[nodiscard]] Layout layout_of(StoreId store, Index step) const {
    Layout layout = stores.at(store);
    if (has_step_copies(graph, sweep, store)) layout.address.offset += (step + 1) * step_bytes;
    return layout;
  }
  [[nodiscard]] Layout layout_of(const Writing& writing) const {
    return layout_of(sweep.body->roots[writing.root].store, writing.step);
  }
};

}  // namespace selvage::detail
