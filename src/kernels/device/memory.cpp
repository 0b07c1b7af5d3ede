#include "kernels/device/memory.hpp"

#include <sys/mman.h>

#include <selvage/kernels/spaces.hpp>

#include "base/text.hpp"
#include "comm/context/context.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail {

Space default_space() { return runs_on_host<ExecutionSpace> ? Space::host : Space::device; }

bool kokkos_running() { return Kokkos::is_initialized(); }

void ensure_kokkos(const char* call) {
  if (kokkos_running()) return;
  static bool started = false;
  if (started || kokkos_finalized())
    fail("{}: Kokkos has been finalized; use arrays, and a device's cells, before that", call);
  start_kokkos(nullptr, nullptr);
  started = true;
  at_mpi_finalize([] {
    if (kokkos_running()) stop_kokkos();
  });
}

void start_kokkos(int* argc, char** argv) {
  if (argc != nullptr) {
    Kokkos::initialize(*argc, argv);
  } else {
    Kokkos::initialize();
  }
}

void stop_kokkos() { Kokkos::finalize(); }

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

template <MemoryKind Kind>
using BufferSpace = std::conditional_t<Kind == MemoryKind::pinned, PinnedSpace, MemorySpace>;

template <MemoryKind Kind>
void Buffer<Kind>::reserve(std::size_t bytes) {
  if (bytes <= capacity_) return;
  memory_.reset();
  capacity_ = 0;
  try {
    memory_.reset(static_cast<std::byte*>(
        Kind == MemoryKind::unpooled ? allocate_unpooled(bytes)
                                     : Kokkos::kokkos_malloc<BufferSpace<Kind>>("selvage::buffer", bytes)));
  } catch (const std::exception&) {
    fail("there is no memory left for {} of buffers; use more ranks or less data",
         bytes_text(static_cast<double>(bytes)));
  }
  capacity_ = bytes;
}

template <MemoryKind Kind>
void Buffer<Kind>::Free::operator()(std::byte* memory) const {
  if (!kokkos_running()) return;
  Kind == MemoryKind::unpooled ? free_unpooled(memory) : Kokkos::kokkos_free<BufferSpace<Kind>>(memory);
}

template class Buffer<MemoryKind::device>;
template class Buffer<MemoryKind::pinned>;
template class Buffer<MemoryKind::unpooled>;

}  // namespace selvage::detail
