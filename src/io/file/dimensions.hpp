// HDF5's dimension scales, which are datasets that are attached to the axes of others. netCDF-4 stores its
// dimensions as such.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/file/dataset.hpp"

namespace selvage::detail::io {

/// Whether the dataset is itself a dimension.
[[nodiscard]] bool is_scale(hid_t dataset);

/// Whether it is a dimension with no coordinates, whose cells mean nothing.
[[nodiscard]] bool is_bare_dimension(hid_t dataset);

/// Makes a dimension with no coordinates, as netCDF does.
Handle create_bare_dimension(hid_t file, const std::string& name, Index length);

/// Whether an attribute is one in which HDF5 or netCDF-4 keeps its own records.
[[nodiscard]] bool is_bookkeeping(const std::string& name, bool of_scale);

/// Finds the dimensions of datasets. It remembers names, since finding one takes a walk of the whole file.
class Dimensions {
 public:
  /// The name of an object in the file that holds it, or "" if it has none within the limit of depth.
  [[nodiscard]] std::string own_name_of(hid_t object);

  /// For each axis, the full name of its dimension in the dataset's own file, or "".
  [[nodiscard]] std::vector<std::string> scales_of(const Dataset& dataset);

  /// For each axis, what people call it: its dimension's base name, or else its HDF5 label, or "".
  [[nodiscard]] std::vector<std::string> names_of(const Dataset& dataset);

  /// Detaches a dataset from its dimensions, so that they keep no reference to it.
  void detach(const Dataset& dataset);

 private:
  std::map<std::pair<std::string, hobj_ref_t>, std::string> known_;
  std::map<std::string, std::map<hobj_ref_t, std::string>> names_in_file_;
};

}  // namespace selvage::detail::io
