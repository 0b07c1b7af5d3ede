// netCDF's dimensions, which HDF5 calls dimension scales: datasets that are attached to the axes of others.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/dataset.hpp"

namespace selvage::detail::io {

/// Whether the dataset is itself a dimension.
[[nodiscard]] bool is_scale(hid_t dataset);

/// Whether it is a dimension with no coordinates, whose cells mean nothing.
[[nodiscard]] bool is_bare_dimension(hid_t dataset);

/// Makes a dimension with no coordinates, as netCDF does.
Handle create_bare_dimension(hid_t file, const std::string& name, Index length);

/// The name of an object in the file that holds it.
[[nodiscard]] std::string own_name_of(hid_t object);

/// Finds the dimensions of datasets. It remembers them, since HDF5 searches the file for each one's name.
class Dimensions {
 public:
  /// For each axis, the full name of its dimension in the dataset's own file, or "".
  [[nodiscard]] std::vector<std::string> scales_of(const Dataset& dataset);

  /// For each axis, what people call it: its dimension's base name, or else its HDF5 label, or "".
  [[nodiscard]] std::vector<std::string> names_of(const Dataset& dataset);

 private:
  std::map<std::pair<std::string, hobj_ref_t>, std::string> known_;
};

/// Takes a dataset off its dimensions' lists of users, so that they point to nothing that is gone.
void detach_dimensions(const Dataset& dataset);

}  // namespace selvage::detail::io
