! The last rank alone makes each mistake, and every rank reads of it in Fortran's terms.
module error_tests
  use checks
  implicit none

contains

  integer function on_last(bad, good)
    integer, intent(in) :: bad, good
    on_last = merge(bad, good, me == processes - 1)
  end function

  subroutine mistakes_are_told_to_all()
    type(selvage_grid) :: grid, other, never
    type(selvage_halo) :: halo
    type(selvage_pending) :: pending
    real(real64), target :: u(0:4, 0:3), x(3, 2), y(3, 2), r(3, 2, 2)
    real(real64), allocatable, target :: none(:, :)
    logical :: mask(0:4, 0:3)
    u = 0
    x = 1
    y = -1
    mask = .false.

    call other%adopt(MPI_COMM_WORLD, [1, me + 2], [3, me + 2], stat, errmsg)
    call expect_error('grid%adopt', 'start at 2 on axis 2; indices count from 1')
    call other%adopt(MPI_COMM_WORLD, [on_last(0, 1), me + 1], [3, me + 1], stat, errmsg)
    call expect_error('grid%adopt', 'gave the box [0:3, ')
    call other%create(MPI_COMM_WORLD, [3, 3], [1], stat, errmsg)
    call expect_error('grid%create', '`ranks` is for 1 axis, but the grid has 2 axes')
    call other%create(MPI_COMM_WORLD, [1, 1, 1, 1, 1, 1, 1], stat=stat, errmsg=errmsg)
    call expect_error('grid%create', '7 axes')
    call other%create(MPI_COMM_NULL, [3], stat=stat, errmsg=errmsg)
    call expect_error('grid%create', 'MPI_COMM_NULL')
    call halo%create(never, selvage_star_stencil(1), selvage_edge, stat=stat, errmsg=errmsg)
    call expect('a missing grid has its own stat', stat == selvage_error_handle)
    call expect_error('halo%create', 'the grid has not been created')

    call grid%create(MPI_COMM_WORLD, [3, 2 * processes], [1, 0])
    call halo%create(grid, selvage_star_stencil([1, on_last(-1, 1)], [1, 1]), selvage_edge, stat=stat, errmsg=errmsg)
    call expect_error('halo%create', 'is -1 on axis 2')
    call halo%create(grid, selvage_star_stencil(1), [selvage_edge], stat=stat, errmsg=errmsg)
    call expect_error('halo%create', '`boundary` is for 1 axis')
    call halo%create(grid, selvage_star_stencil(1), selvage_edge, ghosts_below=[1, 1], stat=stat, errmsg=errmsg)
    call expect_error('halo%create', 'both `ghosts_below` and `ghosts_above`')
    errmsg = 'as it was'
    call halo%create(grid, selvage_star_stencil(1), selvage_edge, stat=stat, errmsg=errmsg)
    call expect('success leaves errmsg alone', stat == 0 .and. errmsg == 'as it was')

    call halo%exchange(u(:on_last(3, 4), :), stat=stat, errmsg=errmsg)
    call expect('the last error is the same text', selvage_last_error() == errmsg)
    call expect_error('halo%exchange', 'field 1 is 4x4, but rank')
    call halo%exchange(u, staggered=[on_last(0, 1)], stat=stat, errmsg=errmsg)
    call expect('a wrong staggered axis is refused', stat == selvage_error)
    call halo%exchange(u, dims=[1, on_last(3, 2)], stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', '`dims` names axis 3; give one from 1 to 2')
    call halo%exchange(u(1, 1), stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', 'a scalar')
    call selvage_start([halo%of(u), halo%of(none)], pending, stat, errmsg)
    call expect_error('selvage_start', 'in field 2, the array is not allocated')
    call halo%accumulate(mask, stat=stat, errmsg=errmsg)
    call expect_error('halo%accumulate', 'a sum of logicals')
    call halo%exchange(mask, selvage_negated(selvage_reflect), stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', 'a negated mirror needs')
    call halo%exchange(mask, selvage_constant(2), stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', 'the constant 2 cannot be held')

    call grid%cshift(x, y, 1, on_last(0, 2), stat=stat, errmsg=errmsg)
    call expect_error('grid%cshift', '`dim` names axis 0; give one from 1 to 2')
    call grid%cshift(u(1:3, 1:2), u(1:3, 1:2), 1, stat=stat, errmsg=errmsg)
    call expect_error('grid%cshift', 'result 1 overlaps the source')
    call grid%multi_rotate(x, y, 1, 1, 0, stat=stat, errmsg=errmsg)
    call expect_error('grid%multi_rotate', '`results` needs 3')
    call grid%multi_rotate(x, r, 1, 1, 1, stat=stat, errmsg=errmsg)
    call expect_error('grid%multi_rotate', '3 results, but 2')
    call grid%slice(x, y, [selvage_range(on_last(0, 1), 3)], grid, stat=stat, errmsg=errmsg)
    call expect_error('grid%slice', 'axis 1 has range 0:3, but 3 cells; it needs 1 <= ')
    call expect('nothing was written', all(y == -1))
  end subroutine

  subroutine checkpoint_values_keep_their_types()
    type(selvage_checkpoint) :: checkpoint
    integer :: small
    integer(int64) :: large
    real(real32) :: time
    character(5) :: word
    character(4) :: short
    call checkpoint%create(MPI_COMM_WORLD, stat, errmsg)
    if (stat == selvage_error_not_built) then
      call expect_error('checkpoint%create', 'built without HDF5')
      return
    end if
    call checkpoint%set('large  ', 2_int64**40)
    call checkpoint%set('time', 0.25)
    call checkpoint%set('word', 'heat!   ')
    call checkpoint%get('large', large)
    call checkpoint%get('time', time)
    call checkpoint%get('word', word)
    call expect('values come back', large == 2_int64**40 .and. time == 0.25 .and. word == 'heat!')
    call expect('a value that was set is there', checkpoint%contains('time'))
    call expect('no other is', .not. checkpoint%contains('step'))
    small = 3
    call checkpoint%get('large', small, stat, errmsg)
    call expect_error('checkpoint%get', 'too small for the value "large"')
    call checkpoint%get('time', small, stat, errmsg)
    call expect_error('checkpoint%get', '"time" is not an integer')
    call expect('a failed get changes nothing', small == 3)
    call checkpoint%get('word', short, stat, errmsg)
    call expect_error('checkpoint%get', 'too small for the value "word"')
    call checkpoint%set('flag', .true., stat, errmsg)
    call expect_error('checkpoint%set', 'give an integer or a real')
    call checkpoint%save('a' // achar(on_last(0, 98)), stat, errmsg)
    call expect_error('checkpoint%save', 'a null character')
    call checkpoint%destroy()
  end subroutine

end module
