! Rotations and slices. Each is collective, and one exchange from the cells that this rank owns, in `array`, to
! those that it owns of the results. Those lie on the grid `onto`, if there is one.

! Returns C's axis for `dim`, which is 1 by default, as in the intrinsics.
integer function axis_for_c(dim, axes, complaint) result(axis)
  integer, intent(in), optional :: dim
  integer, intent(in) :: axes
  character(*), intent(inout) :: complaint
  axis = 0
  if (is_axis('dim', given_or(dim, 1), axes, complaint)) axis = given_or(dim, 1) - 1
end function

! Axes past the end of the list are whole.
function ranges_for_c(ranges, axes, complaint) result(list)
  type(selvage_range), intent(in) :: ranges(:)
  integer, intent(in) :: axes
  character(*), intent(inout) :: complaint
  type(c_range) :: list(max_axes)
  integer :: a
  list = c_range()
  if (size(ranges) > axes) then
    call complain(complaint, 'there are ranges for ' // axes_text(size(ranges)) // ', but only ' // axes_text(axes))
  end if
  do a = 1, min(size(ranges), max_axes)
    list(a)%start = ranges(a)%first - 1_c_int64_t
    list(a)%step = ranges(a)%step
    if (ranges(a)%last /= huge(0)) list(a)%end = max(int(ranges(a)%last, c_int64_t), list(a)%start)
  end do
end function

! Runs a shift if there is a `shift`, a slice if there are `ranges`, and otherwise a multi-rotate. With `left`
! and `right`, `results` has one more dimension, which counts the results.
subroutine run_movement(name, self, array, results, onto, dims, on_device, stat, errmsg, dim, left, right, &
                        ranges, shift, boundary)
  character(*), intent(in) :: name
  type(selvage_grid), intent(in) :: self
  type(*), intent(in), target :: array(..)
  type(*), intent(inout), target :: results(..)
  type(selvage_grid), intent(in), optional :: onto
  integer, intent(in), optional :: dims(:), dim, left, right, shift
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_range), intent(in), optional :: ranges(:)
  type(wall), intent(in), optional, target :: boundary
  type(selvage_grid) :: home
  type(selvage_field) :: source, field
  type(c_field), allocatable :: list(:)
  type(c_range) :: sections(max_axes)
  integer :: axis, i, status

  home = self
  if (present(onto)) home = onto
  call describe(self, array, source, dims=dims, on_device=on_device)
  if (.not. present(left)) then
    call describe(home, results, field, dims=dims, on_device=on_device)
    allocate (list(1), source=field%c)
  else if (rank(results) == rank(array) + 1) then
    allocate (list(size(results, rank(results))))
    do i = 1, size(list)
      call describe(home, results, field, dims=dims, on_device=on_device, part=i)
      list(i) = field%c
    end do
  else
    allocate (list(0))
    field%complaint = 'the array has ' // axes_text(rank(array)) // ', so `results` needs ' // &
                      number_text(rank(array) + 1) // ', of which the last counts the results'
  end if
  call complain(source%complaint, field%complaint)
  if (present(ranges)) sections = ranges_for_c(ranges, rank(array), source%complaint)
  axis = axis_for_c(dim, rank(array), source%complaint)

  call enter(name, source%complaint)
  if (present(shift)) then
    status = c_shift(source%c, axis, int(shift, c_int64_t), wall_for_c(boundary), list(1))
  else if (present(ranges)) then
    status = c_multi_slice(source%c, sections, axis, given_or(left, 0), given_or(right, 0), list, size(list))
  else
    status = c_multi_rotate(source%c, axis, left, right, list, size(list))
  end if
  call conclude(status, stat, errmsg)
end subroutine

! result = cshift(array, shift, dim), of the whole arrays.
subroutine grid_cshift(self, array, result, shift, dim, onto, dims, on_device, stat, errmsg)
  class(selvage_grid), intent(in) :: self
  type(*), intent(in), target :: array(..)
  type(*), intent(inout), target :: result(..)
  integer, intent(in) :: shift
  integer, intent(in), optional :: dim, dims(:)
  type(selvage_grid), intent(in), optional :: onto
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_movement('grid%cshift', self, array, result, onto, dims, on_device, stat, errmsg, dim, &
                    shift=shift, boundary=wall(c_periodic))
end subroutine

! result = eoshift(array, shift, boundary, dim), where the boundary is by default the constant 0.
subroutine grid_eoshift(self, array, result, shift, boundary, dim, onto, dims, on_device, stat, errmsg)
  class(selvage_grid), intent(in) :: self
  type(*), intent(in), target :: array(..)
  type(*), intent(inout), target :: result(..)
  integer, intent(in) :: shift
  type(selvage_boundary), intent(in), optional :: boundary
  integer, intent(in), optional :: dim, dims(:)
  type(selvage_grid), intent(in), optional :: onto
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_boundary) :: walls
  walls = selvage_constant(0)
  if (present(boundary)) walls = boundary
  call run_movement('grid%eoshift', self, array, result, onto, dims, on_device, stat, errmsg, dim, &
                    shift=shift, boundary=merge(walls%low, walls%high, shift < 0))
end subroutine

! results(..., i) = cshift(array, left + 1 - i, dim), for i from 1 to left + right + 1.
subroutine grid_multi_rotate(self, array, results, dim, left, right, onto, dims, on_device, stat, errmsg)
  class(selvage_grid), intent(in) :: self
  type(*), intent(in), target :: array(..)
  type(*), intent(inout), target :: results(..)
  integer, intent(in) :: dim, left, right
  type(selvage_grid), intent(in), optional :: onto
  integer, intent(in), optional :: dims(:)
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_movement('grid%multi_rotate', self, array, results, onto, dims, on_device, stat, errmsg, dim, left, right)
end subroutine

! result = array(ranges)
subroutine grid_slice(self, array, result, ranges, onto, dims, on_device, stat, errmsg)
  class(selvage_grid), intent(in) :: self
  type(*), intent(in), target :: array(..)
  type(*), intent(inout), target :: result(..)
  type(selvage_range), intent(in) :: ranges(:)
  type(selvage_grid), intent(in) :: onto
  integer, intent(in), optional :: dims(:)
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_movement('grid%slice', self, array, result, onto, dims, on_device, stat, errmsg, ranges=ranges)
end subroutine

! On axis `dim`, results(..., i) is the section first + i - 1 : last - (left + right) + i - 1 : step.
subroutine grid_multi_slice(self, array, results, ranges, dim, left, right, onto, dims, on_device, stat, errmsg)
  class(selvage_grid), intent(in) :: self
  type(*), intent(in), target :: array(..)
  type(*), intent(inout), target :: results(..)
  type(selvage_range), intent(in) :: ranges(:)
  integer, intent(in) :: dim, left, right
  type(selvage_grid), intent(in) :: onto
  integer, intent(in), optional :: dims(:)
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_movement('grid%multi_slice', self, array, results, onto, dims, on_device, stat, errmsg, dim, left, &
                    right, ranges)
end subroutine
