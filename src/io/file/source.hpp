#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/file/contents.hpp"
#include "io/file/dimensions.hpp"
#include "io/file/variable.hpp"

namespace selvage::detail::io {

/// A file of any format that this rank has open for reading.
///
/// netCDF-C says what a variable of a netCDF file is: its shape, dimensions and attributes. HDF5 says
/// that of any other file, and of a dataset that netCDF-C does not show.
class Source {
 public:
  /// Errors call the file `label`, by default its path.
  explicit Source(const std::string& path, std::string label = {});

  /// With `is_plain`, the caller knows that netCDF-C did not write it.
  explicit Source(Input input, bool is_plain = false);

  [[nodiscard]] const std::string& label() const { return input_.label; }

  /// Whether netCDF wrote it, whether or not this build has netCDF-C.
  [[nodiscard]] bool is_netcdf() const { return is_netcdf_; }

  /// Every name, in alphabetical order. A netCDF dimension that has no variable is none.
  [[nodiscard]] std::vector<Entry> entries() const;

  [[nodiscard]] std::vector<std::string> variable_names() const;

  /// Whether there is a variable or a group of that name.
  [[nodiscard]] bool contains(const std::string& name) const;

  /// Whether there is a variable of that name whose dataset lies in this very file.
  [[nodiscard]] bool holds_variable(const std::string& name) const;

  /// If there is none, the error lists those that there are.
  [[nodiscard]] Variable variable(const std::string& name) const;

  /// Those of a variable or a group.
  [[nodiscard]] Attributes attributes(const std::string& name) const;

  /// One for each axis.
  [[nodiscard]] std::vector<Dimension> dimensions(const Variable& variable) const;

  /// Where a soft or external link of that name points, or "".
  [[nodiscard]] std::string link(const std::string& name) const;

  /// The file that a variable really lies in, after any links, and its name there.
  [[nodiscard]] std::pair<Source, std::string> home_of(const std::string& name) const;

  /// The types that the file names.
  [[nodiscard]] std::vector<Schema::Type> named_types() const;

 private:
  void open_as_netcdf();
  [[nodiscard]] bool is_classic() const { return !input_.file.valid(); }

  /// What netCDF-C shows under that name.
  [[nodiscard]] std::optional<Netcdf::Entry> shown(const std::string& name) const;

  /// The dataset or the group that holds what has that name, or a handle that is not valid.
  [[nodiscard]] Handle object(const std::string& name) const;

  [[noreturn]] void refuse_missing(const std::string& name) const;

  /// Why a dataset of a netCDF file cannot be read without netCDF-C, or "".
  [[nodiscard]] std::string refusal_of(const Dataset& dataset) const;

  Input input_;  ///< with no file if it is classic netCDF
  std::shared_ptr<Netcdf> netcdf_;
  bool is_netcdf_ = false;
  std::string netcdf_failure_;  ///< why netCDF-C does not have it open
  mutable Dimensions finder_;
  mutable std::map<std::string, Index> longest_;  ///< the most cells along each dimension, once it is needed
};

}  // namespace selvage::detail::io
