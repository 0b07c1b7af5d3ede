#include "io/file/source.hpp"

#include <algorithm>

#include "base/cell_types.hpp"
#include "io/file/classic_header.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

/// netCDF has signed its files since version 4.4.1. Older ones show it in their first dimensions.
bool has_netcdf_marks(hid_t file) {
  constexpr int most_objects = 64;
  if (has_attribute(file, "_NCProperties") || has_attribute(file, "_nc3_strict")) return true;
  return any_early_dataset(file, most_objects, [](hid_t dataset) {
    return has_attribute(dataset, "_Netcdf4Dimid") || has_attribute(dataset, "_Netcdf4Coordinates") ||
           is_bare_dimension(dataset);
  });
}

/// MATLAB stores an empty array as the list of its lengths, in its own order of axes.
void expand_matlab_empty(Variable& variable) {
  const std::optional<Attribute> mark = variable.attributes.find("MATLAB_empty");
  if (!mark || !mark->is_number() || mark->numbers<long double>() != std::vector{1.0L}) return;
  if (variable.shape.size() != 1 || variable.shape[0] > H5S_MAX_RANK ||
      H5Tget_class(variable.type) != H5T_INTEGER)
    return;
  Extents lengths(variable.shape[0]);
  variable.read({{0}, variable.shape}, H5T_NATIVE_INT64, reinterpret_cast<std::byte*>(lengths.data()));
  if (lengths.empty() || std::ranges::min(lengths) != 0) return;
  variable.shape.assign(lengths.rbegin(), lengths.rend());

  std::string name = variable.attributes.text("MATLAB_class");
  const std::map<std::string, std::string> synonyms = {
      {"single", "float32"}, {"logical", "uint8"}, {"char", "uint16"}};
  if (synonyms.contains(name)) name = synonyms.at(name);
  const auto type = std::ranges::find(number_types, name, [](CellType each) { return to_string(each); });
  variable.type = stored_type(type != number_types.end() ? *type : cell_type_of<double>());
  variable.attributes.names = [all = variable.attributes.names] {
    std::vector<std::string> names = all();
    std::erase(names, "MATLAB_empty");
    return names;
  };
}

}  // namespace

Source::Source(const std::string& path, std::string label) {
  if (label.empty()) label = in_quotes(path);
  require_no_null(path);
  if (!is_classic_netcdf(path)) {
    *this = Source(open_input(path, label));
    return;
  }
  const Descriptor file(path, O_RDONLY);
  require_whole_classic_file(file, label);
  netcdf_ = attempt("read the classic netCDF file " + label, [&] { return open_netcdf(file, false); });
  input_.label = label;
  is_netcdf_ = true;
}

Source::Source(Input input, bool is_plain) : input_(std::move(input)) {
  try {
    is_netcdf_ = !is_plain && has_netcdf_marks(input_.file);
    if (is_netcdf_) open_as_netcdf();
  } catch (const LibraryError& error) {
    netcdf_failure_ = error.what();
  }
}

void Source::open_as_netcdf() {
  // netCDF-C would follow a circle of links until its stack is full.
  if (SELVAGE_WITH_NETCDF != 0 && !has_tree_of_groups(input_.file))
    throw LibraryError("netCDF-C cannot follow the file's links");
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(input_.file, H5P_DEFAULT, &descriptor));
  netcdf_ = open_netcdf(*static_cast<const int*>(descriptor), false);
}

std::optional<Netcdf::Entry> Source::shown(const std::string& name) const {
  try {
    if (netcdf_) return netcdf_->find(full_name(name));
  } catch (const LibraryError&) {
    // Another program has added a dataset whose dimensions lead nowhere. HDF5 can still read it.
    if (is_classic()) throw;
  }
  return {};
}

Handle Source::object(const std::string& name) const {
  if (is_classic()) return {};
  Handle found = find_object(input_.file, stored_name(input_.file, name));
  return found.valid() && !is_bare_dimension(found) ? found : Handle();
}

std::vector<Entry> Source::entries() const {
  std::vector<Entry> entries;
  if (is_classic()) {
    for (const std::string& name : netcdf_->variables()) entries.push_back({name, H5I_DATASET});
  } else {
    entries = entries_of(input_);
    std::erase_if(entries, [&](const Entry& entry) {
      return entry.kind == H5I_DATASET && is_bare_dimension(find_object(input_.file, entry.name));
    });
    for (Entry& entry : entries) entry.name = shown_name(entry.name);
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::vector<std::string> Source::variable_names() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries()) {
    if (entry.kind == H5I_DATASET) names.push_back(entry.name);
  }
  return names;
}

bool Source::contains(const std::string& name) const {
  return is_classic() ? shown(name).has_value() : object(name).valid();
}

bool Source::holds_variable(const std::string& name) const {
  if (is_classic()) return !shown(name).value_or(Netcdf::Entry{.is_group = true}).is_group;
  const Handle found = object(name);
  return found.valid() && H5Iget_type(found) == H5I_DATASET &&
         file_name_of(found) == file_name_of(input_.file);
}

