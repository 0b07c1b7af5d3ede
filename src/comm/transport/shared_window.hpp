#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace selvage::detail {

/// A part of a SharedWindow, mapped into this process.
class Mapping {
 public:
  Mapping() = default;
  Mapping(std::byte* data, std::uint64_t name, std::size_t bytes) : data_(data, Unmap{bytes}), name_(name) {}

  [[nodiscard]] std::byte* data() const { return data_.get(); }

  /// Encodes the offset and the size in 63 bits. Unlike the address, the name is the same on every rank.
  [[nodiscard]] std::uint64_t name() const { return name_; }
  [[nodiscard]] std::size_t bytes() const { return data_.get_deleter().bytes; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* data) const;
  };

  std::unique_ptr<std::byte, Unmap> data_;
  std::uint64_t name_ = 0;
};

/// Memory that the ranks of a node share. It is a POSIX shared-memory object, unlinked once all have opened
/// it.
///
/// It is not an MPI window, because those grow and are freed only collectively, and hang or raise SIGBUS when
/// /dev/shm is full. Here one rank alone can add a block, and pages are reserved before they are touched.
class SharedWindow {
 public:
  /// Collective. Opens a window that starts with `directory_bytes` of zeros, and whose blocks never take more
  /// than `limit` bytes together. If that fails on any rank, every rank gets null and the reason.
  [[nodiscard]] static std::unique_ptr<SharedWindow> open(MPI_Comm node, std::size_t directory_bytes,
                                                          std::size_t limit, std::string& why_not);

  SharedWindow(int file, std::size_t limit) : file_(file), limit_(limit) {}
  ~SharedWindow();

  [[nodiscard]] std::byte* directory() const;

  /// A new block of at least `bytes`, or an empty Mapping if there is no room. No name is given out twice.
  [[nodiscard]] Mapping allocate(std::size_t bytes);

  /// Maps a block that any rank of the node has allocated.
  [[nodiscard]] Mapping map(std::uint64_t name) const;

  /// Gives back the memory of a block that no rank will touch again.
  void release(std::uint64_t name);

 private:
  [[nodiscard]] Mapping try_map(std::uint64_t name) const;

  int file_;
  std::size_t limit_;
  Mapping head_;
};

}  // namespace selvage::detail
