#include "io/series/description.hpp"

#include <algorithm>

#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

void require_netcdf_name(const std::string& name) {
  constexpr std::size_t longest_name = 255;
  if (name.empty() || name.size() > longest_name)
    fail("a name has {} bytes; give 1 to {}", name.size(), longest_name);
  if (name.starts_with('_'))
    fail("netCDF keeps names such as {} for itself; drop the underscore", in_quotes(name));
  if (netcdf_name(name) == name) return;
  fail(
      "netCDF does not allow the name {}; give UTF-8 that starts with a letter or a digit, has no slash or "
      "control character, and does not end in a space",
      in_quotes(name));
}

std::vector<std::string> default_dimensions(int axes) {
  std::vector<std::string> names(axes);
  for (int a = 0; a < axes; ++a)
    names[a] = axes - a <= 3 ? std::string(1, "xyz"[axes - 1 - a]) : fmt::format("axis{}", a);
  return names;
}

/// The cells of a variable with one axis, or none if it has another number of axes or holds no real numbers.
std::vector<double> doubles_of(const Variable& variable) {
  if (variable.shape.size() != 1 || !fits(variable.type, cell_type_of<double>())) return {};
  std::vector<double> values(variable.shape[0]);
  if (!values.empty())
    variable.read({{0}, variable.shape}, H5T_NATIVE_DOUBLE, reinterpret_cast<std::byte*>(values.data()));
  return values;
}

bool can_grow(const Variable& variable) {
  return variable.dataset && !variable.shape.empty() && variable.dataset->max_shape[0] < 0;
}

}  // namespace

SeriesDescription::SeriesDescription(const SeriesOptions& options) : has_xdmf_(options.xdmf) {
  const std::size_t count =
      options.dimensions.empty() ? options.coordinates.size() : options.dimensions.size();
  if (count > max_axes) fail("there are {} dimensions, but an array has at most {} axes", count, max_axes);
  for (const auto& [option, size] :
       {std::pair(".coordinates", options.coordinates.size()), std::pair(".units", options.units.size())}) {
    if (size != 0 && size != count)
      fail("{} is for {}, but the series has {}; give one item for each", option, axes_text(size),
           axes_text(count));
  }
  mesh_ = options.dimensions.empty() ? default_dimensions(static_cast<int>(count)) : options.dimensions;
  for (std::size_t a = 0; a < count; ++a) {
    require_new_name(mesh_[a]);
    use_axis(mesh_[a], -1, {});
    const std::string units = options.units.empty() ? "" : options.units[a];
    if (!options.coordinates.empty() && !options.coordinates[a].empty()) {
      set_coordinates(mesh_[a], options.coordinates[a], units);
    } else if (!units.empty()) {
      fail("the dimension {} has units but no coordinates; give both", in_quotes(mesh_[a]));
    }
  }
  if (!options.time_units.empty()) set_attribute(time_name, "units", options.time_units);
}

const SeriesDescription::Axis* SeriesDescription::axis(const std::string& name) const {
  const auto found = std::ranges::find(axes_, name, &Axis::name);
  return found == axes_.end() ? nullptr : &*found;
}

const SeriesDescription::Member* SeriesDescription::member(const std::string& name) const {
  const auto found = std::ranges::find(members_, name, &Member::name);
  return found == members_.end() ? nullptr : &*found;
}

void SeriesDescription::require_open(const std::string& change) const {
  if (is_fixed_) fail("it is too late for {}; describe the series before its first record", change);
}

void SeriesDescription::require_new_name(const std::string& name) const {
  require_netcdf_name(name);
  if (name == time_name || axis(name) != nullptr || member(name) != nullptr) {
    fail("{} already names a {}; choose another name", in_quotes(name),
         member(name) != nullptr ? "variable" : "dimension");
  }
  if (has_xdmf_ && name.find(':') != std::string::npos)
    fail("XDMF cannot name {}, which has a colon; choose another name, or turn XDMF off", in_quotes(name));
}

SeriesDescription::Axis& SeriesDescription::use_axis(const std::string& name, Index length,
                                                     const std::string& user) {
  if (axis(name) == nullptr) {
    require_new_name(name);
    axes_.push_back({name});
  }
  Axis& used = *std::ranges::find(axes_, name, &Axis::name);
  if (length == 0) fail("{} has no cells along {}; netCDF has no such dimension", user, in_quotes(name));
  if (used.length >= 0 && length != used.length) {
    fail("{} has {} cells along {}, but that dimension has {}; give it a dimension of its own", user, length,
         in_quotes(name), used.length);
  }
  used.length = length;
  return used;
}

std::size_t SeriesDescription::add(const std::string& name, CellType type, const Shape& shape,
                                   const VariableOptions& options) {
  if (const Member* const known = member(name)) {
    if (known->type == type && known->shape == shape) return known - members_.data();
    fail("{} is {} {}, but the new array is {} {}; give it another name", in_quotes(name),
         shape_text(known->shape), to_string(known->type), shape_text(shape), to_string(type));
  }
  require_open("the variable " + in_quotes(name));
  require_new_name(name);
  if (type.rounds() && !type.is_computable())
    fail("{} holds {}, which netCDF has no type for; convert it to double", in_quotes(name), to_string(type));

  SeriesDescription next = *this;
  if (next.mesh_.empty() && options.dimensions.empty()) next.mesh_ = default_dimensions(shape.axes());
  const bool has_own = !options.dimensions.empty() || shape.axes() == 0;
  const std::vector<std::string> dimensions = has_own ? options.dimensions : next.mesh_;
  if (std::ssize(dimensions) != shape.axes()) {
    fail("{} is {}, but its dimensions are ({}); give it a dimension for each axis", in_quotes(name),
         shape_text(shape), list_text(dimensions));
  }
  next.members_.push_back({name, type, shape, dimensions});
  for (int a = 0; a < shape.axes(); ++a) next.use_axis(dimensions[a], shape[a], in_quotes(name));
  if (!options.units.empty()) next.set_attribute(name, "units", options.units);
  if (!options.long_name.empty()) next.set_attribute(name, "long_name", options.long_name);
  *this = std::move(next);
  return members_.size() - 1;
}

