#include "kernels/gpu.hpp"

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

#else

Gpu gpu_kind() {
#if defined(KOKKOS_ENABLE_HIP)
  return Gpu::hip;
#else
  return runs_on_host<ExecutionSpace> ? Gpu::none : Gpu::other;
#endif
}

int gpu_number() { return -1; }

void* stream_of(const Queue& /*queue*/) { return nullptr; }

void bind_stream(Queue& /*queue*/, void* /*stream*/) {}

#endif

void at_kokkos_finalize(void (*action)()) { Kokkos::push_finalize_hook(action); }

}  // namespace selvage::detail
