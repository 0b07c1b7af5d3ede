#pragma once

#include <functional>
#include <optional>
#include <selvage/array/any_array.hpp>
#include <span>
#include <string>

#include "io/file/atomic_file.hpp"
#include "io/file/schema.hpp"
#include "io/file/source.hpp"

namespace selvage::detail::io {

/// A file that is being written, in an AtomicFile.
///
/// Rank 0 alone changes its structure, and then all ranks write their bands through parallel HDF5. The file
/// is closed between calls, because closing it is collective and a destructor must not be. Room on the disk
/// is reserved before HDF5 needs it, because HDF5 does not recover from a write that fails on closing.
///
/// No change is ever made to the file at the path. So that a commit need not cost a copy of the whole file,
/// the version that it replaces is kept as a *twin*. The changes of that commit are then made again in the
/// twin, which takes the next ones.
class Output {
 public:
  enum class Start { only_new, empty, copy };

  /// An array, and where in a variable its cells go.
  struct Piece {
    std::string name;
    AnyArray array;
    Extents origin = {};  ///< see `hyperslab_of`
    Handle type = {};     ///< what the array's bytes are; by default its own cells, or else the stored bytes
  };

  /// Finds a variable of the open file.
  using Finder = std::function<Variable(const std::string& name)>;

  /// Collective.
  Output(MPI_Comm comm, const std::string& path, const std::string& label, Start start,
         const AtomicFile::Announce& announce = {});

  ~Output();

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] bool is_classic() const { return is_classic_; }
  [[nodiscard]] bool is_committed() const { return is_committed_; }

  /// The absolute path that it is committed to.
  [[nodiscard]] const std::string& target() const { return temporary_.target(); }

  /// The path of the uncommitted file, or of the twin. It never changes.
  [[nodiscard]] const std::string& temporary_path() const { return temporary_.path(); }
  [[nodiscard]] bool has_temporary() const { return !is_committed_ || temporary_.has_twin(); }

  /// Says, before the first change, that there will be many commits and that all only add records. A twin is
  /// then kept from the first on, and is also used where its readers cannot be known.
  void expect_many_commits();

  /// Opens the file for reading, as it is now. Close it before the next change.
  [[nodiscard]] Source source() const;

  /// Collective. Rank 0 runs `look` on the uncommitted file, which is an HDF5 one. If that throws, every rank
  /// does, and the file stays usable.
  void examine(const std::function<void(const Input&)>& look) const;

  /// Collective. Gives an empty file rank 0's `schema`, and reserves the room for its cells. Returns the
  /// names of its variables, as the file spells them. The format too is rank 0's.
  std::vector<std::string> define(const Schema& schema, Format format);

  /// Collective. Rank 0 reserves `bytes` on the disk, and runs `change` on the open file. It may run again in
  /// the twin, so it must own all that it uses.
  void edit(double bytes, const std::function<void(hid_t file)>& change);

  /// Collective. The same for a classic netCDF file.
  void edit_classic(const std::function<void(Netcdf& file)>& change);

  /// Collective. The same for a change to the cells of a file of either kind.
  void edit_cells(double bytes, const std::function<void(const Finder&)>& change);

  /// Says that the next change takes away cells. If they were written since the last commit, the twin can
  /// then not get them.
  void before_removal();

  /// Collective. Writes cells into variables that exist.
  void fill(std::span<const Piece> pieces, const Progress& progress = {});

  /// Collective.
  void commit();

  /// Collective. Call it after a commit, before any further change.
  void reopen();

 private:
  /// A piece whose cells are those of its array, or else those that the committed file has in its place.
  struct Filling {
    Piece piece;
    Grid grid;
    CellType type;
  };

  class Opened;

  /// Runs a change. If it fails, the file is in an unknown state, so every later call is refused.
  void guarded(const std::function<void()>& change);
  void require_intact() const;

  /// Collective. Runs `change` on rank 0, and notes it for the twin.
  void change_on_rank_zero(const std::function<void()>& change);
  void limit_notes();

  void copy_target();
  [[nodiscard]] Input inspect() const;
  [[nodiscard]] Handle open_together(std::span<const Filling> fillings) const;
  void write(std::span<const Filling> fillings, const Progress& progress) const;
  void write(const Filling& filling, const Opened& file, bool together, const Progress& progress) const;

  MPI_Comm comm_;
  int rank_ = 0;
  int ranks_ = 1;
  std::string label_;
  AtomicFile temporary_;
  bool is_plain_ = true;  ///< netCDF-C has had no part in it
  bool is_classic_ = false;
  bool is_committed_ = false;
  bool has_many_commits_ = false;
  std::string failure_;

  // What the twin will lack after the next commit, if one is to be kept.
  bool keeps_twin_ = false;
  std::vector<std::function<void()>> changes_;
  std::vector<Filling> fillings_;
};

/// Reserves `bytes` on the disk, and makes `temporary` an empty HDF5 file. Call it on one rank.
void create_file(const AtomicFile& temporary, double bytes);

/// Reserves `bytes` more on the disk, and runs `change` on the open file. Call it on one rank at a time.
void edit_file(const AtomicFile& temporary, double bytes, const std::function<void(hid_t file)>& change);

/// Returns an upper bound on how much the file grows when space is allocated for a region of a dataset.
[[nodiscard]] double room_for(const Dataset& dataset, const Hyperslab& region);

}  // namespace selvage::detail::io
