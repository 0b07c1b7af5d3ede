// Runs the generated kernels of a sweep on one rank.
#pragma once

#include "kernels/codegen/cuda/source.hpp"
#include "kernels/sweep/backend.hpp"

namespace selvage::detail::codegen {

/// What the sweeps of one plan launch their kernels through.
struct Launcher {
  std::shared_ptr<const CudaDevice> device;
  GpuLimits limits;
  CudaDevice::Module module = {};

  /// If there is one, launches are added to it, and not made.
  std::vector<KernelLaunch>* recording = nullptr;
};

/// All but the site must outlive the result.
[[nodiscard]] std::unique_ptr<BoundSweep> bind_launches(const SweepSite& site, const Sweep& sweep,
                                                        const BlockShape& block, const SweepSource& source,
                                                        const Launcher& launcher);

}  // namespace selvage::detail::codegen
