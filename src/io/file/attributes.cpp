#include "io/file/attributes.hpp"

#include <algorithm>
#include <complex>

#include "base/cell_types.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

/// Holds every value of every number type, so attributes are converted and compared through it.
constexpr CellType widest = cell_type_of<std::complex<long double>>();

}  // namespace

Values::Values(hid_t type, hid_t space)
    : type_(own(H5Tcopy(type))),
      space_(own(H5Scopy(space))),
      bytes_(std::max<std::size_t>(check(H5Sget_simple_extent_npoints(space)), 1) * H5Tget_size(type)) {}

Values::~Values() {
  if (bytes_.empty()) return;
#if H5_VERSION_GE(1, 12, 0)
  H5Treclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#else
  H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, bytes_.data());
#endif
}

Attribute::Attribute(hid_t object, const std::string& name, const std::string& owner)
    : label(fmt::format("the attribute {} of {}", in_quotes(name), owner)) {
  require_no_null(name);
  if (!has_attribute(object, name)) {
    const std::vector<std::string> names = attribute_names(object);
    fail("{} has no attribute {}; it has {}", owner, in_quotes(name),
         names.empty() ? "none" : list_text(names));
  }
  id = own(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  type = own(H5Aget_type(id));
  space = own(H5Aget_space(id));
  count = check(H5Sget_simple_extent_npoints(space));
}

bool Attribute::is_number() const { return fits(type, widest); }

Values Attribute::values() const {
  Values read(type, space);
  if (count > 0) check(H5Aread(id, type, read.data()));
  return read;
}

std::vector<std::string> Attribute::texts() const {
  if (!is_text()) fail("{} is {}, not text; read it as that", label, type_text(type));
  // This is how netCDF stores "".
  if (H5Sget_simple_extent_type(space) == H5S_NULL && !has_variable_length(type)) return {""};
  Values read = values();
  const std::size_t size = H5Tget_size(type);
  std::vector<std::string> strings(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (has_variable_length(type)) {
      const char* const text = reinterpret_cast<const char* const*>(read.data())[i];
      if (text != nullptr) strings[i] = text;
    } else {
      const char* const start = reinterpret_cast<const char*>(read.data()) + i * size;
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
    check(H5Aread(id, memory_type(type, wanted), cells.data()));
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
  if (!has_attribute(object, name)) return {};
  const Attribute attribute(object, name);
  return attribute.is_text() && attribute.count == 1 ? attribute.texts().front() : std::string();
}

void set_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* values) {
  if (has_attribute(object, name)) check(H5Adelete(object, name.c_str()));
  const Handle attribute = own(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(space) > 0) check(H5Awrite(attribute, type, values));
}

void set_text_attribute(hid_t object, const std::string& name, hid_t space,
                        const std::vector<std::string>& texts) {
  const Handle type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  std::vector<const char*> starts(texts.size());
  std::ranges::transform(texts, starts.begin(), [](const std::string& text) { return text.c_str(); });
  set_attribute(object, name, type, space, static_cast<const void*>(starts.data()));
}

}  // namespace selvage::detail::io
