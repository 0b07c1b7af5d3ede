#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "io/file/descriptor.hpp"

namespace selvage::detail::io {

/// A hidden file that takes the place of the one at a path in a single step, or else is removed.
class AtomicFile {
 public:
  /// What to do if there is a file at the path.
  enum class Existing { refuse, replace };

  /// Told on every rank, before the hidden file exists, where it will be.
  using Announce = std::function<void(const std::string& path)>;

  /// Collective. Makes an empty file beside the one that `path` leads to through any symbolic links.
  AtomicFile(MPI_Comm comm, const std::string& path, std::string label, Existing existing,
             const Announce& announce);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Every rank removes the file, since a rank that fails alone may be the only one to get here.
  ~AtomicFile();

  /// Removes the temporaries for `path` that killed jobs have left, so no other job may be writing it. For
  /// one rank to call.
  static void remove_leftovers(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// The absolute path that it is published at.
  [[nodiscard]] const std::string& target() const { return target_; }

  /// Fills the temporary with the bytes of the file at the target. For one rank to call.
  void copy_target() const;

  /// Lengthens the file by blocks that no one else can take, or throws. For one rank at a time to call.
  void reserve(std::uint64_t bytes) const;

  /// Writes bytes at a place in the file, with no MPI-IO. For any rank to call.
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

  /// Collective. Returns when all that any rank has written is on the disk.
  void flush();

  /// Collective. Flushes the file to the disk and gives it the target's name, owner and permissions.
  void publish();

 private:
  void require_writable_target() const;
  void create() const;
  void take_targets_place() const;

  /// Throws with the system's message for an error number.
  [[noreturn]] void refuse(int error) const;

  MPI_Comm comm_;
  std::string label_;
  Existing existing_;
  std::string target_;
  std::string path_;
  mutable std::optional<Descriptor> writer_;
  bool published_ = false;
};

}  // namespace selvage::detail::io
