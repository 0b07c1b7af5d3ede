// Kokkos's lifetime and memory, for files that do not include it.
#pragma once

#include <cstddef>
#include <memory>

namespace selvage::detail {

/// Where cells lie, and so which kernels may touch them.
enum class Space : bool { host, device };

/// Where Kokkos's default execution space keeps its memory.
[[nodiscard]] Space default_space();

[[nodiscard]] bool kokkos_running();

/// Starts Kokkos unless it is running, and then stops it at MPI_Finalize. Throws an error in `call` if it has
/// ended, since it cannot start again.
void ensure_kokkos(const char* call);

/// Starts Kokkos, with the program's arguments if there are any.
void start_kokkos(int* argc, char** argv);
void stop_kokkos();

/// Asks the system to back a large host allocation with huge pages, which saves page faults and TLB misses.
void prefer_huge_pages(void* memory, std::size_t bytes);

enum class MemoryKind { device, pinned, unpooled };

/// Bytes for Kokkos's kernels. If it has been stopped by the time they go, they are not freed.
template <MemoryKind Kind>
class Buffer {
 public:
  /// Makes room for `bytes`. If it has to grow, the contents are lost.
  void reserve(std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return memory_.get(); }

 private:
  struct Free {
    void operator()(std::byte* memory) const;
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t capacity_ = 0;
};

/// In the default memory space.
using DeviceBuffer = Buffer<MemoryKind::device>;

/// Likewise, and fit to be given to MPI.
using MessageBuffer = Buffer<MemoryKind::unpooled>;

/// In host memory that a device copies at full speed, and while the host goes on.
using PinnedBuffer = Buffer<MemoryKind::pinned>;

}  // namespace selvage::detail
