module kind_tests
  use, intrinsic :: iso_c_binding, only: c_bool
  use checks
  implicit none

  integer(int8), parameter :: bytes(1) = 0

contains

  subroutine expect_bits(mine, whole, skipped)
    integer(int8), intent(in) :: mine(:), whole(:)
    integer, intent(in) :: skipped
    call expect('each kind moves bit for bit', all(mine == whole(skipped + 1:skipped + size(mine))))
  end subroutine

  subroutine every_kind_moves()
    type(selvage_grid) :: grid
    type(selvage_halo) :: halo
    type(selvage_pending) :: pending
    integer :: n, first, i
    n = 4 * processes
    first = 4 * me + 1
    call grid%create(MPI_COMM_WORLD, [n])
    call halo%create(grid, selvage_star_stencil(1), selvage_open)
    block
      real(real32), target :: whole(n), u(0:5)
      whole = [(i / 3.0_real32, i=1, n)]
      include 'each_kind.inc'
    end block
    block
      complex(real32), target :: whole(n), u(0:5)
      whole = [(cmplx(i, -i, real32), i=1, n)]
      include 'each_kind.inc'
    end block
    block
      real(real64), target :: whole(n), u(0:5)
      whole = [(i / 3.0_real64, i=1, n)]
      include 'each_kind.inc'
    end block
    block
      complex(real64), target :: whole(n), u(0:5)
      whole = [(cmplx(i, -i, real64), i=1, n)]
      include 'each_kind.inc'
    end block
    block
      integer(int8), target :: whole(n), u(0:5)
      whole = [(int(-i, int8), i=1, n)]
      include 'each_kind.inc'
    end block
    block
      integer(int16), target :: whole(n), u(0:5)
      whole = [(int(-i, int16), i=1, n)]
      include 'each_kind.inc'
    end block
    block
      integer(int32), target :: whole(n), u(0:5)
      whole = [(int(-i, int32), i=1, n)]
      include 'each_kind.inc'
    end block
    block
      integer(int64), target :: whole(n), u(0:5)
      whole = [(huge(0_int64) - i, i=1, n)]
      include 'each_kind.inc'
    end block
    block
      logical, target :: whole(n), u(0:5)
      whole = [(modulo(i, 3) == 2, i=1, n)]
      include 'each_kind.inc'
    end block
    block
      logical(c_bool), target :: whole(n), u(0:5)
      whole = [(logical(modulo(i, 3) == 2, c_bool), i=1, n)]
      include 'each_kind.inc'
    end block
  end subroutine

  subroutine derived_types_and_their_components_are_exchanged()
    type :: cell
      real(real64) :: x, y
    end type
    type(cell), target :: cells(0:2)
    type(selvage_grid) :: grid
    type(selvage_halo) :: halo
    real(real64), pointer :: y(:)
    integer :: next
    next = modulo(me + 1, processes)
    call grid%create(MPI_COMM_WORLD, [processes])
    call halo%create(grid, selvage_star_stencil(1), selvage_periodic)
    cells = [cell(-1, -1), cell(me, 10 + me), cell(-1, -1)]
    call selvage_exchange(halo%of(cells%y), stat, errmsg)
    call expect_error('selvage_exchange', 'a part of each element')
    call halo%exchange(cells%y)
    call expect('one component is exchanged', cells(2)%x == -1 .and. cells(2)%y == 10 + next)
    cells(2)%y = -1
    y => cells%y
    call selvage_exchange(halo%of(y))
    call expect('a pointer to it is a field', cells(2)%x == -1 .and. cells(2)%y == 10 + next)
    call halo%exchange(cells)
    call expect('whole cells are exchanged', cells(2)%x == next .and. cells(2)%y == 10 + next)
  end subroutine

end module
