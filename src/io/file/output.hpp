#pragma once

#include <functional>
#include <selvage/array/any_array.hpp>
#include <span>
#include <string>

#include "io/file/atomic_file.hpp"
#include "io/file/slabs.hpp"

namespace selvage::detail::io {

/// An HDF5 file being written in a temporary.
///
/// Rank 0 alone changes its structure, and then all ranks write their shards through parallel HDF5. The file
/// is closed between calls, because closing it is collective and a destructor must not be. Room on the disk
/// is reserved before HDF5 needs it, because HDF5 does not recover from a write that fails on closing.
class Output {
 public:
  enum class Start { only_new, empty, copy };

  /// An array, and where in a dataset its cells go.
  struct Piece {
    std::string name;
    AnyArray array;
    Extents origin = {};  ///< see `hyperslab_of`
  };

  /// Collective.
  Output(MPI_Comm comm, const std::string& path, const std::string& label, Start start,
         const AtomicFile::Announce& announce = {});

  [[nodiscard]] MPI_Comm comm() const { return comm_; }

  /// The absolute path that it is committed to.
  [[nodiscard]] const std::string& target() const { return temporary_.target(); }
  [[nodiscard]] const std::string& temporary_path() const { return temporary_.path(); }

  /// The temporary as it is now, to be closed before the next change.
  [[nodiscard]] Input inspect() const;

  /// Collective. Rank 0 runs `look` on the temporary. If that throws, every rank does, and the temporary
  /// stays usable.
  void examine(const std::function<void(const Input&)>& look) const;

  /// Collective. Rank 0 runs `change` on the open file, which that may lengthen by rank 0's `bytes`.
  void edit(double bytes, const std::function<void(hid_t file)>& change);

  /// Collective. Writes cells into datasets that exist. An array of opaque cells holds the stored bytes.
  void fill(std::span<const Piece> pieces, const Progress& progress = {});

  /// Collective. Nothing may be called after it has succeeded.
  void commit();

 private:
  /// Runs a change. If that fails, the temporary is in no known state, and refuses every later call.
  void guarded(const std::function<void()>& change);
  void require_intact() const;

  void edit_here(double bytes, const std::function<void(hid_t file)>& change) const;
  [[nodiscard]] Dataset dataset_for(hid_t file, const Piece& piece) const;
  [[nodiscard]] Hyperslab own_hyperslab(const Piece& piece) const;
  [[nodiscard]] Handle open_together(std::span<const Piece> pieces) const;
  void fill_together(Handle file, std::span<const Piece> pieces, const Progress& progress) const;
  void fill_in_turns(std::span<const Piece> pieces, const Progress& progress) const;

  MPI_Comm comm_;
  int rank_ = 0;
  int ranks_ = 1;
  std::string label_;
  AtomicFile temporary_;
  std::string failure_;
};

/// How HDF5 opens a temporary. No one else knows of one, so it needs no lock, which some file systems lack.
/// The format of HDF5 1.8 is the oldest that has attributes over 64 KiB.
[[nodiscard]] Handle temporary_access();

/// Throws if what was left to write cannot be.
void close_file(Handle file);

/// The most that a file grows by when a region of a dataset gets its place there.
[[nodiscard]] double room_for(const Dataset& dataset, const Hyperslab& region);

}  // namespace selvage::detail::io
