// What differs between the back ends of Kokkos.
#pragma once

#include "comm/transport/aware_mpi.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// That of the default execution space.
[[nodiscard]] Gpu gpu_kind();

/// The CUDA device that Kokkos uses, or -1.
[[nodiscard]] int gpu_number();

/// The queue's CUDA stream, or null.
[[nodiscard]] void* stream_of(const Queue& queue);

/// Makes it a queue on that CUDA stream. On other back ends it stays as it is.
void bind_stream(Queue& queue, void* stream);

/// Device memory that other processes can map, as a GPU-aware MPI does. Kokkos may take its own from a
/// stream-ordered pool, by cudaMallocAsync in versions 4.2 to 4.4, and Cray MPICH cannot share that.
[[nodiscard]] void* allocate_unpooled(std::size_t bytes);
void free_unpooled(void* memory);

/// Has `action` called at the start of Kokkos::finalize.
void at_kokkos_finalize(void (*action)());

}  // namespace selvage::detail
