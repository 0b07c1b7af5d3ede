! Fields.

! With `part`, the field is that index of the last dimension of the array.
subroutine describe(self, array, field, staggered, dims, on_device, part, shifted)
  class(layout), intent(in) :: self
  type(*), target :: array(..)
  type(selvage_field), intent(inout) :: field
  integer, intent(in), optional :: staggered(:), dims(:), part, shifted(:)
  logical, intent(in), optional :: on_device
  integer :: i

  field%c%halo = self%halo
  field%c%grid = self%grid
  if (.not. c_describe(array, given_or(part, 0) - 1, field%c)) then
    call complain(field%complaint, 'the strides of the array are not whole numbers of its elements')
  end if
  if (field%c%axes < 1) call complain(field%complaint, 'a scalar was given in place of an array')
  if (present(on_device)) field%c%on_device = merge(1, 0, on_device)
  if (present(staggered)) then
    do i = 1, size(staggered)
      if (is_axis('staggered', staggered(i), min(self%axes, max_axes), field%complaint)) then
        field%c%staggered(staggered(i)) = 1
      end if
    end do
  end if
  if (present(shifted)) then
    if (has_axes('shifted', size(shifted), self%axes, field%complaint)) field%c%shifted(:size(shifted)) = shifted
  end if
  if (.not. present(dims)) return
  if (.not. has_axes('dims', size(dims), self%axes, field%complaint)) return
  do i = 1, size(dims)
    if (is_axis('dims', dims(i), field%c%axes, field%complaint)) field%c%grid_axes(i) = dims(i) - 1
    if (any(dims(:i - 1) == dims(i))) then
      call complain(field%complaint, '`dims` names axis ' // number_text(dims(i)) // ' twice')
    end if
  end do
end subroutine

! Begins a call that takes fields. `list` points into `walls`, and that into `fields`.
subroutine enter_with(name, fields, list, walls)
  character(*), intent(in) :: name
  type(selvage_field), intent(in), target :: fields(:)
  type(c_field), intent(inout) :: list(:)
  type(c_boundaries), intent(inout), target :: walls(:)
  character(complaint_length) :: complaint
  integer :: i
  complaint = ''
  do i = 1, size(fields)
    list(i) = fields(i)%c
    if (is_made(fields(i)%complaint)) then
      if (size(fields) == 1) complaint = fields(i)%complaint
      call complain(complaint, 'in field ' // number_text(i) // ', ' // fields(i)%complaint)
    end if
    if (fields(i)%boundary_count == 0) cycle
    call boundaries_for_c(fields(i), walls(i))
    list(i)%boundaries = c_loc(walls(i))
  end do
  call enter(name, complaint)
end subroutine

#define OF_NAME of_real32
#define OF_TYPE real(real32)
#include "of.inc"

#define OF_NAME of_real64
#define OF_TYPE real(real64)
#include "of.inc"

#define OF_NAME of_complex32
#define OF_TYPE complex(real32)
#include "of.inc"

#define OF_NAME of_complex64
#define OF_TYPE complex(real64)
#include "of.inc"

#define OF_NAME of_int8
#define OF_TYPE integer(int8)
#include "of.inc"

#define OF_NAME of_int16
#define OF_TYPE integer(int16)
#include "of.inc"

#define OF_NAME of_int32
#define OF_TYPE integer(int32)
#include "of.inc"

#define OF_NAME of_int64
#define OF_TYPE integer(int64)
#include "of.inc"

#define OF_NAME of_logical
#define OF_TYPE logical
#include "of.inc"

#define OF_NAME of_bool
#define OF_TYPE logical(c_bool)
#include "of.inc"
