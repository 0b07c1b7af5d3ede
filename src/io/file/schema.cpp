#include "io/file/schema.hpp"

#include <hdf5_hl.h>

#include <map>

#include "base/arithmetic.hpp"
#include "io/file/dimensions.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

void commit_type(hid_t file, const std::string& name, hid_t type) {
  check(H5Tcommit2(file, name.c_str(), own(H5Tcopy(type)), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

bool has_link(hid_t file, const std::string& name) {
  return check(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0;
}

}  // namespace

double Schema::header_bytes() const {
  constexpr double bytes_per_object = 4096;
  double total = bytes_per_object * static_cast<double>(dimensions.size() + types.size() + variables.size());
  for (const Attribute& attribute : attributes) total += room_for(attribute);
  for (const Variable& variable : variables) {
    for (const Attribute& attribute : variable.attributes) total += room_for(attribute);
  }
  return total;
}

double Schema::bytes() const {
  constexpr std::size_t bytes_per_text = 256;
  double total = header_bytes();
  for (const Variable& variable : variables) {
    const std::size_t size =
        H5Tget_size(variable.type) + (has_variable_length(variable.type) ? bytes_per_text : 0);
    total += static_cast<double>(product(variable.shape)) * static_cast<double>(size);
  }
  return total;
}

void write_hdf5_schema(hid_t file, const Schema& schema) {
  for (const Schema::Type& type : schema.types) commit_type(file, type.name, type.type);
  const Handle root = own(H5Gopen2(file, "/", H5P_DEFAULT));
  for (const Attribute& attribute : schema.attributes) set_attribute(root, attribute);

  std::vector<Handle> made;
  std::map<int, Handle> scales;
  for (const Schema::Variable& variable : schema.variables) {
    const Handle type = own(H5Tcopy(variable.type));
    made.push_back(variable.is_series ? create_series(file, variable.name, type,
                                                      {variable.shape.begin() + 1, variable.shape.end()})
                                      : create_dataset(file, variable.name, type, variable.shape));
    for (const Attribute& attribute : variable.attributes) set_attribute(made.back(), attribute);
    if (variable.dimensions.size() != 1 || schema.dimensions[variable.dimensions[0]].name != variable.name)
      continue;
    check(H5DSset_scale(made.back(), variable.name.c_str()));
    scales[variable.dimensions[0]] = made.back();
  }
  for (int d = 0; d < std::ssize(schema.dimensions); ++d) {
    if (scales.contains(d)) continue;
    const std::string name = numbered_name(schema.dimensions[d].name,
                                           [&](const std::string& other) { return !has_link(file, other); });
    scales[d] = create_bare_dimension(file, name, schema.dimensions[d].length);
  }
  for (std::size_t v = 0; v < made.size(); ++v) {
    unsigned axis = 0;
    for (const int d : schema.variables[v].dimensions) {
      if (hid_t{scales[d]} != hid_t{made[v]}) check(H5DSattach_scale(made[v], scales[d], axis++));
    }
  }
}

std::string type_name_for(CellType type) {
  if (type.kind == CellType::Kind::opaque) return fmt::format("_opaque{}_t", type.size);
  // netCDF has no long double, and refuses a file that names a type with one.
  const bool is_pair = type.kind == CellType::Kind::complex && type.is_computable();
  return is_pair || type.kind == CellType::Kind::boolean ? fmt::format("_{}_t", to_string(type)) : "";
}

void name_type(hid_t file, CellType type) {
  const std::string name = type_name_for(type);
  if (!name.empty() && !has_link(file, name)) commit_type(file, name, stored_type(type));
}

}  // namespace selvage::detail::io
