// Runs a sweep tile by tile, as copies and calls of kernels. The back end supplies the kernels.
#pragma once

#include <selvage/kernels/block.hpp>

#include "kernels/sweep/backend.hpp"
#include "kernels/sweep/machine.hpp"

namespace selvage::detail {

/// `kernels` has the code for each chain and map of the sweep's body, and null for its other kernels.
[[nodiscard]] std::unique_ptr<BoundSweep> bind_tiled(const SweepSite& site, const Sweep& sweep,
                                                     const Machine& machine,
                                                     std::vector<const MapKernel*> kernels, Arena& scratch);

}  // namespace selvage::detail
