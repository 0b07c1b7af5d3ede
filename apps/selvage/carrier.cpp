#include "carrier.hpp"

#include "io/file/attributes.hpp"
#include "io/file/contents.hpp"
#include "io/file/dimensions.hpp"
#include "io/file/types.hpp"

namespace selvage::command {

namespace {

using io::check;
using io::Handle;
using io::own;

bool is_bookkeeping(hid_t object, const std::string& name) {
  if (name == "CLASS" || name == "NAME") return io::is_scale(object);
  return name == "_Netcdf4Dimid" || name == "_Netcdf4Coordinates" || name == "_NCProperties" ||
         name == "_nc3_strict";
}

void copy_attribute(const io::Attribute& attribute, hid_t to, const std::string& name) {
  // The copy of a type belongs to no file.
  io::set_attribute(to, name, own(H5Tcopy(attribute.type)), attribute.space, attribute.values().data());
}

}  // namespace

Carrier::Carrier(const io::Input& from, hid_t to, std::set<std::string> reserved)
    : from_(from), to_(to), taken_(std::move(reserved)) {}

std::string Carrier::free_name(const std::string& name) {
  std::string candidate = name;
  for (int number = 1; !taken_.insert(candidate).second; ++number)
    candidate = fmt::format("{}_{}", name, number);
  return candidate;
}

void Carrier::carry_type_names(hid_t type) {
  for (const Handle& inner : io::inner_types(type)) carry_type_names(inner);
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_COMPOUND && kind != H5T_ENUM && kind != H5T_OPAQUE && kind != H5T_VLEN) return;
  if (!named_types_) {
    named_types_.emplace();
    for (const io::Entry& entry : io::entries_of(from_)) {
      if (entry.kind != H5I_DATATYPE) continue;
      named_types_->push_back({io::base_name(entry.name), io::open_object(from_, entry.name)});
    }
  }
  for (NamedType& named : *named_types_) {
    if (H5Tequal(named.type, type) <= 0) continue;
    if (!std::exchange(named.carried, true)) {
      check(H5Tcommit2(to_, free_name(named.name).c_str(), own(H5Tcopy(type)), H5P_DEFAULT, H5P_DEFAULT,
                       H5P_DEFAULT));
    }
    return;
  }
}

Handle Carrier::create_like(const io::Dataset& source, const std::string& name, const io::Extents& shape) {
  carry_type_names(source.type);
  Handle dataset = io::create_dataset(to_, name, own(H5Tcopy(source.type)), shape);
  copy_attributes(source.id, dataset);
  return dataset;
}

void Carrier::copy_attributes(hid_t from, hid_t to) {
  for (const std::string& name : io::attribute_names(from)) {
    const io::Attribute attribute(from, name);
    if (is_bookkeeping(from, name) || io::has_references(attribute.type)) continue;
    carry_type_names(attribute.type);
    copy_attribute(attribute, to, name);
  }
}

void set_offset(hid_t object, Index offset) {
  std::string spare = "offset";
  while (io::has_attribute(object, spare)) spare.insert(0, "source_");
  // HDF5 1.10 damages the creation-order index when it renames an attribute.
  if (spare != "offset") copy_attribute(io::Attribute(object, "offset"), object, spare);
  io::set_attribute(object, "offset", H5T_NATIVE_INT64, io::space_of({}), &offset);
}

double header_bytes(hid_t object) {
  constexpr std::size_t bytes_per_entry = 512;
  constexpr std::size_t bytes_per_text = 64;
  std::size_t bytes = bytes_per_entry;
  for (const std::string& name : io::attribute_names(object)) {
    const io::Attribute attribute(object, name);
    bytes += bytes_per_entry + name.size() + H5Aget_storage_size(attribute.id);
    if (!attribute.is_text()) continue;
    for (const std::string& text : attribute.texts()) bytes += bytes_per_text + text.size();
  }
  // A heap grows by doubling.
  return 2 * static_cast<double>(bytes);
}

}  // namespace selvage::command
