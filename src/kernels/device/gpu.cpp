#include "kernels/device/gpu.hpp"

#include <new>
#include <selvage/kernels/spaces.hpp>

namespace selvage::detail {

#if defined(KOKKOS_ENABLE_CUDA)

Gpu gpu_kind() { return Gpu::cuda; }

int gpu_number() { return ExecutionSpace().cuda_device(); }

void* stream_of(const Queue& queue) {
  const auto* given = static_cast<const ExecutionSpace*>(queue.instance());
  return given != nullptr ? given->cuda_stream() : ExecutionSpace().cuda_stream();
}

void bind_stream(Queue& queue, void* stream) {
  const ExecutionSpace instance(static_cast<cudaStream_t>(stream));
  queue.bind(&instance);
}

void* allocate_unpooled(std::size_t bytes) {
  void* memory = nullptr;
  if (cudaSetDevice(gpu_number()) == cudaSuccess && cudaMalloc(&memory, bytes) == cudaSuccess) return memory;
  static_cast<void>(cudaGetLastError());  // or Kokkos would take the error for one of its own
  throw std::bad_alloc();
}

void free_unpooled(void* memory) { static_cast<void>(cudaFree(memory)); }

#else

Gpu gpu_kind() {
#if defined(KOKKOS_ENABLE_HIP)
  return Gpu::hip;
#elif defined(KOKKOS_ENABLE_SYCL)
  return Gpu::sycl;
#else
  return runs_on_host<ExecutionSpace> ? Gpu::none : Gpu::other;
#endif
}

int gpu_number() { return -1; }

void* stream_of(const Queue& /*queue*/) { return nullptr; }

void bind_stream(Queue& /*queue*/, void* /*stream*/) {}

void* allocate_unpooled(std::size_t bytes) {
#if defined(KOKKOS_ENABLE_HIP)
  void* memory = nullptr;
  if (hipMalloc(&memory, bytes) == hipSuccess) return memory;
  static_cast<void>(hipGetLastError());
  throw std::bad_alloc();
#else
  return Kokkos::kokkos_malloc<MemorySpace>("selvage::messages", bytes);
#endif
}

void free_unpooled(void* memory) {
#if defined(KOKKOS_ENABLE_HIP)
  static_cast<void>(hipFree(memory));
#else
  Kokkos::kokkos_free<MemorySpace>(memory);
#endif
}

#endif

void at_kokkos_finalize(void (*action)()) { Kokkos::push_finalize_hook(action); }

}  // namespace selvage::detail
