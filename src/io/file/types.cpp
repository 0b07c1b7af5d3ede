#include "io/file/types.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <optional>

#include "base/cell_types.hpp"

namespace selvage::detail::io {

namespace {

using Kind = CellType::Kind;
using PartNames = std::array<std::string, 2>;

Handle copy_of(hid_t type) { return own(H5Tcopy(type)); }

bool is_number(hid_t type) { return H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT; }

bool is_bool(hid_t type) {
  if (H5Tget_class(type) != H5T_ENUM || H5Tget_size(type) != 1 || H5Tget_nmembers(type) != 2) return false;
  signed char no = -1;
  signed char yes = -1;
  for (int m = 0; m < 2; ++m) {
    const std::string name = member_name(type, m);
    if (name == "FALSE" || name == "TRUE") check(H5Tget_member_value(type, m, name == "TRUE" ? &yes : &no));
  }
  return no == 0 && yes == 1;
}

/// The names of the real and the imaginary member, if the type is a pair that some program writes so.
std::optional<PartNames> complex_members(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2) return {};
  const std::vector<Handle> parts = inner_types(type);
  if (!is_number(parts[0]) || H5Tequal(parts[0], parts[1]) <= 0) return {};
  for (const int real : {0, 1}) {
    PartNames names = {member_name(type, real), member_name(type, 1 - real)};
    std::string both = names[0] + "," + names[1];
    for (char& c : both) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (both == "r,i" || both == "re,im" || both == "real,imag") return names;
  }
  return {};
}

/// HDF5 has had a class of its own for complex numbers since version 2.
bool is_of_complex_class([[maybe_unused]] hid_t type) {
#if H5_VERSION_GE(2, 0, 0)
  return H5Tget_class(type) == H5T_COMPLEX;
#else
  return false;
#endif
}

bool is_complex(hid_t type) { return is_of_complex_class(type) || complex_members(type); }

/// The plain number that an enum or a complex pair is made of; any other type itself.
Handle number_in(hid_t type) {
  if (H5Tget_class(type) == H5T_ENUM || is_complex(type)) return std::move(inner_types(type).front());
  return copy_of(type);
}

Handle complex_type(CellType type, const PartNames& names) {
  const Handle part = stored_type(part_of(type));
  Handle pair = own(H5Tcreate(H5T_COMPOUND, type.size));
  check(H5Tinsert(pair, names[0].c_str(), 0, part));
  check(H5Tinsert(pair, names[1].c_str(), type.size / 2, part));
  return pair;
}

Handle bool_type() {
  Handle type = own(H5Tenum_create(H5T_NATIVE_INT8));
  for (const std::int8_t value : {0, 1}) check(H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value));
  return type;
}

/// What a plain number can hold.
struct Reach {
  std::size_t digits = 0;  ///< binary ones
  std::size_t exponent_bits = 0;
  bool negative = true;
};

Reach reach_of(hid_t number) {
  Reach reach;
  if (H5Tget_class(number) == H5T_INTEGER) {
    reach.negative = H5Tget_sign(number) != H5T_SGN_NONE;
    reach.digits = H5Tget_precision(number) - (reach.negative ? 1 : 0);
  } else {
    check(H5Tget_fields(number, nullptr, nullptr, &reach.exponent_bits, nullptr, &reach.digits));
    if (H5Tget_norm(number) == H5T_NORM_IMPLIED) ++reach.digits;
  }
  return reach;
}

template <class Test>
bool any_part(hid_t type, const Test& test) {
  const std::vector<Handle> inner = inner_types(type);
  return test(type) || std::ranges::any_of(inner, [&](const Handle& part) { return any_part(part, test); });
}

std::string compound_text(hid_t type) {
  std::vector<std::string> members;
  for (const Handle& member : inner_types(type)) {
    members.push_back(member_name(type, static_cast<int>(members.size())) + ": " + type_text(member));
  }
  return fmt::format("compound {{{}}}", list_text(members));
}

}  // namespace

std::string member_name(hid_t type, int member) {
  char* const held = H5Tget_member_name(type, member);
  if (held == nullptr) throw LibraryError(hdf5_reason());
  std::string name = held;
  H5free_memory(held);
  return name;
}

Extents array_type_shape(hid_t type) {
  if (H5Tget_class(type) != H5T_ARRAY) return {};
  std::vector<hsize_t> lengths(check(H5Tget_array_ndims(type)));
  check(H5Tget_array_dims2(type, lengths.data()));
  return {lengths.begin(), lengths.end()};
}

