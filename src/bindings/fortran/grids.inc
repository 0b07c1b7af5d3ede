! Grids.

! Collective. `ranks` has the number of ranks along each axis, or 0 to have it chosen.
subroutine grid_create(self, comm, shape, ranks, stat, errmsg)
  class(selvage_grid), intent(out) :: self
  integer, intent(in) :: comm, shape(:)
  integer, intent(in), optional :: ranks(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_grid_options) :: options
  character(complaint_length) :: complaint
  complaint = ''
  if (present(ranks)) then
    if (has_axes('ranks', size(ranks), size(shape), complaint)) options%ranks(:size(ranks)) = ranks
  end if
  self%axes = size(shape)
  call enter('grid%create', complaint)
  call conclude(c_grid_create(comm, size(shape), int([shape, 0], c_int64_t), options, self%grid), stat, errmsg)
end subroutine

subroutine grid_create_f08(self, comm, shape, ranks, stat, errmsg)
  class(selvage_grid), intent(out) :: self
  type(MPI_Comm), intent(in) :: comm
  integer, intent(in) :: shape(:)
  integer, intent(in), optional :: ranks(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call grid_create(self, comm%MPI_VAL, shape, ranks, stat, errmsg)
end subroutine

! Collective. The grid on which this rank owns the cells from `lo` to `hi`. With the `shape` of the domain, the
! boxes may leave holes.
subroutine grid_adopt(self, comm, lo, hi, stat, errmsg, shape)
  class(selvage_grid), intent(out) :: self
  integer, intent(in) :: comm, lo(:), hi(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer, intent(in), optional :: shape(:)
  integer(c_int64_t), allocatable :: extents(:)
  type(c_box) :: box
  character(complaint_length) :: complaint
  complaint = ''
  self%axes = size(lo)
  box%axes = size(lo)
  if (has_axes('hi', size(hi), size(lo), complaint)) then
    box%lo(:box%axes) = lo - 1_c_int64_t
    box%hi(:box%axes) = max(int(hi, c_int64_t), box%lo(:box%axes))
  end if
  if (present(shape)) then
    if (has_axes('shape', size(shape), size(lo), complaint)) extents = shape
  end if
  call enter('grid%adopt', complaint)
  call conclude(c_grid_adopt(comm, box, extents, self%grid), stat, errmsg)
end subroutine

subroutine grid_adopt_f08(self, comm, lo, hi, stat, errmsg, shape)
  class(selvage_grid), intent(out) :: self
  type(MPI_Comm), intent(in) :: comm
  integer, intent(in) :: lo(:), hi(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  integer, intent(in), optional :: shape(:)
  call grid_adopt(self, comm%MPI_VAL, lo, hi, stat, errmsg, shape)
end subroutine

! Collective. The grid for a slice of `whole` on which cells stay on their ranks; for a multi-slice, those of
! result `left + 1` do.
subroutine grid_create_slice(self, whole, ranges, dim, left, right, stat, errmsg)
  class(selvage_grid), intent(out) :: self
  type(selvage_grid), intent(in) :: whole
  type(selvage_range), intent(in) :: ranges(:)
  integer, intent(in), optional :: dim, left, right
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(c_range) :: list(max_axes)
  integer :: axis
  character(complaint_length) :: complaint
  complaint = ''
  self%axes = whole%axes
  list = ranges_for_c(ranges, whole%axes, complaint)
  axis = axis_for_c(dim, whole%axes, complaint)
  call enter('grid%create_slice', complaint)
  call conclude(c_grid_create_slice(whole%grid, list, axis, given_or(left, 0), given_or(right, 0), self%grid), &
                stat, errmsg)
end subroutine

subroutine grid_destroy(self, stat, errmsg)
  class(selvage_grid), intent(inout) :: self
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('grid%destroy', '')
  call conclude(c_grid_destroy(self%grid), stat, errmsg)
end subroutine

function grid_shape(self) result(extents)
  class(selvage_grid), intent(in) :: self
  integer, allocatable :: extents(:)
  integer(c_int64_t) :: list(max_axes)
  call enter('grid%shape', '')
  call conclude(c_grid_shape(self%grid, list))
  extents = int(list(:self%axes))
end function

! Whether it has no holes, and every cut runs straight through the domain.
logical function grid_is_regular(self) result(is_regular)
  class(selvage_grid), intent(in) :: self
  integer(c_int) :: flag
  call enter('grid%is_regular', '')
  call conclude(c_grid_is_regular(self%grid, flag))
  is_regular = flag /= 0
end function

! The number of shards along each axis.
function grid_ranks(self) result(ranks)
  class(selvage_grid), intent(in) :: self
  integer, allocatable :: ranks(:)
  integer(c_int) :: list(max_axes)
  call enter('grid%ranks', '')
  call conclude(c_grid_ranks(self%grid, list))
  ranks = list(:self%axes)
end function

! The shard of `rank`, or else of this one, in global indices.
type(selvage_box) function grid_owned(self, rank) result(owned)
  class(selvage_grid), intent(in) :: self
  integer, intent(in), optional :: rank
  type(c_box) :: box
  call enter('grid%owned', '')
  if (present(rank)) then
    call conclude(c_grid_owned_by(self%grid, rank, box))
  else
    call conclude(c_grid_owned(self%grid, box))
  end if
  owned = box_from(box, 'grid%owned')
end function

integer function grid_owner(self, cell) result(rank)
  class(selvage_grid), intent(in) :: self
  integer, intent(in) :: cell(:)
  integer(c_int64_t) :: list(max_axes)
  character(complaint_length) :: complaint
  complaint = ''
  list = 0
  if (has_axes('cell', size(cell), self%axes, complaint)) list(:size(cell)) = cell - 1_c_int64_t
  call enter('grid%owner', complaint)
  call conclude(c_grid_owner(self%grid, list, rank))
end function

! What this rank has sent so far for the grids on `comm`.
type(selvage_traffic) function traffic_on(comm) result(sent)
  integer, intent(in) :: comm
  call enter('selvage_get_traffic', '')
  call conclude(c_get_traffic(comm, sent))
end function

type(selvage_traffic) function traffic_on_f08(comm) result(sent)
  type(MPI_Comm), intent(in) :: comm
  sent = traffic_on(comm%MPI_VAL)
end function

! In the indices of an array whose lower bounds are `lower`, or else 1.
type(selvage_box) function box_from(box, name, lower) result(made)
  type(c_box), intent(in) :: box
  character(*), intent(in) :: name
  integer, intent(in), optional :: lower(:)
  integer :: first(box%axes)
  first = 1
  if (present(lower)) then
    if (size(lower) < box%axes) then
      call c_end_job(name // ': `lower` is for ' // axes_text(size(lower)) // ', but the grid has ' // &
                     axes_text(box%axes) // c_null_char)
    end if
    first = lower(:box%axes)
  end if
  allocate (made%lo, source=int(box%lo(:box%axes) + first))
  allocate (made%hi, source=int(box%hi(:box%axes) + first - 1))
end function
