// What the CUDA back end needs of a GPU and its compiler. The tests supply one that runs on the host.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <selvage/geometry/indices.hpp>

namespace selvage::detail::codegen {

/// The defaults are those of an H100. Every member is an `Index`, so that ranks can agree on the least.
struct GpuLimits {
  Index multiprocessors = 132;
  Index block_threads = 1024;
  Index resident_threads = 2048;  ///< on one multiprocessor, as are the next three
  Index registers = 65536;
  Index shared_bytes = Index{227} << 10;
  Index doubles_per_cycle = 64;
  Index cache_bytes = Index{50} << 20;
  Index hertz = 1'750'000'000;
  Index bytes_per_second = 3'000'000'000'000;
};

struct Cubin {
  std::string image;
  bool spills = false;  ///< some kernel has too few registers
};

/// One launch of a kernel whose only parameter is a struct of 64-bit words.
struct KernelLaunch {
  void* function = nullptr;
  Index blocks = 0;
  Index threads = 0;
  Index shared_bytes = 0;
  std::vector<Index> words = {};
};

/// Streams are a `cudaStream_t`. All calls throw if they fail.
class CudaDevice {
 public:
  /// Gives the kernel of that name, which will be launched with so much shared memory. The code stays loaded
  /// while this lives.
  using Module = std::function<void*(const std::string& name, Index shared_bytes)>;

  /// Makes some launches again, one after the other, on a stream.
  using Graph = std::function<void(void* stream)>;

  CudaDevice() = default;
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  virtual ~CudaDevice() = default;

  [[nodiscard]] virtual GpuLimits limits() const = 0;

  /// Everything but the source that compiled code depends on.
  [[nodiscard]] virtual std::string target() const = 0;
  [[nodiscard]] virtual Cubin compile(const std::string& source) const = 0;
  [[nodiscard]] virtual Module load(const std::string& image) const = 0;

  virtual void launch(const KernelLaunch& launch, void* stream) const = 0;
  [[nodiscard]] virtual Graph graph_of(std::span<const KernelLaunch> launches) const = 0;
};

using CudaOpener = std::unique_ptr<CudaDevice> (*)();

/// Opens the GPU that Kokkos uses. It is null in a build with no NVRTC, unless a test has set it.
extern CudaOpener open_cuda_device;

/// This is defined only in a build that found NVRTC and a Kokkos for CUDA.
[[nodiscard]] std::unique_ptr<CudaDevice> open_by_driver();

}  // namespace selvage::detail::codegen
