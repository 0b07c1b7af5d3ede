#include "kernels/memory.hpp"

#include <sys/mman.h>

#include <selvage/kernels/spaces.hpp>

#include "geometry/text.hpp"
#include "transport/context.hpp"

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

template <bool Pinned>
using BufferSpace = std::conditional_t<Pinned, PinnedSpace, MemorySpace>;

template <bool Pinned>
void Buffer<Pinned>::reserve(std::size_t bytes) {
  if (bytes <= capacity_) return;
  memory_.reset();
  capacity_ = 0;
  try {
    memory_.reset(
        static_cast<std::byte*>(Kokkos::kokkos_malloc<BufferSpace<Pinned>>("selvage::buffer", bytes)));
  } catch (const std::exception&) {
    fail("there is no memory left for {} of buffers; use more ranks or less data",
         bytes_text(static_cast<double>(bytes)));
  }
  capacity_ = bytes;
}

template <bool Pinned>
void Buffer<Pinned>::Free::operator()(std::byte* memory) const {
  if (kokkos_running()) Kokkos::kokkos_free<BufferSpace<Pinned>>(memory);
}

template class Buffer<false>;
template class Buffer<true>;

}  // namespace selvage::detail
