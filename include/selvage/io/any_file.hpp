#pragma once

#include <mpi.h>
#include <selvage/config.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <selvage/array/any_array.hpp>
#include <selvage/geometry/error.hpp>
#include <string>
#include <vector>

namespace selvage {

struct ReadOptions {
  /// Gives `stored * scale_factor + add_offset`, and NaN for the cells that netCDF's attributes mark as
  /// missing. The array's cells must be floating.
  bool unpack = false;

  /// Reads one step of a time series: this index of the dataset's first axis, which the array lacks. A
  /// negative step counts from the last.
  std::optional<Index> step = {};

  /// How to cut the array, where `read` makes its grid.
  GridOptions grid = {};

  /// Unpacks, and also gives NaN for netCDF's default fill value if the dataset has no `_FillValue`. That is
  /// the value of cells that were never written.
  bool default_fill = false;
};

namespace detail {

/// The part of File that does not depend on a cell type. Using it needs no Kokkos header.
class AnyFile {
 public:
  enum Mode {
    read_only,
    create,   ///< a new file; it is an error if one exists
    update,   ///< a copy of the file that exists
    replace,  ///< a new file, whether or not one exists
  };

  SELVAGE_NEEDS_HDF5 AnyFile(MPI_Comm comm, const std::filesystem::path& path, Mode mode = read_only);
  AnyFile(AnyFile&&) noexcept;
  AnyFile& operator=(AnyFile&&) noexcept;

  /// Discards what was not committed. Not collective, and safe after MPI has stopped.
  ~AnyFile();

  /// Not collective.
  [[nodiscard]] MPI_Comm comm() const;

  /// The full names of all datasets, in alphabetical order.
  [[nodiscard]] std::vector<std::string> datasets() const;

  /// Whether there is a dataset or a group of that name.
  [[nodiscard]] bool contains(const std::string& name) const;

  [[nodiscard]] Shape shape(const std::string& name) const;

  /// The dataset's cell type in words. Numbers have NumPy's names, such as "float32".
  [[nodiscard]] std::string cell_type(const std::string& name) const;

  /// The netCDF dimension of each of the dataset's axes, or "" for an axis that has none.
  [[nodiscard]] std::vector<std::string> dimensions(const std::string& name) const;

  /// The steps that have been written along the dataset's first axis, or 0 if there is no such dataset yet.
  [[nodiscard]] Index steps(const std::string& name) const;

  /// The names of the attributes of a dataset or a group; "/" is the file itself.
  [[nodiscard]] std::vector<std::string> attributes(const std::string& object) const;

  /// Fills `into`, which has the dataset's shape, on any grid. Cells are widened if need be, but a type that
  /// could lose anything is an error.
  void read(const std::string& name, const AnyArray& into, const ReadOptions& options = {}) const;

  /// Makes the dataset and the groups above it. If it exists, it must have the shape and cell type of `x`,
  /// and keeps its attributes.
  void write(const std::string& name, const AnyArray& x);

  /// Adds `x` as the next step of a time series, whose first axis is time. The first call makes the dataset.
  void append(const std::string& name, const AnyArray& x);

  /// Shortens a time series to its first `steps` steps, as a restart from an earlier step needs to.
  void truncate(const std::string& name, Index steps);

  /// Gives each axis of a dataset a netCDF dimension, in place of any that it has. Each of `coordinates`
  /// names a dataset with one axis of the same length, or is "" for no dimension.
  void set_dimensions(const std::string& name, const std::vector<std::string>& coordinates);

  /// Takes a dataset or a group out of the file.
  void remove(const std::string& name);

  /// Puts all that was written at the file's path, in one step, and flushes it to the disk. Writing may go
  /// on afterwards, and needs a commit of its own.
  void commit();

  /// The hidden file that holds what is not yet committed, or is kept for the next commit, or an empty path
  /// if there is none. A signal handler can remove it. Not collective.
  [[nodiscard]] std::filesystem::path temporary_path() const;

  /// Removes the hidden files that killed jobs have left for `path`. Call it on one rank, while no File or
  /// Checkpoint is writing that path.
  SELVAGE_NEEDS_HDF5 static void remove_leftovers(const std::filesystem::path& path);

 protected:
  /// Whether an attribute is one value or a list of any length.
  enum class Count { one, list };

  [[nodiscard]] AnyArray read_new(const std::string& name, CellType type, Allocator allocator,
                                  const ReadOptions& options) const;

  [[nodiscard]] std::vector<std::string> read_texts(const std::string& object, const std::string& name,
                                                    Count count) const;
  [[nodiscard]] std::vector<std::byte> read_numbers(const std::string& object, const std::string& name,
                                                    Count count, CellType type) const;
  void write_texts(const std::string& object, const std::string& name, Count count,
                   const std::vector<std::string>& texts);
  void write_numbers(const std::string& object, const std::string& name, Count count, CellType type,
                     const std::vector<std::byte>& numbers);

 private:
  class State;

  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace detail

}  // namespace selvage
