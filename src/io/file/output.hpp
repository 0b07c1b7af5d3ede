#pragma once

#include <functional>
#include <selvage/array/any_array.hpp>
#include <span>
#include <string>

#include "io/file/atomic_file.hpp"
#include "io/file/slabs.hpp"

namespace selvage::detail::io {

/// An HDF5 file that is being written, in an AtomicFile.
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

  /// Opens the uncommitted file for reading. Close it before the next change.
  [[nodiscard]] Input inspect() const;

  /// Collective. Rank 0 runs `look` on the file. If that throws, every rank does, and the file stays usable.
  void examine(const std::function<void(const Input&)>& look) const;

  /// Collective. Rank 0 reserves `bytes` on the disk, and runs `change` on the open file.
  void edit(double bytes, const std::function<void(hid_t file)>& change);

  /// Collective. Writes cells into datasets that exist. An array of opaque cells holds the stored bytes.
  void fill(std::span<const Piece> pieces, const Progress& progress = {});

  /// Collective. Nothing may be called after it has succeeded.
  void commit();

 private:
  /// Runs a change. If it fails, the file is in an unknown state, so every later call is refused.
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

/// Reserves `bytes` on the disk, and makes `temporary` an empty HDF5 file. Call it on one rank.
void create_file(const AtomicFile& temporary, double bytes);

/// Reserves `bytes` more on the disk, and runs `change` on the open file. Call it on one rank at a time.
void edit_file(const AtomicFile& temporary, double bytes, const std::function<void(hid_t file)>& change);

/// Returns an upper bound on how much the file grows when space is allocated for a region of a dataset.
[[nodiscard]] double room_for(const Dataset& dataset, const Hyperslab& region);

}  // namespace selvage::detail::io
