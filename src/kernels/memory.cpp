#include "kernels/memory.hpp"

#include <sys/mman.h>

#include <selvage/kernels/spaces.hpp>

namespace selvage::detail {

Space default_space() { return runs_on_host<ExecutionSpace> ? Space::host : Space::device; }

bool kokkos_running() { return Kokkos::is_initialized(); }

bool kokkos_stopped() { return kokkos_finalized(); }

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

void DeviceBuffer::reserve(std::size_t bytes) {
  if (bytes <= capacity_) return;
  memory_.reset();
  capacity_ = 0;
  memory_.reset(static_cast<std::byte*>(Kokkos::kokkos_malloc<MemorySpace>("selvage::buffer", bytes)));
  capacity_ = bytes;
}

void DeviceBuffer::Free::operator()(std::byte* memory) const {
  if (kokkos_running()) Kokkos::kokkos_free<MemorySpace>(memory);
}

}  // namespace selvage::detail
