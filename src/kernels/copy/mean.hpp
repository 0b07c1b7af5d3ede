#pragma once

#include "kernels/copy/copy.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::detail {

/// `cells` holds some layers of floating or complex cells, one after another. Replaces each cell of the first
/// by the mean of that cell in all of them, summed in their order. The mean of equal values is that value. On
/// a device it is ordered on `instance`, and may return before it is done.
void average_layers(std::byte* cells, Index layer_bytes, int layers, CellType type, Space space,
                    const void* instance);

}  // namespace selvage::detail
