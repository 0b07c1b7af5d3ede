#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "io/file/leftovers.hpp"

namespace selvage::detail::io {

/// A file that appears at its path whole or not at all. It is written as a hidden temporary file, which
/// `publish` renames to the path, and which is otherwise removed.
class AtomicFile {
 public:
  /// What to do if there is a file at the path.
  enum class Existing { refuse, replace };

  /// Is called on every rank with the temporary file's path, before that file is made.
  using Announce = std::function<void(const std::string& path)>;

  /// Collective. Makes an empty file beside the one that `path` leads to through any symbolic links, and
  /// removes the files that killed jobs have left there.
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
  void copy_target();

  /// Lengthens the file and allocates its disk blocks, or throws. Call it on one rank at a time.
  void reserve(std::uint64_t bytes) const;

  /// Writes bytes at an offset, without MPI-IO. Any rank may call it.
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

  /// Collective. Returns when all that any rank has written is on the disk.
  void flush();

  /// Collective. Flushes the file to the disk and gives it the target's name, owner and permissions. With
  /// `keeps_twin`, the file that it replaces becomes the temporary one, if that is still as this copied or
  /// last published it.
  void publish(bool keeps_twin = false);

  [[nodiscard]] bool has_twin() const { return has_twin_; }

  /// Collective. Goes on after `publish`. Returns true if the temporary file is the twin, and false if it is
  /// a new, empty one. The twin is given up if another program has changed the target, or may still be
  /// reading the twin. `trusts` takes it that none is, where that cannot be known.
  bool reopen(bool trusts);

 private:
  /// A file's inode, size and time of change, or zeros.
  using Version = std::array<std::int64_t, 4>;

  [[nodiscard]] static Version version_of(const std::string& path);

  void require_writable_target() const;
  void create() const;
  void take_targets_place(bool keeps_twin);

  /// Throws with the system's message for an error number.
  [[noreturn]] void refuse(int error) const;

  MPI_Comm comm_;
  std::string label_;
  Existing existing_;
  std::string target_;
  std::string path_;
  mutable std::optional<Descriptor> writer_;
  std::optional<HiddenName> name_;  ///< on rank 0
  Version known_ = {};              ///< the target, when it was last copied or published
  bool has_twin_ = false;
};

}  // namespace selvage::detail::io
