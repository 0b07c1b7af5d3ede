#include "io/file/dataset.hpp"

#include <algorithm>
#include <array>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "io/file/contents.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

struct Filter {
  H5Z_filter_t number;
  std::string name;
};

std::vector<Filter> filters_in(hid_t properties) {
  std::vector<Filter> filters;
  const int count = check(H5Pget_nfilters(properties));
  for (int f = 0; f < count; ++f) {
    std::array<char, 64> name = {};
    const H5Z_filter_t number = check(
        H5Pget_filter2(properties, f, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr));
    filters.push_back({number, name[0] != '\0' ? name.data() : std::to_string(number)});
  }
  return filters;
}

Handle create(hid_t file, const std::string& name, hid_t type, hid_t space, hid_t properties) {
  make_groups_above(file, name);
  check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  // HDF5 insists on filling cells of variable length.
  if (!has_variable_length(type)) check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  return own(H5Dcreate2(file, full_name(name).c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
}

}  // namespace

// Whole rows, so that a rank writes long runs, cut evenly, so that the last chunk wastes little. Steps of a
// few cells share a chunk, since each chunk costs an entry in an index.
std::vector<hsize_t> series_chunk(const Extents& step_shape, Index cell_size) {
  std::vector<hsize_t> chunk(step_shape.size() + 1);
  Index bytes = cell_size;
  for (std::size_t a = step_shape.size(); a-- > 0;) {
    const Index length = std::max<Index>(step_shape[a], 1);
    const Index piece =
        ceil_div(length, ceil_div(length, std::max<Index>(thresholds.most_chunk_bytes / bytes, 1)));
    chunk[a + 1] = piece;
    bytes *= piece;
  }
  chunk[0] = std::max<Index>(thresholds.least_chunk_bytes / bytes, 1);
  return chunk;
}

Dataset::Dataset(const Input& input, const std::string& name)
    : Dataset(open_dataset(input, name), fmt::format("{} in {}", in_quotes(full_name(name)), input.label)) {}

Dataset::Dataset(Handle open, std::string shown_as) : id(std::move(open)), label(std::move(shown_as)) {
  attempt("open " + label, [&] {
    type = own(H5Dget_type(id));
    properties = own(H5Dget_create_plist(id));
    layout = check(H5Pget_layout(properties));
    const Handle space = own(H5Dget_space(id));
    has_shape = H5Sget_simple_extent_type(space) != H5S_NULL;
    std::array<hsize_t, H5S_MAX_RANK> lengths = {};
    std::array<hsize_t, H5S_MAX_RANK> limits = {};
    const int axes = check(H5Sget_simple_extent_dims(space, lengths.data(), limits.data()));
    shape.assign(lengths.begin(), lengths.begin() + axes);
    max_shape.assign(limits.begin(), limits.begin() + axes);
    if (layout == H5D_CHUNKED) {
      check(H5Pget_chunk(properties, axes, lengths.data()));
      chunk.assign(lengths.begin(), lengths.begin() + axes);
    }
  });
}

std::vector<std::string> Dataset::filters() const {
  std::vector<std::string> names;
  for (const Filter& filter : filters_in(properties)) names.push_back(filter.name);
  return names;
}

void Dataset::require_filters() const {
  for (const Filter& filter : filters_in(properties)) {
    if (H5Zfilter_avail(filter.number) > 0) continue;
    fail(
        "{} needs the filter {} (number {}), which this HDF5 lacks; "
        "set HDF5_PLUGIN_PATH to the folder of its plugin, or write the dataset again with gzip",
        label, in_quotes(filter.name), filter.number);
  }
}

void Dataset::require_plain_cells() const {
  if (!has_shape) fail("{} has a null dataspace, which is no array; choose another dataset", label);
  if (has_variable_length(type)) {
    fail("{} has cells of variable length ({}); store them with a fixed size", label, type_text(type));
  }
  if (has_references(type)) {
    fail("{} holds references, as a MATLAB cell array does; choose a dataset that they point to", label);
  }
  require_filters();
}

bool Dataset::may_lack_cells() const {
  H5D_fill_time_t fill = H5D_FILL_TIME_ERROR;
  H5D_alloc_time_t time = H5D_ALLOC_TIME_ERROR;
  check(H5Pget_fill_time(properties, &fill));
  check(H5Pget_alloc_time(properties, &time));
  const bool has_place = layout == H5D_CONTIGUOUS && H5Dget_storage_size(id) > 0;
  return fill == H5D_FILL_TIME_NEVER && time != H5D_ALLOC_TIME_EARLY && !has_place;
}

Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Extents& shape) {
  return create(file, name, type, space_of(shape), ordered_properties(H5P_DATASET_CREATE));
}

Handle create_series(hid_t file, const std::string& name, hid_t type, const Extents& step_shape) {
  std::vector<hsize_t> lengths = {0};
  lengths.insert(lengths.end(), step_shape.begin(), step_shape.end());
  std::vector<hsize_t> limits = lengths;
  limits[0] = H5S_UNLIMITED;
  const auto axes = static_cast<int>(lengths.size());
  const Handle properties = ordered_properties(H5P_DATASET_CREATE);
  check(
      H5Pset_chunk(properties, axes, series_chunk(step_shape, static_cast<Index>(H5Tget_size(type))).data()));
  return create(file, name, type, own(H5Screate_simple(axes, lengths.data(), limits.data())), properties);
}

}  // namespace selvage::detail::io
