! 02_stencil.cpp in Fortran: the stencil benchmark of the Parallel Research Kernels, written as an existing MPI code
! would be. It has its own split and its own ghosted arrays, and Selvage replaces only the exchange.
!
!   mpirun -np 4 example-stencil-fortran [SWEEPS [N]]
program stencil
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
  use mpi_f08
  use selvage
  implicit none

  integer, parameter :: radius = 2
  type(MPI_Comm) :: cart
  integer :: processes, me, ranks(2), sweeps, n
  logical :: right

  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, processes)
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  sweeps = argument(1, 100)
  n = argument(2, 1000)
  if (command_argument_count() > 2 .or. sweeps < 1 .or. n <= 2 * radius) then
    if (me == 0) write (error_unit, '(a, i0)') &
      'usage: example-stencil-fortran [SWEEPS [N]], with SWEEPS >= 1 and N > ', 2 * radius
    call MPI_Finalize()
    stop 2, quiet=.true.
  end if

  ranks = 0
  call MPI_Dims_create(processes, 2, ranks)
  ranks = ranks(2:1:-1)  ! the most cuts go across the last axis, whose faces are contiguous
  call MPI_Cart_create(MPI_COMM_WORLD, 2, ranks, [.false., .false.], .true., cart)
  call MPI_Comm_rank(cart, me)
  right = solve()
  call MPI_Comm_free(cart)
  call MPI_Finalize()
  if (.not. right) stop 1, quiet=.true.

contains

  logical function solve()
    real(real64), allocatable, target :: a(:, :), b(:, :)
    type(selvage_grid) :: grid
    type(selvage_halo) :: halo
    type(selvage_pending) :: pending
    type(selvage_box) :: interior
    type(selvage_box), allocatable :: rim(:)
    integer :: place(2), lo(2), hi(2), lower(2), upper(2), i, j, sweep
    real(real64) :: start

    ! The code's own split, and arrays with global indices.
    call MPI_Cart_coords(cart, me, 2, place)
    lo = int(int(n, int64) * place / ranks) + 1
    hi = int(int(n, int64) * (place + 1) / ranks)
    lower = lo - radius
    upper = hi + radius
    allocate (a(lower(1):upper(1), lower(2):upper(2)), source=0.0_real64)
    allocate (b, source=a)

    call grid%adopt(cart, lo, hi)
    call halo%create(grid, selvage_star_stencil(radius), selvage_open)
    interior = halo%interior(lower)
    allocate (rim, source=halo%rim(lower))

    do concurrent (j=lo(2):hi(2), i=lo(1):hi(1))
      a(i, j) = i + j - 2
    end do

    start = MPI_Wtime()
    do sweep = 1, sweeps
      call selvage_start(halo%of(a), pending)
      call apply_stencil(interior, lower, upper, a, b)
      call pending%finish()
      do i = 1, size(rim)
        call apply_stencil(rim(i), lower, upper, a, b)
      end do
      a(lo(1):hi(1), lo(2):hi(2)) = a(lo(1):hi(1), lo(2):hi(2)) + 1
    end do

    lo = max(lo, radius + 1)
    hi = min(hi, n - radius)
    solve = report(b(lo(1):hi(1), lo(2):hi(2)), MPI_Wtime() - start)
    call halo%destroy()
    call grid%destroy()
  end function

  ! On the part of `box` that is at least `radius` from the walls.
  subroutine apply_stencil(box, lower, upper, a, b)
    type(selvage_box), intent(in) :: box
    integer, intent(in) :: lower(2), upper(2)
    real(real64), intent(in) :: a(lower(1):upper(1), lower(2):upper(2))
    real(real64), intent(inout) :: b(lower(1):upper(1), lower(2):upper(2))
    real(real64) :: total
    integer :: i, j, k
    do j = max(box%lo(2), radius + 1), min(box%hi(2), n - radius)
      do i = max(box%lo(1), radius + 1), min(box%hi(1), n - radius)
        total = 0
        do k = 1, radius
          total = total + (a(i, j + k) - a(i, j - k) + a(i + k, j) - a(i - k, j)) / (2 * k * radius)
        end do
        b(i, j) = b(i, j) + total
      end do
    end do
  end subroutine

  ! Every point is checked, because stale ghosts on the two sides of a seam cancel in the mean.
  logical function report(b, seconds)
    real(real64), intent(in) :: b(:, :), seconds
    real(real64) :: totals(2), points
    totals(1) = sum(abs(b))
    totals(2) = count(.not. abs(b - 2.0_real64 * sweeps) <= 1e-8_real64)
    call MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE_PRECISION, MPI_SUM, cart)
    points = real(n - 2 * radius, real64)**2
    if (me == 0) then
      print '(a, f0.8, a, i0, a, i0, a)', 'mean |b| = ', totals(1) / points, ', expected ', 2 * sweeps, '; ', &
        nint(totals(2), int64), ' wrong points'
      print '(f8.6, a, i0, a)', seconds / sweeps, ' s per sweep, ', &
        nint(1e-6_real64 * (2 * (4 * radius + 1) + 1) * points * sweeps / seconds, int64), ' MFlop/s'
    end if
    report = totals(2) < 1
  end function

  ! `otherwise` if there is no such argument, and 0 for one that is not a whole number.
  integer function argument(position, otherwise) result(number)
    integer, intent(in) :: position, otherwise
    character(20) :: text
    integer :: status
    number = otherwise
    if (command_argument_count() < position) return
    call get_command_argument(position, text, status=status)
    if (status == 0) status = verify(trim(text), '0123456789')
    if (status == 0) read (text, *, iostat=status) number
    if (status /= 0) number = 0
  end function

end program
