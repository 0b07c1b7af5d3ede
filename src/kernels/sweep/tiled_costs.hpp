// Models of the time that a tiled sweep takes on the largest shard.
#pragma once

#include <string>

#include "kernels/sweep/tiling.hpp"

namespace selvage::detail {

/// Tiles overlap more as a block deepens, but each is loaded from memory, and waits for an exchange, less
/// often. A kernel takes `kernel_seconds` for each byte that it writes in cache.
[[nodiscard]] double host_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine,
                                  double kernel_seconds);

/// Every load and every kernel is a launch, and a pass through the device's memory.
[[nodiscard]] double device_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine);

/// ", in tiles of up to 64x512, 4 rows at a time"
[[nodiscard]] std::string tiles_text(const Tables& tables, const Sweep& sweep, const Machine& machine);

}  // namespace selvage::detail