Handle string_type(std::size_t size) {
  Handle type = copy_of(H5T_C_S1);
  check(H5Tset_size(type, size));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

void convert(hid_t from_type, const std::byte* from, hid_t to_type, std::byte* to, std::size_t count) {
  const std::size_t from_bytes = count * H5Tget_size(from_type);
  const std::size_t to_bytes = count * H5Tget_size(to_type);
  // A netCDF character is a string with no room for its end, which HDF5 would lose.
  const bool are_characters = H5Tget_class(from_type) == H5T_STRING && from_bytes == to_bytes;
  if (count == 0 || are_characters || H5Tequal(from_type, to_type) > 0) {
    std::copy_n(from, from_bytes, to);
    return;
  }
  // HDF5 converts in place.
  std::vector<std::byte> larger(from_bytes > to_bytes ? from_bytes : 0);
  std::byte* const room = larger.empty() ? to : larger.data();
  std::copy_n(from, from_bytes, room);
  std::vector<std::byte> background(H5Tget_class(to_type) == H5T_COMPOUND ? to_bytes : 0);
  check(H5Tconvert(from_type, to_type, count, room, background.empty() ? nullptr : background.data(),
                   H5P_DEFAULT));
  if (room != to) std::copy_n(room, to_bytes, to);
}

Handle stored_type(CellType type) {
  switch (type.kind) {
    case Kind::boolean: return bool_type();
    case Kind::complex: return complex_type(type, {"r", "i"});
    case Kind::opaque: return own(H5Tcreate(H5T_OPAQUE, type.size));
    default: break;
  }
  const hid_t natives[] = {H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                           H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64,
                           H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_LDOUBLE};
  for (const hid_t native : natives) {
    if (cell_type_in(native) == type) return copy_of(native);
  }
  fail("HDF5 has no type for {} cells; use a standard number type", to_string(type));
}

CellType cell_type_in(hid_t stored) {
  const std::size_t size = H5Tget_size(stored);
  if (is_bool(stored)) return {size, Kind::boolean};
  const Handle number = number_in(stored);
  const bool floating = H5Tget_class(number) == H5T_FLOAT;
  if (is_complex(stored)) {
    return floating ? CellType{2 * H5Tget_size(number), Kind::complex} : CellType{size, Kind::opaque};
  }
  if (!is_number(number)) return {size, Kind::opaque};
  if (floating) return {size, Kind::floating};
  return {size, reach_of(number).negative ? Kind::signed_integer : Kind::unsigned_integer};
}

bool fits(hid_t stored, CellType wanted) {
  if (wanted.kind == Kind::opaque || wanted.kind == Kind::boolean) return cell_type_in(stored) == wanted;
  if (is_bool(stored)) return true;
  const Handle number = number_in(stored);
  if (!is_number(number) || (is_complex(stored) && wanted.kind != Kind::complex)) return false;
  const Reach from = reach_of(number);
  const Reach to = reach_of(stored_type(part_of(wanted)));
  return from.digits <= to.digits && from.exponent_bits <= to.exponent_bits &&
         (to.negative || !from.negative);
}

Handle memory_type(hid_t stored, CellType type) {
  if (type.kind == Kind::opaque || type.kind == Kind::boolean) return copy_of(stored);
  if (const auto names = complex_members(stored)) return complex_type(type, *names);
#if H5_VERSION_GE(2, 0, 0)
  if (is_of_complex_class(stored)) return own(H5Tcomplex_create(stored_type(part_of(type))));
#endif
  return stored_type(part_of(type));
}

void finish_cells(hid_t stored, CellType type, std::byte* cells, std::size_t count) {
  if (type.kind == Kind::boolean) {
    for (std::size_t i = 0; i < count; ++i) cells[i] = cells[i] == std::byte{0} ? std::byte{0} : std::byte{1};
  } else if (type.kind == Kind::complex && !is_complex(stored)) {
    const std::size_t half = type.size / 2;
    for (std::size_t i = count; i-- > 0;) {
      std::memmove(cells + i * type.size, cells + i * half, half);
      std::memset(cells + i * type.size + half, 0, half);
    }
  }
}

std::vector<Handle> inner_types(hid_t stored) {
  std::vector<Handle> inner;
  const H5T_class_t kind = H5Tget_class(stored);
  if (kind == H5T_COMPOUND) {
    inner.resize(check(H5Tget_nmembers(stored)));
    for (unsigned m = 0; m < inner.size(); ++m) inner[m] = own(H5Tget_member_type(stored, m));
  } else if (kind == H5T_ARRAY || kind == H5T_ENUM || kind == H5T_VLEN || is_of_complex_class(stored)) {
    inner.push_back(own(H5Tget_super(stored)));
  }
  return inner;
}

bool has_variable_length(hid_t stored) {
  return any_part(stored, [](hid_t t) { return H5Tget_class(t) == H5T_VLEN || H5Tis_variable_str(t) > 0; });
}

bool has_references(hid_t stored) {
  return any_part(stored, [](hid_t t) { return H5Tget_class(t) == H5T_REFERENCE; });
}

bool is_big_endian(hid_t stored) {
  return any_part(
      stored, [](hid_t t) { return is_number(t) && H5Tget_size(t) > 1 && H5Tget_order(t) == H5T_ORDER_BE; });
}

std::string type_text(hid_t stored) {
  const CellType type = cell_type_in(stored);
  const H5T_class_t kind = H5Tget_class(stored);
  if (kind == H5T_ENUM && type.kind != Kind::boolean) return "enum of " + to_string(type);
  if (type.kind != Kind::opaque) return to_string(type);
  switch (kind) {
    case H5T_COMPOUND: return compound_text(stored);
    case H5T_ARRAY:
      return fmt::format("{}[{}]", type_text(inner_types(stored).front()),
                         shape_text(array_type_shape(stored)));
    case H5T_VLEN: return "variable-length list of " + type_text(inner_types(stored).front());
    case H5T_REFERENCE: return "reference";
    case H5T_BITFIELD: return fmt::format("bits{}", 8 * type.size);
    case H5T_STRING:
      return has_variable_length(stored) ? "variable-length string" : fmt::format("string[{}]", type.size);
    default: return fmt::format("opaque[{}]", type.size);
  }
}

}  // namespace selvage::detail::io
