! Boundaries, stencils and halos.

! The value is converted to the type of each array; it may be rounded, but not otherwise changed.
type(selvage_boundary) function selvage_constant(value) result(boundary)
  type(*), intent(in) :: value(..)
  boundary%low%kind = c_constant
  boundary%low%type = c_copy_cell(value, boundary%low%cell, c_sizeof(boundary%low%cell))
  if (boundary%low%type == 0) call c_end_job('selvage_constant: give one value, of at most 32 bytes' // c_null_char)
  boundary%high = boundary%low
end function

! The mirror, wrap, fold or pole, with the sign flipped at each crossing.
elemental type(selvage_boundary) function selvage_negated(mirror) result(boundary)
  type(selvage_boundary), intent(in) :: mirror
  boundary = mirror
  boundary%low%negated = 1 - mirror%low%negated
  boundary%high%negated = 1 - mirror%high%negated
end function

! The low side of `low` with the high side of `high`.
elemental type(selvage_boundary) function selvage_sides(low, high) result(boundary)
  type(selvage_boundary), intent(in) :: low, high
  boundary = selvage_boundary(low%low, high%high)
end function

! Converts a wall for C. A constant in the result points into `side`.
type(c_boundary) function wall_for_c(side) result(c)
  type(wall), intent(in), target :: side
  c = c_boundary(kind=side%kind, negated=side%negated, type=side%type)
  if (side%kind == c_constant) c%cell = c_loc(side%cell)
end function

! Converts a field's boundaries for C. Their constants point into `field`.
subroutine boundaries_for_c(field, c)
  type(selvage_field), intent(in), target :: field
  type(c_boundaries), intent(out) :: c
  integer :: a
  do a = 1, field%boundary_count
    c%low(a) = wall_for_c(field%boundaries(a)%low)
    c%high(a) = wall_for_c(field%boundaries(a)%high)
  end do
end subroutine

! Sets a field's boundaries from one for all axes, or from a list with one per axis.
subroutine set_boundaries(field, boundary, axes)
  type(selvage_field), intent(inout) :: field
  type(selvage_boundary), intent(in) :: boundary(..)
  integer, intent(in) :: axes
  field%boundary_count = min(axes, max_axes)
  select rank (boundary)
  rank (0)
    field%boundaries = boundary
  rank (1)
    if (has_axes('boundary', size(boundary), axes, field%complaint)) field%boundaries(:axes) = boundary
  rank default
    call complain(field%complaint, '`boundary` must be one boundary, or a list with one per axis')
  end select
end subroutine

type(selvage_stencil) function even_star(radius) result(stencil)
  integer, intent(in) :: radius
  stencil%kind = c_star
  stencil%radius = radius
end function

type(selvage_stencil) function uneven_star(below, above) result(stencil)
  integer, intent(in) :: below(:), above(:)
  stencil%kind = c_star
  allocate (stencil%below, source=below)
  allocate (stencil%above, source=above)
end function

type(selvage_stencil) function even_box(radius) result(stencil)
  integer, intent(in) :: radius
  stencil = even_star(radius)
  stencil%kind = c_box_stencil
end function

type(selvage_stencil) function uneven_box(below, above) result(stencil)
  integer, intent(in) :: below(:), above(:)
  stencil = uneven_star(below, above)
  stencil%kind = c_box_stencil
end function

! Each column is an offset.
type(selvage_stencil) function selvage_offset_stencil(offsets) result(stencil)
  integer, intent(in) :: offsets(:, :)
  stencil%kind = c_offsets
  allocate (stencil%offsets, source=int(offsets, c_int64_t))
end function

! Collective. The arrays have room for the stencil's reach, unless `ghosts`, or else `ghosts_below` and
! `ghosts_above`, say that it is more. `holes` is a constant for the ghosts that lie in a hole of the grid.
subroutine halo_create(self, grid, stencil, boundary, ghosts, ghosts_below, ghosts_above, stat, errmsg, holes)
  class(selvage_halo), intent(out) :: self
  type(selvage_grid), intent(in) :: grid
  type(selvage_stencil), intent(in), target :: stencil
  type(selvage_boundary), intent(in) :: boundary(..)
  integer, intent(in), optional :: ghosts, ghosts_below(:), ghosts_above(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  type(selvage_boundary), intent(in), optional, target :: holes
  type(c_halo_options) :: options
  type(selvage_field), target :: walls

  self%axes = grid%axes
  call set_boundaries(walls, boundary, grid%axes)
  call boundaries_for_c(walls, options%boundaries)
  if (present(holes)) options%holes = wall_for_c(holes%low)

  if (stencil%kind == 0) call complain(walls%complaint, 'the stencil has not been set')
  options%stencil = stencil%kind
  options%radius%all = stencil%radius
  if (allocated(stencil%below)) call set_widths('below', stencil%below, options%radius%below)
  if (allocated(stencil%above)) call set_widths('above', stencil%above, options%radius%above)
  if (allocated(stencil%offsets)) then
    if (has_axes('offsets', size(stencil%offsets, 1), grid%axes, walls%complaint)) then
      options%offset_count = size(stencil%offsets, 2)
      if (size(stencil%offsets) > 0) options%offsets = c_loc(stencil%offsets)
    end if
  end if

  options%ghosts%all = given_or(ghosts, 0)
  if (present(ghosts_below)) call set_widths('ghosts_below', ghosts_below, options%ghosts%below)
  if (present(ghosts_above)) call set_widths('ghosts_above', ghosts_above, options%ghosts%above)
  if ((present(ghosts_below) .neqv. present(ghosts_above)) .or. (present(ghosts) .and. present(ghosts_below))) then
    call complain(walls%complaint, 'give `ghosts`, or else both `ghosts_below` and `ghosts_above`')
  end if

  call enter('halo%create', walls%complaint)
  call conclude(c_halo_create(grid%grid, options, self%halo), stat, errmsg)
contains
  subroutine set_widths(name, given, widths)
    character(*), intent(in) :: name
    integer, intent(in) :: given(:)
    integer(c_int64_t), intent(inout) :: widths(:)
    if (has_axes(name, size(given), grid%axes, walls%complaint)) widths(:size(given)) = given
  end subroutine
end subroutine

subroutine halo_destroy(self, stat, errmsg)
  class(selvage_halo), intent(inout) :: self
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call enter('halo%destroy', '')
  call conclude(c_halo_destroy(self%halo), stat, errmsg)
end subroutine

! The cells and ghosts of this rank along each axis of the grid.
function halo_extents(self) result(extents)
  class(selvage_halo), intent(in) :: self
  integer, allocatable :: extents(:)
  integer(c_int64_t) :: list(max_axes)
  call enter('halo%extents', '')
  call conclude(c_halo_extents(self%halo, list))
  extents = int(list(:self%axes))
end function

! This and the next two are in the indices of an array whose lower bounds are `lower`, or else 1.
type(selvage_box) function halo_owned(self, lower) result(owned)
  class(selvage_halo), intent(in) :: self
  integer, intent(in), optional :: lower(:)
  type(c_box) :: box
  call enter('halo%owned', '')
  call conclude(c_halo_owned(self%halo, box))
  owned = box_from(box, 'halo%owned', lower)
end function

! The owned cells from which the stencil reads no ghost.
type(selvage_box) function halo_interior(self, lower) result(interior)
  class(selvage_halo), intent(in) :: self
  integer, intent(in), optional :: lower(:)
  type(c_box) :: box
  call enter('halo%interior', '')
  call conclude(c_halo_interior(self%halo, box))
  interior = box_from(box, 'halo%interior', lower)
end function

! The other owned cells, as disjoint boxes.
function halo_rim(self, lower) result(rim)
  class(selvage_halo), intent(in) :: self
  integer, intent(in), optional :: lower(:)
  type(selvage_box), allocatable :: rim(:)
  type(c_box) :: boxes(max_rim)
  integer(c_int) :: count, i
  call enter('halo%rim', '')
  call conclude(c_halo_rim(self%halo, boxes, count))
  allocate (rim(count))
  do i = 1, count
    rim(i) = box_from(boxes(i), 'halo%rim', lower)
  end do
end function
