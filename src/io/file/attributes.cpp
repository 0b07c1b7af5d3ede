#include "io/file/attributes.hpp"

#include <algorithm>
#include <complex>
#include <cstring>

#include "base/cell_types.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

/// Holds every value of every number type, so attributes are converted and compared through it.
constexpr CellType widest = cell_type_of<std::complex<long double>>();

std::string attribute_label(const std::string& name, const std::string& owner) {
  return fmt::format("the attribute {} of {}", in_quotes(name), owner);
}

std::string only_text(const Attribute& attribute) {
  return attribute.is_text() && attribute.count == 1 ? attribute.texts().front() : std::string();
}

}  // namespace

Values::Values(hid_t type, hid_t space)
    : type_(own(H5Tcopy(type))),
      space_(own(H5Scopy(space))),
      bytes_(std::max<std::size_t>(check(H5Sget_simple_extent_npoints(space)), 1) * H5Tget_size(type)) {}

Values::~Values() {
#if H5_VERSION_GE(1, 12, 0)
  H5Treclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#else
  H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#endif
}

Attribute::Attribute(hid_t object, const std::string& called, const std::string& owner)
    : name(called), label(attribute_label(called, owner)) {
  const Handle id = own(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  // The copy of a type belongs to no file.
  type = own(H5Tcopy(own(H5Aget_type(id))));
  space = own(H5Aget_space(id));
  count = check(H5Sget_simple_extent_npoints(space));
  values = std::make_shared<Values>(type, space);
  if (count > 0) check(H5Aread(id, type, values->data()));
}

Attribute::Attribute(const std::string& called, hid_t stored, const Extents& shape, const void* bytes,
                     const std::string& owner)
    : name(called),
      label(attribute_label(called, owner)),
      type(own(H5Tcopy(stored))),
      space(space_of(shape)),
      count(check(H5Sget_simple_extent_npoints(space))),
      values(std::make_shared<Values>(type, space)) {
  if (bytes != nullptr)
    std::copy_n(static_cast<const std::byte*>(bytes), count * H5Tget_size(type), values->data());
}

Attribute Attribute::of_text(const std::string& name, const std::string& text) {
  const Handle type = string_type(std::max<std::size_t>(text.size(), 1));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return {name, type, {}, text.c_str()};
}

Attribute Attribute::of_strings(const std::string& name, const Extents& shape,
                                const std::vector<std::string>& texts) {
  Attribute attribute(name, string_type(H5T_VARIABLE), shape, nullptr);
  auto* start = reinterpret_cast<char**>(attribute.values->data());
  for (const std::string& text : texts) {
    *start = static_cast<char*>(H5allocate_memory(text.size() + 1, true));
    if (*start == nullptr) throw std::bad_alloc();
    text.copy(*start++, text.size());
  }
  return attribute;
}

bool Attribute::is_number() const { return fits(type, widest); }

std::vector<std::string> Attribute::texts() const {
  if (!is_text()) fail("{} is {}, not text; read it as that", label, type_text(type));
  // This is how netCDF stores "".
  if (H5Sget_simple_extent_type(space) == H5S_NULL && !has_variable_length(type)) return {""};
  const std::size_t size = H5Tget_size(type);
  std::vector<std::string> strings(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (has_variable_length(type)) {
      const char* const text = reinterpret_cast<const char* const*>(data())[i];
      if (text != nullptr) strings[i] = text;
    } else {
      const char* const start = reinterpret_cast<const char*>(data()) + i * size;
      strings[i].assign(start, std::find(start, start + size, '\0'));
      if (H5Tget_strpad(type) == H5T_STR_SPACEPAD) strings[i].erase(strings[i].find_last_not_of(' ') + 1);
    }
  }
  return strings;
}

std::vector<std::byte> Attribute::numbers(CellType wanted) const {
  if (!is_number()) fail("{} is {}, not a number; read it as that", label, type_text(type));
  std::vector<std::byte> cells(count * wanted.size);
  if (count == 0) return cells;
  if (fits(type, wanted)) {
    convert(type, data(), memory_type(type, wanted), cells.data(), count);
    finish_cells(type, wanted, cells.data(), count);
    return cells;
  }

  const auto read = numbers<std::complex<long double>>();
  const CellType part = part_of(wanted);
  for (std::size_t i = 0; i < count; ++i) {
    std::byte* const cell = &cells[i * wanted.size];
    const bool kept =
        store_exactly(part, read[i].real(), cell) &&
        (wanted == part ? read[i].imag() == 0 : store_exactly(part, read[i].imag(), cell + part.size));
    if (!kept) {
      fail("{} has a value that {} cannot hold exactly; read it as {}", label, to_string(wanted),
           type_text(type));
    }
  }
  return cells;
}

Attributes Attributes::of(const Handle& object, const std::string& owner) {
  return {owner, [=] { return attribute_names(object); },
          [=](const std::string& name) {
            return has_attribute(object, name) ? std::optional(Attribute(object, name, owner)) : std::nullopt;
          }};
}

Attribute Attributes::at(const std::string& name) const {
  require_no_null(name);
  if (std::optional<Attribute> attribute = find(name)) return std::move(*attribute);
  const std::vector<std::string> all = names();
  fail("{} has no attribute {}; it has {}", owner, in_quotes(name), all.empty() ? "none" : list_text(all));
}

std::string Attributes::text(const std::string& name) const {
  const std::optional<Attribute> attribute = find(name);
  return attribute ? only_text(*attribute) : std::string();
}

std::vector<std::string> attribute_names(hid_t object) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Aiterate2(object, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, note, &names) < 0) {
    names.clear();
    check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
  }
  return names;
}

bool has_attribute(hid_t object, const std::string& name) {
  return !name.empty() && check(H5Aexists(object, name.c_str())) > 0;
}

std::string text_attribute(hid_t object, const std::string& name) {
  return has_attribute(object, name) ? only_text(Attribute(object, name)) : std::string();
}

void set_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values) {
  if (has_attribute(object, name)) check(H5Adelete(object, name.c_str()));
  const Handle attribute = own(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(space) > 0) check(H5Awrite(attribute, type, values));
}

void set_attribute(hid_t object, const Attribute& attribute) {
  set_attribute(object, attribute.name, attribute.type, attribute.space, attribute.data());
}

double room_for(const Attribute& attribute) {
  constexpr std::size_t bytes_per_entry = 512;
  constexpr std::size_t bytes_beside_text = 64;
  std::size_t bytes = bytes_per_entry + attribute.name.size() + attribute.count * H5Tget_size(attribute.type);
  if (attribute.is_text()) {
    for (const std::string& text : attribute.texts()) bytes += bytes_beside_text + text.size();
  }
  // A heap grows by doubling.
  return 2 * static_cast<double>(bytes);
}

}  // namespace selvage::detail::io
