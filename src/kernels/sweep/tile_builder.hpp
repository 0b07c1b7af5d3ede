// From the regions that a sweep needs for one tile, to the tile's copies and calls.
#pragma once

#include "compiler/procedure/regions.hpp"
#include "kernels/sweep/backend.hpp"
#include "kernels/sweep/tile.hpp"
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
  std::vector<const MapKernel*> kernels;  ///< for each of the body's; null for a copy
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
};

/// `roots` has the tile's box of each root. Adds to the setting's seams, and raises `ring_bytes` to what it
/// needs.
[[nodiscard]] Tile build_tile(TileSetting& setting, Index tile, const std::vector<Box>& roots,
                              const Regions& regions, Index& ring_bytes);

}  // namespace selvage::detail
