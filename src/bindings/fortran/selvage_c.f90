! selvage.h, c_side.cpp and fortran_hooks.hpp, as Fortran sees them. It is no part of the public interface.
module selvage_c
  use, intrinsic :: iso_c_binding
  implicit none (type, external)

  integer, parameter :: max_axes = 6, max_field_axes = 8, max_rim = 12

  enum, bind(c)
    enumerator :: c_periodic = 1, c_constant, c_edge, c_symmetric, c_reflect, c_open, c_cubed_sphere
    enumerator :: c_vector = 1, c_pair
    enumerator :: c_star = 1, c_box_stencil, c_offsets
    enumerator :: c_sum = 1, c_min, c_max
  end enum

  type, bind(c) :: c_box
    integer(c_int) :: axes = 0
    integer(c_int64_t) :: lo(max_axes) = 0, hi(max_axes) = 0
  end type

  type, bind(c) :: c_grid_options
    integer(c_int) :: ranks(max_axes) = 0, column_major = 1
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: selvage_traffic
    integer(c_int64_t) :: exchanges = 0, messages = 0, bytes = 0
  end type

  type, bind(c) :: c_boundary
    integer(c_int) :: kind = 0, negated = 0
    real(c_double) :: value = 0
    type(c_ptr) :: cell = c_null_ptr
    integer(c_int) :: type = 0
  end type

  type, bind(c) :: c_boundaries
    type(c_boundary) :: all, low(max_axes), high(max_axes)
  end type

  type, bind(c) :: c_widths
    integer(c_int64_t) :: all = 0, below(max_axes) = 0, above(max_axes) = 0
  end type

  type, bind(c) :: c_halo_options
    integer(c_int) :: stencil = 0, offset_count = 0
    type(c_ptr) :: offsets = c_null_ptr
    type(c_widths) :: radius, ghosts
    type(c_boundaries) :: boundaries
    integer(c_int64_t) :: reserved(8) = 0
    type(c_boundary) :: holes
  end type

  type, bind(c) :: c_field
    type(c_ptr) :: data = c_null_ptr, halo = c_null_ptr, grid = c_null_ptr
    integer(c_int) :: type = 0, axes = 0
    integer(c_int64_t) :: extents(max_field_axes) = 0, strides(max_field_axes) = 0
    integer(c_int) :: grid_axes(max_axes) = 0, staggered(max_axes) = 0, column_major = 1, on_device = 0
    type(c_ptr) :: boundaries = c_null_ptr
    integer(c_int64_t) :: reserved(8) = 0
    integer(c_int) :: shifted(max_axes) = 0, turning = 0, component = 0
  end type

  type, bind(c) :: c_side
    integer(c_int64_t) :: block = 0
    integer(c_int) :: axis = 0, high = 0
  end type

  type, bind(c) :: c_seam
    type(c_side) :: first, second
    integer(c_int) :: reversed(max_axes) = 0, axis_count = 0, axes(max_axes) = 0
  end type

  type, bind(c) :: c_range
    integer(c_int64_t) :: start = 0, end = huge(0_c_int64_t), step = 1
  end type

  interface
    subroutine c_enter(call, call_length, complaint, complaint_length) bind(c, name='selvage_fortran_enter')
      import
      character(kind=c_char), intent(in) :: call(*), complaint(*)
      integer(c_size_t), value :: call_length, complaint_length
    end subroutine

    subroutine c_end_job(message) bind(c, name='selvage_fortran_end_job')
      import
      character(kind=c_char), intent(in) :: message(*)
    end subroutine

    logical(c_bool) function c_describe(array, part, field) bind(c, name='selvage_fortran_describe')
      import
      type(*), target :: array(..)
      integer(c_int), value :: part
      type(c_field), intent(inout) :: field
    end function

    integer(c_int) function c_type_of(value) bind(c, name='selvage_fortran_type_of')
      import
      type(*) :: value(..)
    end function

    integer(c_int) function c_copy_cell(value, cell, room) bind(c, name='selvage_fortran_copy_cell')
      import
      type(*), intent(in) :: value(..)
      integer(c_int64_t), intent(inout) :: cell(*)
      integer(c_size_t), value :: room
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function c_grid_create(comm, axes, shape, options, grid) &
        bind(c, name='selvage_fortran_grid_create')
      import
      integer(c_int), value :: comm, axes
      integer(c_int64_t), intent(in) :: shape(*)
      type(c_grid_options), intent(in) :: options
      type(c_ptr), intent(inout) :: grid
    end function

    integer(c_int) function c_grid_adopt(comm, owned, shape, grid) bind(c, name='selvage_fortran_grid_adopt')
      import
      integer(c_int), value :: comm
      type(c_box), intent(in) :: owned
      integer(c_int64_t), intent(in), optional :: shape(*)
      type(c_ptr), intent(inout) :: grid
    end function

    integer(c_int) function c_grid_is_regular(grid, regular) bind(c, name='selvage_grid_is_regular')
      import
      type(c_ptr), value :: grid
      integer(c_int), intent(out) :: regular
    end function

    type(c_boundary) function c_fold(axis, pivot) bind(c, name='selvage_fold')
      import
      integer(c_int), value :: axis, pivot
    end function

    type(c_boundary) function c_pole(axis) bind(c, name='selvage_pole')
      import
      integer(c_int), value :: axis
    end function

    type(c_boundary) function c_glue(seams, count) bind(c, name='selvage_seams')
      import
      type(c_seam), intent(in) :: seams(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function c_synchronize(fields, count, twins) bind(c, name='selvage_synchronize')
      import
      type(c_field), intent(in) :: fields(*)
      integer(c_int), value :: count, twins
    end function

    integer(c_int) function c_poison(fields, count) bind(c, name='selvage_poison')
      import
      type(c_field), intent(in) :: fields(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function c_copy(x, result) bind(c, name='selvage_copy')
      import
      type(c_field), intent(in) :: x, result
    end function

    integer(c_int) function c_grid_create_slice(grid, ranges, axis, left, right, sliced) &
        bind(c, name='selvage_grid_create_slice')
      import
      type(c_ptr), value :: grid
      type(c_range), intent(in) :: ranges(*)
      integer(c_int), value :: axis, left, right
      type(c_ptr), intent(inout) :: sliced
    end function

    integer(c_int) function c_grid_ranks(grid, ranks) bind(c, name='selvage_grid_ranks')
      import
      type(c_ptr), value :: grid
      integer(c_int), intent(out) :: ranks(*)
    end function

    integer(c_int) function c_grid_owned_by(grid, rank, owned) bind(c, name='selvage_grid_owned_by')
      import
      type(c_ptr), value :: grid
      integer(c_int), value :: rank
      type(c_box), intent(out) :: owned
    end function

    integer(c_int) function c_grid_owner(grid, cell, rank) bind(c, name='selvage_grid_owner')
      import
      type(c_ptr), value :: grid
      integer(c_int64_t), intent(in) :: cell(*)
      integer(c_int), intent(out) :: rank
    end function

    integer(c_int) function c_get_traffic(comm, sent) bind(c, name='selvage_fortran_get_traffic')
      import
      integer(c_int), value :: comm
      type(selvage_traffic), intent(out) :: sent
    end function

    integer(c_int) function c_halo_create(grid, options, halo) bind(c, name='selvage_halo_create')
      import
      type(c_ptr), value :: grid
      type(c_halo_options), intent(in) :: options
      type(c_ptr), intent(inout) :: halo
    end function

    integer(c_int) function c_halo_rim(halo, boxes, count) bind(c, name='selvage_halo_rim')
      import
      type(c_ptr), value :: halo
      type(c_box), intent(out) :: boxes(max_rim)
      integer(c_int), intent(out) :: count
    end function

    integer(c_int) function c_exchange(fields, count) bind(c, name='selvage_exchange')
      import
      type(c_field), intent(in) :: fields(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function c_start(fields, count, pending) bind(c, name='selvage_start')
      import
      type(c_field), intent(in) :: fields(*)
      integer(c_int), value :: count
      type(c_ptr), intent(inout) :: pending
    end function

    integer(c_int) function c_test(pending, finished) bind(c, name='selvage_test')
      import
      type(c_ptr), intent(inout) :: pending
      integer(c_int), intent(out) :: finished
    end function

    integer(c_int) function c_accumulate(fields, count, combine) bind(c, name='selvage_accumulate')
      import
      type(c_field), intent(in) :: fields(*)
      integer(c_int), value :: count, combine
    end function

    integer(c_int) function c_shift(x, axis, amount, boundary, result) bind(c, name='selvage_shift')
      import
      type(c_field), intent(in) :: x, result
      integer(c_int), value :: axis
      integer(c_int64_t), value :: amount
      type(c_boundary), intent(in) :: boundary
    end function

    integer(c_int) function c_multi_rotate(x, axis, left, right, results, count) &
        bind(c, name='selvage_multi_rotate')
      import
      type(c_field), intent(in) :: x, results(*)
      integer(c_int), value :: axis, left, right, count
    end function

    integer(c_int) function c_multi_slice(x, ranges, axis, left, right, results, count) &
        bind(c, name='selvage_multi_slice')
      import
      type(c_field), intent(in) :: x, results(*)
      type(c_range), intent(in) :: ranges(*)
      integer(c_int), value :: axis, left, right, count
    end function

    integer(c_int) function c_checkpoint_create(comm, checkpoint) &
        bind(c, name='selvage_fortran_checkpoint_create')
      import
      integer(c_int), value :: comm
      type(c_ptr), intent(inout) :: checkpoint
    end function

    integer(c_int) function c_checkpoint_add(checkpoint, name, field) bind(c, name='selvage_checkpoint_add')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      type(c_field), intent(in) :: field
    end function

    integer(c_int) function c_checkpoint_get_integer(checkpoint, name, value) &
        bind(c, name='selvage_checkpoint_get_integer')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(out) :: value
    end function

    integer(c_int) function c_checkpoint_get_real(checkpoint, name, value) &
        bind(c, name='selvage_checkpoint_get_real')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(out) :: value
    end function

    integer(c_int) function c_checkpoint_get_text(checkpoint, name, value) &
        bind(c, name='selvage_checkpoint_get_text')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: value
    end function

    integer(c_int) function c_checkpoint_contains(checkpoint, name, found) &
        bind(c, name='selvage_checkpoint_contains')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(out) :: found
    end function
  end interface

  ! These are the argument lists that several functions share.
  abstract interface
    type(c_ptr) function c_get_text() bind(c)
      import
    end function

    integer(c_int) function c_handle_call(handle) bind(c)
      import
      type(c_ptr), intent(inout) :: handle
    end function

    integer(c_int) function c_get_extents(handle, extents) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), intent(out) :: extents(*)
    end function

    integer(c_int) function c_get_box(handle, box) bind(c)
      import
      type(c_ptr), value :: handle
      type(c_box), intent(out) :: box
    end function

    integer(c_int) function c_file_call(checkpoint, path) bind(c)
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function c_integer_entry_call(checkpoint, name, value) bind(c)
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: value
    end function

    integer(c_int) function c_real_entry_call(checkpoint, name, value) bind(c)
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function

    integer(c_int) function c_text_entry_call(checkpoint, name, value) bind(c)
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function
  end interface

  procedure(c_get_text), bind(c, name='selvage_last_error') :: c_last_error
  procedure(c_get_text), bind(c, name='selvage_version') :: c_version
  procedure(c_handle_call), bind(c, name='selvage_grid_destroy') :: c_grid_destroy
  procedure(c_handle_call), bind(c, name='selvage_halo_destroy') :: c_halo_destroy
  procedure(c_handle_call), bind(c, name='selvage_finish') :: c_finish
  procedure(c_handle_call), bind(c, name='selvage_checkpoint_destroy') :: c_checkpoint_destroy
  procedure(c_get_extents), bind(c, name='selvage_grid_shape') :: c_grid_shape
  procedure(c_get_extents), bind(c, name='selvage_halo_extents') :: c_halo_extents
  procedure(c_get_box), bind(c, name='selvage_grid_owned') :: c_grid_owned
  procedure(c_get_box), bind(c, name='selvage_halo_owned') :: c_halo_owned
  procedure(c_get_box), bind(c, name='selvage_halo_interior') :: c_halo_interior
  procedure(c_file_call), bind(c, name='selvage_checkpoint_save') :: c_checkpoint_save
  procedure(c_file_call), bind(c, name='selvage_checkpoint_load') :: c_checkpoint_load
  procedure(c_integer_entry_call), bind(c, name='selvage_checkpoint_require_integer') :: c_checkpoint_require_integer
  procedure(c_integer_entry_call), bind(c, name='selvage_checkpoint_set_integer') :: c_checkpoint_set_integer
  procedure(c_real_entry_call), bind(c, name='selvage_checkpoint_require_real') :: c_checkpoint_require_real
  procedure(c_real_entry_call), bind(c, name='selvage_checkpoint_set_real') :: c_checkpoint_set_real
  procedure(c_text_entry_call), bind(c, name='selvage_checkpoint_require_text') :: c_checkpoint_require_text
  procedure(c_text_entry_call), bind(c, name='selvage_checkpoint_set_text') :: c_checkpoint_set_text
end module
