#pragma once

#include <string>
#include <vector>

#include "io/file/input.hpp"

namespace selvage::detail::io {

/// An open dataset, with what is known of it before any cell is read.
struct Dataset {
  Dataset(const Input& input, const std::string& name);
  Dataset(Handle open, std::string shown_as);

  /// The names of the filters that its chunks pass through, in order.
  [[nodiscard]] std::vector<std::string> filters() const;

  /// Throws if the cells are compressed in a way that this HDF5 cannot undo.
  void require_filters() const;

  /// Throws unless its cells can be read and moved as bytes.
  void require_plain_cells() const;

  /// Whether HDF5 gives no value to cells that have no place in the file yet.
  [[nodiscard]] bool may_lack_cells() const;

  [[nodiscard]] std::size_t cell_size() const { return H5Tget_size(type); }

  Handle id;
  std::string label;  ///< its name and its file's, for messages
  Handle type;
  Handle properties;  ///< those it was created with
  H5D_layout_t layout = H5D_CONTIGUOUS;
  bool has_shape = true;  ///< false for HDF5's null dataspace
  Extents shape;
  Extents max_shape;  ///< -1 on an unlimited axis
  Extents chunk;      ///< empty unless it is chunked
};

/// Makes a contiguous dataset and the groups above it. Its space is allocated at once, so that all ranks can
/// write to it, but is not filled.
Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Extents& shape);

/// The chunk for a time series with steps of that shape.
[[nodiscard]] std::vector<hsize_t> series_chunk(const Extents& step_shape, Index cell_size);

/// Makes an empty time series, whose first axis can grow. Space is allocated as soon as it grows.
Handle create_series(hid_t file, const std::string& name, hid_t type, const Extents& step_shape);

}  // namespace selvage::detail::io
