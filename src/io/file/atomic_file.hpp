#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "io/file/descriptor.hpp"

namespace selvage::detail::io {

/// A file that appears at its path whole or not at all. It is written as a hidden temporary file, which
/// `publish` renames to the path, and which is otherwise removed.
class AtomicFile {
 public:
  /// What to do if there is a file at the path.
  enum class Existing { refuse, replace };

  /// Is called on every rank with the temporary file's path, before that file is made.
  using Announce = std::function<void(const std::string& path)>;

  /// Collective. Makes an empty file beside the one that `path` leads to through any symbolic links.
  AtomicFile(MPI_Comm comm, const std::string& path, std::string label, Existing existing,
             const Announce& announce);

  /// Every rank removes the file, since a rank that fails alone may be the only one to get here.
  ~AtomicFile();

  /// Removes the temporary files that killed jobs left for `path`, which no job may be writing. Not
  /// collective.
  static void remove_leftovers(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// The absolute path that it is published at.
  [[nodiscard]] const std::string& target() const { return target_; }

  /// Copies the target's bytes into the temporary file. Call it on one rank.
  void copy_target() const;

  /// Lengthens the file and allocates its disk blocks, or throws. Call it on one rank at a time.
  void reserve(std::uint64_t bytes) const;

  /// Writes bytes at an offset, without MPI-IO. Any rank may call it.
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
