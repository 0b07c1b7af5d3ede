// Models of the time that a tiled sweep takes on the largest shard.
#pragma once

#include <string>

#include "kernels/sweep/tiling.hpp"

namespace selvage::detail {

/// The shape that no shard of the sweep's grid exceeds.
[[nodiscard]] Shape largest_shape(const Tables& tables, const Sweep& sweep);

/// The seconds that a kernel takes for each byte that it writes in cache.
using KernelSeconds = double (*)(const Kernel& kernel);

/// Those of a copy, or of a map, about which nothing is known.
[[nodiscard]] double map_seconds(const Kernel& kernel);

/// Tiles overlap more as a block deepens, but each is loaded from memory, and waits for an exchange, less
/// often.
[[nodiscard]] double host_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine,
                                  KernelSeconds kernel_seconds);

/// Every load and every kernel is a launch, and a pass through the device's memory.
[[nodiscard]] double device_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine);

/// ", in tiles of up to 64x512, 4 rows at a time"
[[nodiscard]] std::string tiles_text(const Tables& tables, const Sweep& sweep, const Machine& machine);

}  // namespace selvage::detail
