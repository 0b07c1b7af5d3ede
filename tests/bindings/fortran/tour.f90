! The code of docs/fortran.md, with a check of each result. Its `u` is that of tour.c, and it uses the module `mpi`.
!
!   tour-fortran [save PATH | load PATH | record PATH]
program tour
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi
  use selvage
  implicit none

  integer, parameter :: nx = 10, ny = 6
  type(selvage_grid) :: grid
  type(selvage_halo) :: halo
  real(real64), allocatable, target :: u(:, :)
  real(real64) :: whole(nx, ny)
  integer :: me, processes, i, j, j0, j1, wrong, all_wrong, ierror
  character(500) :: mode, path

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, processes, ierror)
  call get_command_argument(1, mode)
  call get_command_argument(2, path)
  j0 = ny * me / processes + 1
  j1 = ny * (me + 1) / processes
  whole = reshape([((100 * j + i, i=1, nx), j=1, ny)], [nx, ny])
  wrong = 0

  allocate (u(0:nx + 1, j0 - 1:j1 + 1))
  call grid%adopt(MPI_COMM_WORLD, lo=[1, j0], hi=[nx, j1])
  call halo%create(grid, selvage_box_stencil(1), selvage_periodic)

  u = 0
  if (mode /= 'load') u(1:nx, j0:j1) = whole(:, j0:j1)
  if (mode == 'save' .or. mode == 'load') call restart(mode == 'load')
  if (mode == 'record') call record()
  call halo%exchange(u)

  wrong = wrong + count(u /= whole([nx, (i, i=1, nx), 1], [(modulo(j - 1, ny) + 1, j=j0 - 1, j1 + 1)]))
  call exchange_several()
  call rotate()

  call halo%destroy()
  call grid%destroy()
  call MPI_Allreduce(wrong, all_wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  if (me == 0) print '(3a, i0, a, i0, a)', 'Selvage ', selvage_version(), ' on ', processes, ' ranks: ', all_wrong, &
    ' wrong cells'
  call MPI_Finalize(ierror)
  if (all_wrong > 0) stop 1

contains

  subroutine exchange_several()
    real(real32), target :: flux(0:nx + 2, j0 - 1:j1 + 1)
    type(selvage_boundary) :: walls(2)
    flux = 0
    flux(2, :) = 7

    walls = [selvage_sides(selvage_negated(selvage_reflect), selvage_constant(2.5)), selvage_periodic]
    call selvage_exchange([halo%of(u), halo%of(flux, boundary=walls, staggered=[1])])

    wrong = wrong + count(flux(0, :) /= -7) + count(flux(nx + 2, :) /= 2.5)
  end subroutine

  subroutine rotate()
    real(real64) :: v(nx, j0:j1), near(nx, j0:j1, -1:1), expected(nx, ny)
    integer :: k

    call grid%cshift(u(1:nx, j0:j1), v, shift=3, dim=2)
    call grid%multi_rotate(u(1:nx, j0:j1), near, dim=2, left=1, right=1)

    expected = cshift(whole, 3, 2)
    wrong = wrong + count(v /= expected(:, j0:j1))
    do k = -1, 1
      expected = cshift(whole, -k, 2)
      wrong = wrong + count(near(:, :, k) /= expected(:, j0:j1))
    end do
  end subroutine

  subroutine record()
    type(selvage_series) :: series
    real(real64) :: ys(ny)
    integer :: stat
    ys = [(j, j=1, ny)]

    call series%create(MPI_COMM_WORLD, path, dimensions=['lon', 'lat'], time_units='s')
    call series%set_coordinates('lat', ys, units='degrees_north')
    call series%add('u', halo%of(u), units='K')
    call series%write(0.5_real64)

    call series%write(0.25_real64, stat)
    if (stat /= selvage_error) wrong = wrong + 1
    call series%close()
    call series%destroy()

    call series%create(MPI_COMM_WORLD, path, resume=1.0_real64)
    call series%add('u', halo%of(u), dimensions=['lon', 'lat'])
    call series%set_attribute('/', 'title', 'too late for a file that exists')
    call series%write(2.0_real64)
    if (series%records() /= 2) wrong = wrong + 1
    call series%destroy()
  end subroutine

  subroutine restart(restarting)
    logical, intent(in) :: restarting
    type(selvage_checkpoint) :: checkpoint
    integer :: step
    step = merge(0, 42, restarting)

    call checkpoint%create(MPI_COMM_WORLD)
    call checkpoint%add('u', halo%of(u))
    call checkpoint%require('dt', 0.5_real64)
    if (restarting) then
      call checkpoint%load(path)
      call checkpoint%get('step', step)
    else
      call checkpoint%set('step', step)
      call checkpoint%save(path)
    end if

    if (step /= 42) wrong = wrong + 1
    call checkpoint%destroy()
  end subroutine

end program
