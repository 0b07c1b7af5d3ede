// What the module cannot say in Fortran: the address, type and strides of any array, and MPI's C handles.
#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "bindings/c/fortran_hooks.hpp"
#include "exchange/collective.hpp"

namespace {

selvage_type type_of(const CFI_cdesc_t& array) {
  const auto size = static_cast<int>(array.elem_len);
  const bool is_word = size <= 8 && std::has_single_bit(array.elem_len);
  switch (array.type & CFI_type_mask) {
    case CFI_type_Integer:
      if (is_word) return SELVAGE_INT8 + std::countr_zero(array.elem_len);
      break;
    case CFI_type_Logical:
      if (is_word) return size == 1 ? SELVAGE_BOOL : selvage::detail::bindings::logical_types + size;
      break;
    case CFI_type_Real:
      if (size == 4 || size == 8) return size == 4 ? SELVAGE_FLOAT32 : SELVAGE_FLOAT64;
      break;
    case CFI_type_Complex:
      if (size == 8 || size == 16) return size == 8 ? SELVAGE_COMPLEX64 : SELVAGE_COMPLEX128;
      break;
    default: break;
  }
  return SELVAGE_BYTES(size);
}

/// Open MPI gives a null pointer for a number that is no communicator, and aborts if it is not running.
MPI_Comm comm_of(int comm) {
  if (!selvage::detail::mpi_is_running()) return MPI_COMM_NULL;
  MPI_Comm converted = MPI_Comm_f2c(comm);
  return converted == MPI_Comm() ? MPI_COMM_NULL : converted;
}

}  // namespace

extern "C" {

/// Describes the array, or with a `part` of 0 or more, that index of its last dimension. False if its strides
/// are not whole cells.
bool selvage_fortran_describe(const CFI_cdesc_t* array, int part, selvage_field* field) {
  const auto size = static_cast<CFI_index_t>(array->elem_len);
  auto* data = static_cast<char*>(array->base_addr);
  field->axes = array->rank - (part < 0 ? 0 : 1);
  field->data = part > 0 && data != nullptr ? data + part * array->dim[field->axes].sm : data;
  field->type = type_of(*array);
  field->column_major = 1;
  for (int a = 0; a < std::min(field->axes, SELVAGE_MAX_FIELD_AXES) && size > 0; ++a) {
    const CFI_dim_t& dim = array->dim[a];
    const bool is_assumed =
        dim.extent == -1 && a + 1 == array->rank && array->attribute == CFI_attribute_other;
    field->extents[a] = is_assumed ? -1 : std::max<CFI_index_t>(dim.extent, 0);
    field->strides[a] = dim.sm / size;
    if (dim.extent > 1 && dim.sm % size != 0) return false;
  }
  return true;
}

selvage_type selvage_fortran_type_of(const CFI_cdesc_t* value) { return type_of(*value); }

/// Copies a scalar into `room` bytes at `cell`, and returns its type; or 0 if it is no scalar that fits.
selvage_type selvage_fortran_copy_cell(const CFI_cdesc_t* value, void* cell, std::size_t room) {
  if (value->rank != 0 || value->elem_len > room) return 0;
  std::memcpy(cell, value->base_addr, value->elem_len);
  return type_of(*value);
}

[[noreturn]] void selvage_fortran_end_job(const char* message) {
  std::fprintf(stderr, "selvage: %s\n", message);
  if (selvage::detail::mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::exit(EXIT_FAILURE);
}

selvage_status selvage_fortran_grid_create(int comm, int axes, const int64_t* shape,
                                           const selvage_grid_options* options, selvage_grid* grid) {
  return selvage_grid_create(comm_of(comm), axes, shape, options, grid);
}

/// `shape` may be null.
selvage_status selvage_fortran_grid_adopt(int comm, const selvage_box* owned, const int64_t* shape,
                                          selvage_grid* grid) {
  return shape == nullptr ? selvage_grid_adopt(comm_of(comm), owned, grid)
                          : selvage_grid_adopt_within(comm_of(comm), owned, shape, grid);
}

selvage_status selvage_fortran_get_traffic(int comm, selvage_traffic* sent) {
  return selvage_get_traffic(comm_of(comm), sent);
}

selvage_status selvage_fortran_checkpoint_create(int comm, selvage_checkpoint* checkpoint) {
  return selvage_checkpoint_create(comm_of(comm), checkpoint);
}

selvage_status selvage_fortran_series_create(int comm, const char* path,
                                             const selvage_series_options* options, selvage_series* series) {
  return selvage_series_create(comm_of(comm), path, options, series);
}

}  // extern "C"
