// Between the types that files store and the cell types of arrays.
#pragma once

#include <selvage/geometry/cell_type.hpp>
#include <string>
#include <vector>

#include "io/file/hdf5.hpp"

namespace selvage::detail::io {

/// How cells of that type are stored: bool and complex as h5py does, and an opaque cell as its bytes.
[[nodiscard]] Handle stored_type(CellType type);

/// Returns the cell type of a stored type, ignoring byte order. An enum is its integer; a non-number is
/// opaque.
[[nodiscard]] CellType cell_type_in(hid_t stored);

/// Whether every value of the stored type is also one of `wanted`.
[[nodiscard]] bool fits(hid_t stored, CellType wanted);

/// Returns the memory type for HDF5 to convert between `stored` and cells of `type`. To read real numbers
/// into complex cells, it is the type of the real part, and `finish_cells` then spreads them out.
[[nodiscard]] Handle memory_type(hid_t stored, CellType type);

/// Turns what was read through `memory_type` into `count` cells of `type`, in place.
void finish_cells(hid_t stored, CellType type, std::byte* cells, std::size_t count);

/// Converts `count` values, which have no parts of variable length unless the two types are equal.
void convert(hid_t from_type, const std::byte* from, hid_t to_type, std::byte* to, std::size_t count);

/// A UTF-8 string of that many bytes, or of H5T_VARIABLE.
[[nodiscard]] Handle string_type(std::size_t size);

[[nodiscard]] std::string member_name(hid_t type, int member);

/// The shape of an array type. That of any other has no axes.
[[nodiscard]] Extents array_type_shape(hid_t type);

/// The types of a compound's members, or the one that an array, an enum, a sequence or a complex type is made
/// of.
[[nodiscard]] std::vector<Handle> inner_types(hid_t stored);

/// Whether any part of a value lies outside the value's own bytes.
[[nodiscard]] bool has_variable_length(hid_t stored);

/// Whether any part of a value points to an object of its file.
[[nodiscard]] bool has_references(hid_t stored);

[[nodiscard]] bool is_big_endian(hid_t stored);

/// "float32", "string[8]", "compound {x: float32, n: int16}"
[[nodiscard]] std::string type_text(hid_t stored);

}  // namespace selvage::detail::io
