// Updates in place. An update of a part of a level can write that part into the level's own memory, and so
// cost only its part, if nothing reads the old cells there afterwards.
#pragma once

#include "compiler/procedure/regions.hpp"
#include "kernels/sweep/tiling.hpp"

namespace selvage::detail {

/// For each level, the one whose memory it takes over within one tile, or none. That is the base of an
/// update, or the source of a plain copy. Without `lags`, the tile runs each invocation whole.
[[nodiscard]] PerLevel<LevelId> find_aliases(const Sweep& sweep, const Regions& regions, const Lags* lags);

}  // namespace selvage::detail
