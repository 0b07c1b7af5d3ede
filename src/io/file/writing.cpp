#include "io/file/writing.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <optional>

#include "io/file/attributes.hpp"
#include "io/file/contents.hpp"
#include "io/file/dimensions.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

void require_variable(const Dataset& dataset) {
  if (is_bare_dimension(dataset.id))
    fail("{} is a netCDF dimension that has no variable; choose another name", dataset.label);
}

/// The dataset of that name if there is one, once it is known to take the cells of `x`.
std::optional<Dataset> existing_dataset(const Input& input, const std::string& name, const AnyArray& x) {
  if (full_name(name) == "/") fail("{} names no dataset; give a name such as \"/T\"", in_quotes(name));
  require_own_name(input, name);
  if (!find_object(input.file, full_name(name)).valid()) return {};
  Dataset dataset(input, name);
  require_variable(dataset);
  dataset.require_plain_cells();
  if (dataset.layout == H5D_VIRTUAL || H5Pget_external_count(dataset.properties) > 0) {
    fail("{} keeps its cells in other files; write to those, or remove it first", dataset.label);
  }
  if (cell_type_in(dataset.type) != x.type()) {
    fail("{} holds {}, but the array holds {}; convert the array, or remove the dataset first", dataset.label,
         type_text(dataset.type), to_string(x.type()));
  }
  return dataset;
}

void require_next_step(const Dataset& series, const Shape& step_shape) {
  if (series.shape.empty() || Extents(series.shape.begin() + 1, series.shape.end()) != Extents(step_shape)) {
    fail("{} has the shape {}, which is no series of steps of {}; append to another name", series.label,
         shape_text(series.shape), shape_text(step_shape));
  }
  if (series.max_shape[0] == series.shape[0]) {
    fail("{} cannot grow past {} steps; make a series with append from its first step on", series.label,
         series.shape[0]);
  }
}

void resize_dataset(hid_t file, const std::string& name, const Extents& first_lengths) {
  const Dataset dataset(find_object(file, stored_name(file, name)), name);
  std::vector<hsize_t> lengths(dataset.shape.begin(), dataset.shape.end());
  std::ranges::copy(first_lengths, lengths.begin());
  check(H5Dset_extent(dataset.id, lengths.data()));
}

/// Opens a dataset that is about to be changed, so must not lie in another file.
Dataset own_dataset(const Input& input, const std::string& name) {
  require_own_name(input, name);
  return {input, name};
}

}  // namespace

void resize_series(hid_t file, const std::string& name, Index steps) { resize_dataset(file, name, {steps}); }

void write_array(Output& output, const std::string& name, const AnyArray& x) {
  const Extents shape = x.shape();
  const CellType type = x.type();
  bool exists = false;
  bool is_short = false;
  output.examine([&](const Input& input) {
    const std::optional<Dataset> dataset = existing_dataset(input, name, x);
    exists = dataset.has_value();
    if (!dataset) return;
    // A netCDF variable is as long as its unlimited dimensions, however little of it has been written.
    is_short = dataset->shape != shape;
    const Extents shown = is_short ? Source(input).variable(name).shape : shape;
    if (is_short && (shown != shape || dataset->layout != H5D_CHUNKED)) {
      fail("{} has the shape {}, but the array is {}; remove the dataset first", dataset->label,
           shape_text(shown), shape_text(shape));
    }
  });
  const double bytes = exists ? 0 : static_cast<double>(x.grid().size()) * static_cast<double>(x.type().size);
  output.edit(bytes, [=](hid_t file) {
    if (is_short) resize_dataset(file, name, shape);
    if (exists) return;
    name_type(file, type);
    create_dataset(file, name, stored_type(type), shape);
  });
  output.fill(std::array{Output::Piece{name, x}});
}

void append_array(Output& output, const std::string& name, const AnyArray& x) {
  const Box step = {Point::filled(x.axes(), 0), x.shape()};
  Extents origin(x.axes() + 1);
  double bytes = 0;
  int exists = 0;
  const auto find_next_step = [&](const Input& input) {
    const std::optional<Dataset> series = existing_dataset(input, name, x);
    if (!series) return;
    require_next_step(*series, x.shape());
    exists = 1;
    origin[0] = series->shape[0];
    bytes = room_for(*series, hyperslab_of(step, origin));
  };
  output.examine(find_next_step);
  MPI_Bcast(&exists, 1, MPI_INT, 0, output.comm());
  if (exists == 0) {
    output.edit(0, [name, type = x.type(), shape = x.shape()](hid_t file) {
      name_type(file, type);
      create_series(file, name, stored_type(type), shape);
    });
    output.examine(find_next_step);
  }
  output.edit(bytes, [=](hid_t file) { resize_series(file, name, origin[0] + 1); });
  MPI_Bcast(origin.data(), 1, MPI_INT64_T, 0, output.comm());
  output.fill(std::array{Output::Piece{name, x, origin}});
}

