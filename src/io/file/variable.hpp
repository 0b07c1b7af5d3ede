#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/file/attributes.hpp"
#include "io/file/bands.hpp"
#include "io/file/netcdf.hpp"

namespace selvage::detail::io {

/// An array in a file of any format, as that format's own tools show it.
struct Variable {
  /// An HDF5 dataset, just as it is stored.
  explicit Variable(Dataset stored);

  /// A variable of a classic netCDF file.
  Variable(const std::shared_ptr<Netcdf>& file, const Netcdf::Entry& found, std::string shown_as);

  /// Throws if the cells cannot be read at all.
  void require_readable() const;

  /// Throws unless its cells can be read and moved as bytes.
  void require_plain_cells() const;

  /// Its shape without the first `skipped` axes. Throws if no array can have that.
  [[nodiscard]] Shape array_shape(int skipped = 0) const;

  [[nodiscard]] std::size_t cell_size() const { return H5Tget_size(type); }

  /// Empty unless it is chunked.
  [[nodiscard]] Extents chunk() const { return dataset ? dataset->chunk : Extents(); }

  /// The grain of an array of its cells from `origin` on.
  [[nodiscard]] Grain grain(const Shape& array, std::size_t array_cell_size, const Extents& origin) const;

  /// Move a region to and from dense cells of the type `memory`. They need no other rank.
  void read(const Hyperslab& region, hid_t memory, std::byte* cells) const;
  void write(const Hyperslab& region, hid_t memory, const std::byte* cells) const;

  std::string label;  ///< its name and its file's, for messages
  Handle type;
  Extents shape;
  Attributes attributes;

  std::shared_ptr<const Dataset> dataset;  ///< what holds its cells, unless the file is classic netCDF
  std::shared_ptr<Netcdf> netcdf;          ///< its file, if netCDF-C shows it
  Netcdf::Entry entry;                     ///< what netCDF-C shows
  std::string refusal;                     ///< why it cannot be read, if this build cannot
};

}  // namespace selvage::detail::io
