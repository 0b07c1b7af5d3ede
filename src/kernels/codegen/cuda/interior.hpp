#pragma once

#include "kernels/codegen/cuda/block_shape.hpp"
#include "kernels/sweep/backend.hpp"

namespace selvage::detail::codegen {

/// The cells of the sweep's grid whose tiles the interior's kernel can do on one rank. `roots` are the boxes
/// that the rank writes. Across the threads of a block, the result has whole tiles. It may be empty.
[[nodiscard]] Box interior_of(const SweepSite& site, const Sweep& sweep, const BlockShape& block,
                              const std::vector<Box>& roots);

}  // namespace selvage::detail::codegen