void truncate_series(Output& output, const std::string& name, Index steps) {
  output.examine([&](const Input& input) {
    const Dataset series = own_dataset(input, name);
    if (series.layout != H5D_CHUNKED) fail("{} has a fixed shape; make a series with append", series.label);
    if (steps < 0 || steps > series.shape[0])
      fail("{} has {} steps, so it cannot keep {}", series.label, series.shape[0], steps);
  });
  output.before_removal();
  output.edit(0, [=](hid_t file) { resize_series(file, name, steps); });
}

void attach_dimensions(Output& output, const std::string& name, const std::vector<std::string>& coordinates) {
  output.examine([&](const Input& input) {
    const Dataset dataset = own_dataset(input, name);
    if (is_scale(dataset.id)) fail("{} is a dimension itself, so it cannot have others", dataset.label);
    if (coordinates.size() != dataset.shape.size())
      fail("{} has {}; give a name for each", dataset.label, axes_text(std::ssize(dataset.shape)));
    for (std::size_t a = 0; a < coordinates.size(); ++a) {
      if (coordinates[a].empty()) continue;
      const Dataset scale = own_dataset(input, coordinates[a]);
      if (scale.shape != Extents{dataset.shape[a]}) {
        fail("{} has the shape {}, but axis {} of {} needs {} coordinates", scale.label,
             shape_text(scale.shape), a, in_quotes(name), dataset.shape[a]);
      }
      if (address_of(scale.id) == address_of(dataset.id) || has_attribute(scale.id, "DIMENSION_LIST"))
        fail("{} cannot both be a dimension and have one", scale.label);
    }
  });
  output.edit(0, [=](hid_t file) {
    const Dataset dataset(find_object(file, stored_name(file, name)), name);
    Dimensions().detach(dataset);
    // netCDF-C would believe its own record of the old dimensions.
    if (has_attribute(dataset.id, "_Netcdf4Coordinates")) check(H5Adelete(dataset.id, "_Netcdf4Coordinates"));
    for (unsigned a = 0; a < coordinates.size(); ++a) {
      if (coordinates[a].empty()) continue;
      const Handle scale = find_object(file, full_name(coordinates[a]));
      if (!is_scale(scale)) check(H5DSset_scale(scale, base_name(full_name(coordinates[a])).c_str()));
      check(H5DSattach_scale(dataset.id, scale, a));
    }
  });
}

void remove_object(Output& output, const std::string& name) {
  std::string removed;
  std::vector<std::string> datasets;
  output.examine([&](const Input& input) {
    removed = stored_name(input.file, name);
    if (removed == "/")
      fail("the root group of {} cannot be removed; open it with File::replace", input.label);
    require_own_name(input, removed.substr(0, removed.rfind('/')));
    if (H5Lexists(input.file, removed.c_str(), H5P_DEFAULT) <= 0) std::ignore = open_object(input, name);
    const auto goes = [&](const std::string& other) { return (other + "/").starts_with(removed + "/"); };
    Dimensions dimensions;
    for (const Entry& entry : entries_of(input)) {
      if (entry.kind != H5I_DATASET || !entry.link.empty()) continue;
      const Dataset dataset(input, entry.name);
      if (file_name_of(dataset.id) != file_name_of(input.file)) continue;
      if (goes(entry.name)) {
        datasets.push_back(entry.name);
      } else if (std::ranges::any_of(dimensions.scales_of(dataset), goes)) {
        fail("{} uses {} as a netCDF dimension; remove that dataset first", dataset.label,
             in_quotes(removed));
      }
    }
  });
  output.before_removal();
  output.edit(0, [=](hid_t file) {
    Dimensions dimensions;
    for (const std::string& dataset : datasets) dimensions.detach({find_object(file, dataset), dataset});
    check(H5Ldelete(file, removed.c_str(), H5P_DEFAULT));
  });
}

void write_attribute(Output& output, const std::string& object, const Attribute& attribute) {
  output.examine([&](const Input& input) {
    require_own_name(input, object);
    const Handle owner = open_object(input, object);
    if (H5Iget_type(owner) == H5I_DATASET) require_variable({input, object});
  });
  output.edit(room_for(attribute), [=](hid_t file) {
    if (!attribute.is_text()) name_type(file, cell_type_in(attribute.type));
    set_attribute(find_object(file, stored_name(file, object)), attribute);
  });
}

}  // namespace selvage::detail::io