void SeriesDescription::set_coordinates(const std::string& dimension, const std::vector<double>& coordinates,
                                        const std::string& units) {
  require_open("the coordinates of " + in_quotes(dimension));
  require_no_null(units);
  if (coordinates.empty()) fail("the list of coordinates of {} is empty", in_quotes(dimension));
  use_axis(dimension, std::ssize(coordinates), "the list of coordinates").coordinates = coordinates;
  if (!units.empty()) set_attribute(dimension, "units", units);
}

void SeriesDescription::set_attribute(const std::string& object, const std::string& name,
                                      const std::string& text) {
  require_open("the attribute " + in_quotes(name));
  require_netcdf_name(name);
  require_no_null(text);
  if (is_bookkeeping(name, true)) fail("netCDF keeps the attribute {} for itself", in_quotes(name));
  const bool has_coordinates = axis(object) != nullptr && !axis(object)->coordinates.empty();
  if (object != "/" && object != time_name && member(object) == nullptr && !has_coordinates)
    fail("there is no variable {}; add it first, or give \"/\" for the file", in_quotes(object));
  auto& list = attributes_[object];
  std::erase_if(list, [&](const auto& other) { return other.first == name; });
  list.emplace_back(name, text);
}

Schema SeriesDescription::schema() const {
  Schema schema = {.dimensions = {{time_name, 0}}};
  const auto attributes_of = [&](const std::string& object) {
    std::vector<Attribute> list;
    if (!attributes_.contains(object)) return list;
    for (const auto& [name, text] : attributes_.at(object)) list.push_back(Attribute::of_text(name, text));
    return list;
  };
  schema.attributes = attributes_of("/");
  const Handle doubles = stored_type(cell_type_of<double>());
  schema.variables.push_back({time_name, doubles, {0}, {0}, attributes_of(time_name), true});
  std::map<std::string, int> numbers;
  for (const Axis& each : axes_) {
    if (each.length < 0) continue;
    const int number = numbers[each.name] = static_cast<int>(schema.dimensions.size());
    schema.dimensions.push_back({each.name, each.length});
    if (!each.coordinates.empty())
      schema.variables.push_back({each.name, doubles, {each.length}, {number}, attributes_of(each.name)});
  }
  for (const Member& each : members_) {
    Schema::Variable variable = {each.name, stored_type(each.type), {0}, {0}, attributes_of(each.name), true};
    variable.shape.insert(variable.shape.end(), each.shape.begin(), each.shape.end());
    for (const std::string& dimension : each.dimensions) variable.dimensions.push_back(numbers.at(dimension));
    const std::string type_name = type_name_for(each.type);
    if (!type_name.empty() && std::ranges::count(schema.types, type_name, &Schema::Type::name) == 0)
      schema.types.push_back({type_name, variable.type});
    schema.variables.push_back(std::move(variable));
  }
  return schema;
}

void SeriesDescription::require_match(const Source& file, Index records) const {
  const auto refuse = [&](const std::string& difference) {
    fail("{} is not this series: {}; resume with what it was begun with, or write another file", file.label(),
         difference);
  };
  const auto stored = [&](const std::string& name) {
    if (!file.holds_variable(name)) refuse("it has no variable " + in_quotes(name));
    return file.variable(name);
  };
  for (const Member& each : members_) {
    const Variable variable = stored(each.name);
    std::vector<std::string> dimensions = names_of(file.dimensions(variable));
    if (!can_grow(variable) || dimensions[0] != time_name || variable.dataset->shape[0] < records)
      refuse(fmt::format("its {} does not have all its records", in_quotes(each.name)));
    dimensions.erase(dimensions.begin());
    const Extents shape(variable.shape.begin() + 1, variable.shape.end());
    if (shape == Extents(each.shape) && cell_type_in(variable.type) == each.type &&
        dimensions == each.dimensions)
      continue;
    refuse(fmt::format("{} is {} {} along ({}) there, but {} {} along ({}) here", in_quotes(each.name),
                       shape_text(shape), type_text(variable.type), list_text(dimensions),
                       shape_text(each.shape), to_string(each.type), list_text(each.dimensions)));
  }
  for (const Axis& each : axes_) {
    if (!each.coordinates.empty() && doubles_of(stored(each.name)) != each.coordinates)
      refuse(fmt::format("it has other coordinates along {}", in_quotes(each.name)));
  }
  for (const std::string& name : file.variable_names()) {
    const std::vector<Dimension> dimensions = file.dimensions(file.variable(name));
    const bool is_ours = name.substr(1) == time_name || member(name.substr(1)) != nullptr;
    if (!is_ours && !dimensions.empty() && dimensions[0].id == full_name(time_name))
      refuse(fmt::format("it also has the variable {}", in_quotes(name.substr(1))));
  }
}

std::vector<double> recorded_times(const Source& file) {
  const std::string name = SeriesDescription::time_name;
  if (file.holds_variable(name)) {
    const Variable time = file.variable(name);
    if (can_grow(time) && time.shape.size() == 1 && cell_type_in(time.type) == cell_type_of<double>())
      return doubles_of(time);
  }
  fail("{} is no series: it is not netCDF-4 with an unlimited \"time\" of doubles; write another file",
       file.label());
}

}  // namespace selvage::detail::io
