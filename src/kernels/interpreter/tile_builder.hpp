// From the cells that a sweep needs for one tile, to the tile's copies and calls.
#pragma once

#include <functional>

#include "base/arena.hpp"
#include "compiler/procedure/regions.hpp"
#include "kernels/interpreter/tile.hpp"
#include "kernels/interpreter/tile_grid.hpp"

namespace selvage::detail {

/// What the tiles of one sweep on one rank share.
///
/// State is written in place. A tile reads old cells from the array only if no tile can have overwritten them
/// by then. All others are seams, which are copied aside before any tile runs.
struct TileSetting {
  const Tables& tables;
  const Sweep& sweep;
  const TileGrid& grid;
  Space space;
  Lags lags;
  std::vector<const MapKernel*> kernels = {};  ///< null for a copy

  std::map<int, Layout> stores = {};              ///< this rank's shards
  std::map<int, CellType> types = {};             ///< of the stores
  std::vector<std::vector<Layout>> patches = {};  ///< for each value: the cells of other ranks
  std::map<int, Address> walls = {};              ///< the constants, by side

  std::vector<Index> turns = {};  ///< of each tile; those of one turn may run at once
  bool exceeds_cache = false;     ///< the shards are too large for any
  int ring_slot = 0;
  int seam_slot = 0;
  Shelf seam_shelf = {};
  std::vector<Copy> seams = {};
};

/// `roots` are the tile's boxes of them. Adds to the setting's seams, and raises `ring_bytes` to what it
/// needs.
[[nodiscard]] Tile build_tile(TileSetting& setting, Index tile, const std::vector<Box>& roots,
                              const Regions& regions, Index& ring_bytes);

}  // namespace selvage::detail
