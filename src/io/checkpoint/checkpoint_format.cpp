#include "io/checkpoint/checkpoint_format.hpp"

#include "io/file/attributes.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

constexpr std::int64_t checkpoint_version = 1;
constexpr const char* version_attribute = "selvage_checkpoint";

void write_datum(hid_t object, const std::string& name, const Datum& datum) {
  if (const auto* const integer = std::get_if<std::int64_t>(&datum)) {
    set_attribute(object, name, H5T_NATIVE_INT64, space_of({}), integer);
  } else if (const auto* const real = std::get_if<double>(&datum)) {
    set_attribute(object, name, H5T_NATIVE_DOUBLE, space_of({}), real);
  } else {
    const std::string& text = std::get<std::string>(datum);
    set_attribute(object, name, string_type(text.size() + 1), space_of({}), text.c_str());
  }
}

Datum read_datum(hid_t object, const std::string& name) {
  const Attribute attribute(object, name);
  if (attribute.count == 1) {
    if (attribute.is_text()) return attribute.texts().front();
    if (H5Tget_class(attribute.type) == H5T_FLOAT) return attribute.numbers<double>().front();
    if (H5Tget_class(attribute.type) == H5T_INTEGER) return attribute.numbers<std::int64_t>().front();
  }
  throw LibraryError(fmt::format("the attribute {} is not one number or string", in_quotes(name)));
}

void write_section(hid_t file, const char* name, const std::map<std::string, Datum>& section) {
  const Handle properties = ordered_properties(H5P_GROUP_CREATE);
  const Handle group = own(H5Gcreate2(file, name, H5P_DEFAULT, properties, H5P_DEFAULT));
  for (const auto& [key, datum] : section) write_datum(group, key, datum);
}

std::map<std::string, Datum> read_section(hid_t file, const char* name) {
  const Handle group = own(H5Gopen2(file, name, H5P_DEFAULT));
  std::map<std::string, Datum> section;
  for (const std::string& key : attribute_names(group)) section[key] = read_datum(group, key);
  return section;
}

}  // namespace

std::string checkpoint_dataset(const std::string& name) { return "/arrays/" + name; }

void write_manifest(hid_t file, const Manifest& manifest) {
  write_section(file, "settings", manifest.settings);
  write_section(file, "values", manifest.values);
  write_section(file, "checksums", manifest.checksums);
  write_datum(file, version_attribute, checkpoint_version);
}

void require_known_version(const Input& input) {
  if (!has_attribute(input.file, version_attribute)) {
    fail("{} is an HDF5 file, but not a Selvage checkpoint; give a file that was saved as one", input.label);
  }
  if (const Datum version = read_datum(input.file, version_attribute); version != Datum(checkpoint_version)) {
    fail("{} is a checkpoint of format version {}, but this release reads version {}; use a later release",
         input.label, datum_text(version), checkpoint_version);
  }
}

Manifest read_manifest(const Input& input) {
  return {read_section(input.file, "settings"), read_section(input.file, "values"),
          read_section(input.file, "checksums")};
}

std::string datum_text(const Datum& datum) {
  if (const auto* const text = std::get_if<std::string>(&datum)) return in_quotes(*text);
  if (const auto* const integer = std::get_if<std::int64_t>(&datum)) return std::to_string(*integer);
  const std::string digits = fmt::format("{}", std::get<double>(datum));
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace selvage::detail::io
