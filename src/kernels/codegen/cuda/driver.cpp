// A real GPU, through CUDA's driver. Kokkos links that already.
#include <cuda.h>

#include "base/text.hpp"
#include "kernels/codegen/cuda/nvrtc.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail::codegen {

namespace {

void check_driver(const char* call, CUresult status) {
  const char* text = "an unknown error";
  if (status == CUDA_SUCCESS) return;
  cuGetErrorString(status, &text);
  fail("{} failed: {}", call, text != nullptr ? text : "an unknown error");
}

class DriverDevice final : public CudaDevice {
 public:
  DriverDevice() {
    check_driver("cuInit", cuInit(0));
    check_driver("cuDeviceGet", cuDeviceGet(&device_, gpu_number()));
    // The CUDA runtime, and so Kokkos, works in the same context.
    check_driver("cuDevicePrimaryCtxRetain", cuDevicePrimaryCtxRetain(&context_, device_));
  }

  ~DriverDevice() override { cuDevicePrimaryCtxRelease(device_); }

  [[nodiscard]] GpuLimits limits() const override {
    const Index transfers = 2000 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    const Index bus_bytes = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
    const Index floats_per_cycle = architecture() <= 80 ? 64 : 128;
    return {.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .block_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .resident_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
            .registers = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
            .shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            .doubles_per_cycle =
                floats_per_cycle / attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
            .cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
            .hertz = 1000 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
            // A copy reaches about nine tenths of the peak.
            .bytes_per_second = transfers * bus_bytes / 10 * 9};
  }

  [[nodiscard]] std::string target() const override { return nvrtc_target(architecture()); }

  [[nodiscard]] Cubin compile(const std::string& source) const override {
    return compile_by_nvrtc(source, architecture());
  }

  [[nodiscard]] Module load(const std::string& image) const override {
    enter();
    CUmodule loaded = nullptr;
    check_driver("cuModuleLoadData", cuModuleLoadData(&loaded, image.data()));
    const std::shared_ptr<CUmod_st> module(loaded, [context = context_](CUmodule unused) {
      // Its kernels may still be queued. At the end of a process these calls fail, which does no harm.
      if (cuCtxSetCurrent(context) == CUDA_SUCCESS && cuCtxSynchronize() == CUDA_SUCCESS)
        cuModuleUnload(unused);
    });
    return [module](const std::string& name, Index shared_bytes) -> void* {
      CUfunction function = nullptr;
      check_driver("cuModuleGetFunction", cuModuleGetFunction(&function, module.get(), name.c_str()));
      check_driver("cuFuncSetAttribute",
                   cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      static_cast<int>(shared_bytes)));
      return function;
    };
  }

  void launch(const KernelLaunch& launch, void* stream) const override {
    enter();
    void* parameter = const_cast<Index*>(launch.words.data());
    check_driver("cuLaunchKernel", cuLaunchKernel(static_cast<CUfunction>(launch.function), launch.blocks, 1,
                                                  1, launch.threads, 1, 1, launch.shared_bytes,
                                                  static_cast<CUstream>(stream), &parameter, nullptr));
  }

  [[nodiscard]] Graph graph_of(std::span<const KernelLaunch> launches) const override {
    enter();
    CUgraph draft = nullptr;
    check_driver("cuGraphCreate", cuGraphCreate(&draft, 0));
    const std::unique_ptr<CUgraph_st, CUresult (*)(CUgraph)> owner(draft, cuGraphDestroy);
    for (CUgraphNode last = nullptr; const KernelLaunch& launch : launches) {
      void* parameter = const_cast<Index*>(launch.words.data());
      CUDA_KERNEL_NODE_PARAMS node = {};
      node.func = static_cast<CUfunction>(launch.function);
      node.gridDimX = launch.blocks;
      node.blockDimX = launch.threads;
      node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
      node.sharedMemBytes = launch.shared_bytes;
      node.kernelParams = &parameter;
      CUgraphNode before = last;
      check_driver("cuGraphAddKernelNode",
                   cuGraphAddKernelNode(&last, draft, before != nullptr ? &before : nullptr,
                                        before != nullptr ? 1 : 0, &node));
    }
    CUgraphExec made = nullptr;
    check_driver("cuGraphInstantiate", cuGraphInstantiateWithFlags(&made, draft, 0));
    return [this, graph = std::shared_ptr<CUgraphExec_st>(made, cuGraphExecDestroy)](void* stream) {
      enter();
      check_driver("cuGraphLaunch", cuGraphLaunch(graph.get(), static_cast<CUstream>(stream)));
    };
  }

 private:
  /// The calling thread may be one that has not used CUDA yet.
  void enter() const { check_driver("cuCtxSetCurrent", cuCtxSetCurrent(context_)); }

  [[nodiscard]] Index attribute(CUdevice_attribute which) const {
    int value = 0;
    check_driver("cuDeviceGetAttribute", cuDeviceGetAttribute(&value, which, device_));
    return value;
  }

  [[nodiscard]] int architecture() const {
    return static_cast<int>(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  }

  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

}  // namespace

std::unique_ptr<CudaDevice> open_by_driver() { return std::make_unique<DriverDevice>(); }

}  // namespace selvage::detail::codegen
