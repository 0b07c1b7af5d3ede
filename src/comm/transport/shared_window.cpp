#include "comm/transport/shared_window.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <random>

#include "base/arithmetic.hpp"
#include "comm/transport/allocate_in_steps.hpp"
#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

/// The start of the window. The directory follows it.
struct alignas(128) Head {
  std::atomic<std::uint64_t> claimed;  ///< bytes given out after the directory; none is given out twice
  std::atomic<std::uint64_t> held;     ///< those of them that are not yet freed
};

static_assert(std::atomic<std::uint64_t>::is_always_lock_free, "atomics must work across processes");

// A name is an offset and, in its low bits, a size, both in units that divide every page size.
constexpr std::uint64_t unit = 4096;
constexpr int size_bits = 25;
constexpr std::uint64_t max_block_bytes = (unit << size_bits) - 1;
constexpr std::uint64_t max_offset = (unit << (63 - size_bits)) - 1;

std::uint64_t name_of(std::uint64_t offset, std::uint64_t bytes) {
  return offset / unit << size_bits | bytes / unit;
}
off_t offset_in(std::uint64_t name) { return static_cast<off_t>((name >> size_bits) * unit); }
std::size_t bytes_in(std::uint64_t name) { return name % (1U << size_bits) * unit; }

std::size_t whole_pages(std::size_t bytes) {
  return static_cast<std::size_t>(round_up(static_cast<Index>(bytes), sysconf(_SC_PAGESIZE)));
}

/// Reserves the pages of a range, and returns 0 or the reason why not. It may then have reserved some.
int reserve(int file, std::uint64_t offset, std::size_t bytes) {
  // Passing a limit on file sizes raises a signal.
  rlimit size_limit{};
  if (getrlimit(RLIMIT_FSIZE, &size_limit) == 0 && offset + bytes > size_limit.rlim_cur) return EFBIG;

  // MPI's own sparse files raise SIGBUS when the file system fills, so half of what is free is left to them.
  struct statvfs space{};
  if (fstatvfs(file, &space) == 0 && space.f_blocks != 0 && bytes / space.f_frsize > space.f_bavail / 2)
    return ENOSPC;

  return allocate_in_steps(static_cast<off_t>(offset), static_cast<off_t>(bytes),
                           [&](off_t from, off_t step) { return posix_fallocate(file, from, step); });
}

}  // namespace

void Mapping::Unmap::operator()(std::byte* data) const { munmap(data, bytes); }

std::unique_ptr<SharedWindow> SharedWindow::open(MPI_Comm node, std::size_t directory_bytes,
                                                 std::size_t limit, std::string& why_not) {
  const int rank = comm_rank(node);
  const std::size_t head_bytes = whole_pages(sizeof(Head) + directory_bytes);

  struct {
    char name[64];
    int error;
  } made{};
  int file = -1;
  if (rank == 0) {
    fmt::format_to_n(made.name, sizeof(made.name) - 1, "/selvage-{}-{:x}", getpid(), std::random_device()());
    file = shm_open(made.name, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    made.error = file < 0 ? errno : reserve(file, 0, head_bytes);
  }
  check_mpi("MPI_Bcast", MPI_Bcast(&made, sizeof(made), MPI_BYTE, 0, node));
  int error = made.error;
  if (rank != 0 && error == 0) {
    file = shm_open(made.name, O_RDWR, 0);
    if (file < 0) error = errno;
  }
  auto window = std::make_unique<SharedWindow>(file, limit);
  if (error == 0) {
    window->head_ = window->try_map(name_of(0, head_bytes));
    if (window->head_.data() == nullptr) error = errno;
  }
  check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_INT, MPI_MAX, node));
  if (rank == 0 && file >= 0) shm_unlink(made.name);
  if (error == 0) return window;
  why_not = std::strerror(error);
  return nullptr;
}

SharedWindow::~SharedWindow() {
  if (file_ >= 0) close(file_);
}

std::byte* SharedWindow::directory() const { return head_.data() + sizeof(Head); }

Mapping SharedWindow::allocate(std::size_t bytes) {
  Head& head = *reinterpret_cast<Head*>(head_.data());
  bytes = whole_pages(std::max<std::size_t>(bytes, 1));
  if (bytes > max_block_bytes) return {};
  if (head.held.fetch_add(bytes) + bytes <= limit_) {
    const std::uint64_t offset = head_.bytes() + head.claimed.fetch_add(bytes);
    if (offset <= max_offset) {
      Mapping block = reserve(file_, offset, bytes) == 0 ? try_map(name_of(offset, bytes)) : Mapping();
      if (block.data() == nullptr) release(name_of(offset, bytes));
      return block;
    }
  }
  head.held -= bytes;
  return {};
}

void SharedWindow::release(std::uint64_t name) {
  // If this fails, the pages merely stay until the window closes.
  static_cast<void>(fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_in(name),
                              static_cast<off_t>(bytes_in(name))));
  reinterpret_cast<Head*>(head_.data())->held -= bytes_in(name);
}

Mapping SharedWindow::try_map(std::uint64_t name) const {
  void* data = mmap(nullptr, bytes_in(name), PROT_READ | PROT_WRITE, MAP_SHARED, file_, offset_in(name));
  if (data == MAP_FAILED) return {};
  return {static_cast<std::byte*>(data), name, bytes_in(name)};
}

Mapping SharedWindow::map(std::uint64_t name) const {
  Mapping block = try_map(name);
  if (block.data() == nullptr) {
    fail("cannot map {} of shared memory: {}; set SELVAGE_TRANSPORT=mpi",
         bytes_text(static_cast<double>(bytes_in(name))), std::strerror(errno));
  }
  return block;
}

}  // namespace selvage::detail
