// A GPU for machines that have none. It compiles the generated CUDA text as C++, and runs it on the host.
#pragma once

#include <map>

#include "kernels/codegen/cuda/device.hpp"

namespace selvage::test {

/// While one lives, plans whose communicator takes the device's path generate CUDA and run it on fibers.
/// Blocks and threads run in a random order, and shared memory starts as NaNs. In a program that has the
/// address sanitizer, the kernels get it too.
struct FiberGpu {
  explicit FiberGpu(unsigned seed = 0);
  FiberGpu(const FiberGpu&) = delete;
  FiberGpu& operator=(const FiberGpu&) = delete;
  ~FiberGpu();

  detail::codegen::GpuLimits limits;

  /// Is called with each source that is compiled. It says whether that spills, or throws.
  std::function<bool(const std::string& source)> judge = [](const std::string&) { return false; };
  bool fails_to_load = false;

  /// By the end of the kernel's name, such as "rim". A replayed graph also counts, as "graph".
  std::map<std::string, Index> launches;

 private:
  detail::codegen::CudaOpener before_;
};

}  // namespace selvage::test
