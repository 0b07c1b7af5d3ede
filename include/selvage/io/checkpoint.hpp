#pragma once

#include <mpi.h>
#include <selvage/config.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <selvage/array/any_array.hpp>
#include <selvage/geometry/error.hpp>
#include <string>
#include <type_traits>
#include <variant>

namespace selvage {

namespace detail {

/// A small fact about a run.
using Datum = std::variant<std::int64_t, double, std::string>;

struct CheckpointContents {
  std::map<std::string, AnyArray> arrays;
  std::map<std::string, Datum> settings;
  std::map<std::string, Datum> values;
};

template <class T>
Datum datum_of(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<double>(value);
  } else {
    return Datum(value);
  }
}

}  // namespace detail

/// The state of a run: its arrays, the settings that a restart must share, and values such as the step.
///
/// Describe it once, then `save` it as often as needed, or `load` it on any number of ranks. Those two are
/// collective, and throw the same Error on every rank. Settings and values are integers, doubles or strings.
class Checkpoint {
 public:
  explicit Checkpoint(MPI_Comm comm) : comm_(comm) {}

  /// Keeps a handle to the array, whose cells are saved as they are then, and loaded in place.
  SELVAGE_NEEDS_HDF5 void add(const std::string& name, const detail::AnyArray& array);

  /// A setting. `load` refuses a file that was saved with any other.
  template <class T>
  void require(const std::string& name, const T& setting) {
    contents_.settings[name] = detail::datum_of(setting);
  }

  /// A value to be saved, of which rank 0's is the one kept. `load` replaces all values by the file's.
  template <class T>
  void set(const std::string& name, const T& value) {
    contents_.values[name] = detail::datum_of(value);
  }

  /// A value that was set or loaded.
  template <class T>
  [[nodiscard]] T get(const std::string& name) const {
    static_assert(
        std::is_same_v<T, std::int64_t> || std::is_same_v<T, double> || std::is_same_v<T, std::string>,
        "selvage::Checkpoint::get: a value is a std::int64_t, a double or a std::string");
    return std::get<T>(value(name, T()));
  }

  [[nodiscard]] bool contains(const std::string& name) const { return contents_.values.contains(name); }

  /// Puts a new file at `path` in one step, once it is whole and on the disk. If that fails or the job is
  /// killed, the file that was there stays. The bytes do not depend on the decomposition.
  SELVAGE_NEEDS_HDF5 void save(const std::filesystem::path& path) const;

  /// Checks the whole file, and only then fills the arrays, so a file that is refused changes nothing.
  SELVAGE_NEEDS_HDF5 void load(const std::filesystem::path& path);

 private:
  [[nodiscard]] const detail::Datum& value(const std::string& name, const detail::Datum& like) const;

  MPI_Comm comm_;
  detail::CheckpointContents contents_;
};

/// Collective. The CRC-32 of the whole array's row-major bytes, as zlib computes it, whatever the grid.
[[nodiscard]] SELVAGE_NEEDS_HDF5 std::uint32_t checksum(const detail::AnyArray& x);

}  // namespace selvage
