// From the regions that a sweep needs for one tile, to the tile's copies and calls.
#pragma once

#include "kernels/sweep/tile.hpp"
#include "kernels/sweep/tile_setting.hpp"

namespace selvage::detail {

/// `roots` has the tile's box of each root. Adds to the setting's seams, and raises `ring_bytes` to what it
/// needs.
[[nodiscard]] Tile build_tile(TileSetting& setting, Index tile, const std::vector<Box>& roots,
                              const Regions& regions, Index& ring_bytes);

}  // namespace selvage::detail
