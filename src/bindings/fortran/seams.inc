! Folds, poles and seams, and the fields that turn at them.

type(selvage_boundary) function boundary_from(c) result(boundary)
  type(c_boundary), intent(in) :: c
  boundary%low = wall(kind=c%kind, type=c%type)
  boundary%high = boundary%low
end function

! The seam of a tripolar grid, beyond which axis `dim` runs backwards. Give it to `selvage_sides`.
type(selvage_boundary) function selvage_fold(dim, pivot) result(boundary)
  integer, intent(in) :: dim
  type(selvage_pivot), intent(in) :: pivot
  boundary = boundary_from(c_fold(dim - 1, pivot%code))
end function

! Goes over the pole, and comes back half way round axis `dim`.
type(selvage_boundary) function selvage_pole(dim) result(boundary)
  integer, intent(in) :: dim
  boundary = boundary_from(c_pole(dim - 1))
end function

! Glues the sides of blocks of one shape, which axis 1 of the grid numbers.
type(selvage_boundary) function selvage_seams(list) result(boundary)
  type(selvage_seam), intent(in) :: list(:)
  type(c_seam) :: seams(size(list))
  seams = list%c
  boundary = boundary_from(c_glue(seams, size(seams)))
end function

type(selvage_block_side) function selvage_low_side(block, dim) result(side)
  integer, intent(in) :: block, dim
  side%c = c_side(block - 1, dim - 1, 0)
end function

type(selvage_block_side) function selvage_high_side(block, dim) result(side)
  integer, intent(in) :: block, dim
  side%c = c_side(block - 1, dim - 1, 1)
end function

! `reversed` lists the axes of the first block that run against their match in the second. `dims` has that match for
! each axis of the grid; by default the axes of the two sides trade places.
type(selvage_seam) function seam_between(first, second, reversed, dims) result(seam)
  type(selvage_block_side), intent(in) :: first, second
  integer, intent(in), optional :: reversed(:), dims(:)
  integer :: i
  seam%c%first = first%c
  seam%c%second = second%c
  if (present(dims)) then
    seam%c%axis_count = size(dims)
    if (size(dims) <= max_axes) seam%c%axes(:size(dims)) = dims - 1
  end if
  if (.not. present(reversed)) return
  if (any(reversed < 1 .or. reversed > max_axes)) then
    call c_end_job('selvage_seam: `reversed` must name axes from 1 to 6' // c_null_char)
  end if
  do i = 1, size(reversed)
    seam%c%reversed(reversed(i)) = 1
  end do
end function

function components(turning, u, v, w) result(fields)
  integer(c_int), intent(in) :: turning
  type(selvage_field), intent(in) :: u, v
  type(selvage_field), intent(in), optional :: w
  type(selvage_field), allocatable :: fields(:)
  integer :: i
  allocate (fields(merge(3, 2, present(w))))
  fields(1) = u
  fields(2) = v
  if (present(w)) fields(3) = w
  do i = 1, size(fields)
    fields(i)%c%turning = turning
    fields(i)%c%component = i - 1
  end do
end function

! The components of a vector, which turn together at seams.
function selvage_vector(u, v, w) result(fields)
  type(selvage_field), intent(in) :: u, v
  type(selvage_field), intent(in), optional :: w
  type(selvage_field), allocatable :: fields(:)
  fields = components(c_vector, u, v, w)
end function

! Like a vector, for values that trade places but never change sign.
function selvage_pair(x, y, z) result(fields)
  type(selvage_field), intent(in) :: x, y
  type(selvage_field), intent(in), optional :: z
  type(selvage_field), allocatable :: fields(:)
  fields = components(c_pair, x, y, z)
end function

! Collective. Makes the points agree that a seam holds more than once, or with no `twins` poisons the ghosts.
subroutine run_on_fields(name, fields, twins, stat, errmsg)
  character(*), intent(in) :: name
  type(selvage_field), intent(in), target :: fields(:)
  type(selvage_twins), intent(in), optional :: twins
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_field) :: list(size(fields))
  type(c_boundaries), target :: walls(size(fields))
  call enter_with(name, fields, list, walls)
  if (present(twins)) then
    call conclude(c_synchronize(list, size(list), twins%code), stat, errmsg)
  else
    call conclude(c_poison(list, size(list)), stat, errmsg)
  end if
end subroutine

subroutine synchronize_all(fields, twins, stat, errmsg)
  type(selvage_field), intent(in) :: fields(:)
  type(selvage_twins), intent(in) :: twins
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_on_fields('selvage_synchronize', fields, twins, stat, errmsg)
end subroutine

subroutine synchronize_one(field, twins, stat, errmsg)
  type(selvage_field), intent(in) :: field
  type(selvage_twins), intent(in) :: twins
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call synchronize_all([field], twins, stat, errmsg)
end subroutine

subroutine poison_all(fields, stat, errmsg)
  type(selvage_field), intent(in) :: fields(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_on_fields('selvage_poison', fields, stat=stat, errmsg=errmsg)
end subroutine

subroutine poison_one(field, stat, errmsg)
  type(selvage_field), intent(in) :: field
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call poison_all([field], stat, errmsg)
end subroutine

! Collective. Fills all ghosts with signalling NaNs.
subroutine halo_poison(self, array, staggered, dims, on_device, stat, errmsg)
  class(selvage_halo), intent(in) :: self
  type(*), intent(inout), target :: array(..)
  integer, intent(in), optional :: staggered(:), dims(:)
  logical, intent(in), optional :: on_device
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_field) :: fields(1)
  call describe(self, array, fields(1), staggered, dims, on_device)
  call run_on_fields('halo%poison', fields, stat=stat, errmsg=errmsg)
end subroutine

! Collective. Copies the owned cells of `x` to those of `result`, on any grids.
subroutine selvage_copy(x, result, stat, errmsg)
  type(selvage_field), intent(in) :: x, result
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_field), target :: fields(2)
  type(c_field) :: list(2)
  type(c_boundaries), target :: walls(2)
  fields = [x, result]
  call enter_with('selvage_copy', fields, list, walls)
  call conclude(c_copy(list(1), list(2)), stat, errmsg)
end subroutine
