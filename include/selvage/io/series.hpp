#pragma once

#include <mpi.h>
#include <selvage/config.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <selvage/array/any_array.hpp>
#include <selvage/exchange/field.hpp>
#include <selvage/geometry/error.hpp>
#include <string>
#include <vector>

namespace selvage {

struct SeriesOptions {
  /// The names of the axes of the variables, without time. By default they end in "z", "y" and "x".
  std::vector<std::string> dimensions = {};

  /// For each dimension, the position of each of its cells, or `{}`.
  std::vector<std::vector<double>> coordinates = {};

  /// For each dimension, the units of its coordinates, or "".
  std::vector<std::string> units = {};

  /// Such as "s", or "days since 2000-01-01".
  std::string time_units = {};

  /// Goes on in the file after this time, as a restart needs to. Later records are dropped. If there is no
  /// file, a new one is begun.
  std::optional<double> resume = {};

  /// Whether a new series may take the place of a file that exists.
  bool replace = true;

  /// Whether to write an XDMF file beside it.
  bool xdmf = true;
};

struct VariableOptions {
  std::string units = {};
  std::string long_name = {};

  /// The names of its axes, if they are not those of the series. A new name makes a new dimension.
  std::vector<std::string> dimensions = {};
};

/// Arrays at one time after another, in a netCDF-4 file with an XDMF file beside it.
///
/// Describe it once, then `write` a record as often as needed. The file at the path is always whole, so
/// readers may open it at any time, and a kill loses at most the record in hand. Every call is collective
/// unless it says otherwise, and throws the same Error on every rank.
class Series {
 public:
  /// The file at the path is untouched until the first record.
  SELVAGE_NEEDS_HDF5 Series(MPI_Comm comm, const std::filesystem::path& path,
                            const SeriesOptions& options = {});
  Series(Series&&) noexcept;
  Series& operator=(Series&&) noexcept;

  /// Removes the hidden files. Not collective, and safe after MPI has stopped.
  ~Series();

  /// Keeps a handle to the array, whose cells go into each record as they are then. An array with no axes
  /// gives a number for each time. Adding a name again replaces its array by one of the same shape and type,
  /// and only that is allowed after the first record.
  void add(const std::string& name, const detail::AnyArray& array, const VariableOptions& options = {});

  /// The same for the owned cells of a view, as in `halo.of(u)`, which must outlive the series' records.
  void add(const std::string& name, const Field& field, const VariableOptions& options = {});

  /// Gives a dimension its coordinates, before the first record.
  void set_coordinates(const std::string& dimension, const std::vector<double>& coordinates,
                       const std::string& units = {});

  /// Sets an attribute of a variable, of a dimension's coordinates or of "time", before the first record. "/"
  /// is the file itself.
  void set_attribute(const std::string& object, const std::string& name, const std::string& text);

  /// Adds a record of all variables, and flushes it to the disk. Rank 0's time is the one kept, and it must
  /// be later than that of the last record.
  void write(double time);

  /// Ends the series, and removes the hidden files. It is needed only if there may have been no `write`, and
  /// the file is still to be made, or to lose the records after `resume`.
  void close();

  /// The times of the records so far. Not collective.
  [[nodiscard]] const std::vector<double>& times() const;

  /// The hidden files, which a signal handler can remove. Not collective.
  [[nodiscard]] std::vector<std::filesystem::path> temporary_paths() const;

  /// "run.xdmf" for "run.nc". Throws if XDMF has no way to name that file. Not collective.
  [[nodiscard]] SELVAGE_NEEDS_HDF5 static std::filesystem::path xdmf_path(const std::filesystem::path& path);

 private:
  class State;

  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace selvage