void Source::refuse_missing(const std::string& name) const {
  const std::vector<std::string> names = variable_names();
  const std::string others = names.empty() ? "it has no datasets" : "its datasets are " + list_text(names);
  const std::optional<Netcdf::Entry> root = shown("/");
  const Handle stored = is_classic() ? Handle() : find_object(input_.file, full_name(name));
  if (stored.valid() ? is_bare_dimension(stored)
                     : root && netcdf_->dimension(*root, full_name(name).substr(1)))
    fail("{} in {} is a netCDF dimension that has no variable; {}", in_quotes(name), label(), others);
  if (contains(name)) {
    fail("{} in {} is a {}, not a dataset; {}", in_quotes(name), label(),
         stored.valid() && H5Iget_type(stored) == H5I_DATATYPE ? "type" : "group", others);
  }
  if (!is_classic()) require_sound_links(input_, name);
  fail("{} has no dataset {}; {}", label(), in_quotes(name), others);
}

Variable Source::variable(const std::string& name) const {
  const std::string shown_as = fmt::format("{} in {}", in_quotes(full_name(name)), label());
  const std::optional<Netcdf::Entry> entry = shown(name);
  if (is_classic()) {
    if (!entry || entry->is_group) refuse_missing(name);
    return {netcdf_, *entry, shown_as};
  }
  const Handle found = object(name);
  if (!found.valid() || H5Iget_type(found) != H5I_DATASET) refuse_missing(name);
  if (file_name_of(found) != file_name_of(input_.file) && has_netcdf_marks(own(H5Iget_file_id(found)))) {
    const auto [home, own_name] = home_of(name);
    return home.variable(own_name);
  }
  Variable variable(Dataset(found, shown_as));
  if (entry && variable.dataset->has_shape && entry->dimensions.size() == variable.shape.size()) {
    variable.netcdf = netcdf_;
    variable.entry = *entry;
    variable.attributes = attributes(name);
    for (std::size_t a = 0; a < variable.shape.size(); ++a) {
      if (variable.dataset->max_shape[a] < 0)
        variable.shape[a] = std::max(variable.shape[a], entry->dimensions[a].length);
      variable.entry.dimensions[a].length = variable.shape[a];
    }
  } else if (is_netcdf_ && !netcdf_) {
    variable.refusal = refusal_of(*variable.dataset);
  }
  expand_matlab_empty(variable);
  return variable;
}

std::string Source::refusal_of(const Dataset& dataset) const {
  if (std::ranges::count(dataset.max_shape, -1) == 0) return {};
  for (const Entry& entry : longest_.empty() ? entries_of(input_) : std::vector<Entry>()) {
    if (entry.kind != H5I_DATASET) continue;
    const Dataset other(input_, entry.name);
    if (is_bare_dimension(other.id)) continue;
    const std::vector<std::string> scales = finder_.scales_of(other);
    for (std::size_t a = 0; a < scales.size(); ++a)
      longest_[scales[a]] = std::max(longest_[scales[a]], other.shape[a]);
  }
  const std::vector<std::string> scales = finder_.scales_of(dataset);
  for (std::size_t a = 0; a < scales.size(); ++a) {
    if (scales[a].empty() || dataset.max_shape[a] >= 0 || dataset.shape[a] >= longest_[scales[a]]) continue;
    return fmt::format("{} is shorter than its dimension {}, which only netCDF-C reads rightly, but {}",
                       dataset.label, in_quotes(base_name(scales[a])), netcdf_failure_);
  }
  return {};
}

Attributes Source::attributes(const std::string& name) const {
  if (!contains(name)) refuse_missing(name);
  const std::string owner = in_quotes(name) + " in " + label();
  const std::optional<Netcdf::Entry> entry = shown(name);
  if (entry && is_classic()) return Netcdf::attributes_of(netcdf_, *entry, owner);
  Attributes attributes = Attributes::of(object(name), owner);
  if (entry) attributes.names = Netcdf::attributes_of(netcdf_, *entry, owner).names;
  return attributes;
}

std::vector<Dimension> Source::dimensions(const Variable& variable) const {
  if (variable.netcdf) return variable.entry.dimensions;
  std::vector<std::string> scales = finder_.scales_of(*variable.dataset);
  std::vector<std::string> names = finder_.names_of(*variable.dataset);
  scales.resize(variable.shape.size());
  names.resize(variable.shape.size());
  std::vector<Dimension> dimensions(scales.size());
  for (std::size_t a = 0; a < scales.size(); ++a) dimensions[a] = {scales[a], names[a], variable.shape[a]};
  return dimensions;
}

std::string Source::link(const std::string& name) const {
  return is_classic() ? "" : link_text(input_.file, full_name(name));
}

std::pair<Source, std::string> Source::home_of(const std::string& name) const {
  if (is_classic() || shown(name)) return {*this, full_name(name)};
  const Handle found = object(name);
  const std::string own_name = shown_name(finder_.own_name_of(found));
  if (file_name_of(found) == file_name_of(input_.file)) return {*this, own_name};
  return {Source(Input{own(H5Iget_file_id(found)), in_quotes(file_name_of(found))}), own_name};
}

std::vector<Schema::Type> Source::named_types() const {
  std::vector<Schema::Type> types;
  for (const Entry& entry : is_classic() ? std::vector<Entry>() : entries_of(input_)) {
    if (entry.kind == H5I_DATATYPE)
      types.push_back({base_name(entry.name), own(H5Tcopy(object(entry.name)))});
  }
  return types;
}

}  // namespace selvage::detail::io
