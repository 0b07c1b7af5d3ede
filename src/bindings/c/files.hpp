// What the calls for checkpoints and for series have in common.
#pragma once

#include "bindings/c/arguments.hpp"
#include "halo/field_reader.hpp"

namespace selvage::detail::bindings {

/// Runs `body` on a table of handles to `things` that need HDF5. Without that, `body` is not instantiated.
template <class Table, class Body>
selvage_status with_files(const char* call, const char* things, Table& table, const Body& body) {
  return guarded(call, [&] {
    if constexpr (SELVAGE_WITH_HDF5 != 0) {
      body(table);
    } else {
      throw StatusError(
          SELVAGE_ERROR_NOT_BUILT,
          fmt::format("this Selvage was built without HDF5, so it has no {}; build it with -DSELVAGE_HDF5=ON",
                      things));
    }
  });
}

/// The same cells with the axes in reverse order, so that those of a column-major array are row-major.
[[nodiscard]] inline Field transposed(const selvage_field& given, const Field& field,
                                      const std::string& name) {
  const FieldReader reader(field);
  const ViewIndices places = reader.order();
  selvage_field mirror = given;
  mirror.axes = places.axes();
  std::ranges::reverse_copy(reader.cells().extents, mirror.extents);
  std::ranges::reverse_copy(reader.cells().strides, mirror.strides);
  for (int v = 0; v < places.axes(); ++v) {
    if (places[v] < reader.halo().grid.axes()) mirror.grid_axes[places[v]] = places.axes() - 1 - v;
  }
  return field_of(mirror, name);
}

/// The field with its axes in the order that a file has them.
[[nodiscard]] inline Field stored_field(const char* call, const selvage_field& given, const std::string& name,
                                        bool writing) {
  const Field field = field_of(given, name);
  FieldReader(field).require_fit(call, 0, writing);  // its errors have the caller's order of axes
  return given.column_major != 0 ? transposed(given, field, name) : field;
}

}  // namespace selvage::detail::bindings
