! Expectations, and seeded choices that are the same on every rank.
module checks
  use, intrinsic :: iso_fortran_env
  use mpi_f08
  use selvage
  implicit none

  integer :: me, processes, failures = 0, seed = 0
  integer :: stat
  character(600) :: errmsg
  integer(int64), private :: state = 1

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (holds) return
    print '(a, i0, a, i0, 2a)', 'rank ', me, ', seed ', seed, ': not true that ', what
    failures = failures + 1
  end subroutine

  ! Of the last call that was given `stat` and `errmsg`.
  subroutine expect_error(call, words)
    character(*), intent(in) :: call, words
    call expect('"' // trim(errmsg) // '" says ' // words, &
                stat /= 0 .and. index(errmsg, call // ': ') == 1 .and. index(errmsg, words) > 0)
    errmsg = ''
  end subroutine

  subroutine use_seed(number)
    integer, intent(in) :: number
    seed = number
    state = 12345 + 7919 * number
  end subroutine

  ! The minimal standard generator of Park and Miller.
  integer function between(lo, hi)
    integer, intent(in) :: lo, hi
    state = modulo(48271 * state, 2147483647_int64)
    between = lo + int(modulo(state / 16, int(hi - lo + 1, int64)))
  end function

  ! Adopts uneven shards, some of them empty, with the ranks in any rotation.
  subroutine random_grid(shape, grid, lo, hi)
    integer, intent(in) :: shape(:)
    type(selvage_grid), intent(out) :: grid
    integer, intent(out) :: lo(:), hi(:)
    integer :: ranks(size(shape)), cuts(0:processes), a, b, place
    ranks = 0
    call MPI_Dims_create(processes, size(shape), ranks)
    ranks = cshift(ranks, between(0, 2))
    place = modulo(me + between(0, processes), processes)
    do a = 1, size(shape)
      cuts(0) = 0
      do b = 1, ranks(a)
        cuts(b) = min(cuts(b - 1) + between(0, 2 * shape(a) / ranks(a) + 1), shape(a))
      end do
      cuts(ranks(a)) = shape(a)
      lo(a) = cuts(modulo(place, ranks(a))) + 1
      hi(a) = cuts(modulo(place, ranks(a)) + 1)
      place = place / ranks(a)
    end do
    call grid%adopt(MPI_COMM_WORLD, lo, hi)
  end subroutine

  function numbered(n) result(whole)
    integer, intent(in) :: n(3)
    real(real64) :: whole(n(1), n(2), n(3))
    integer :: i
    whole = reshape([(i, i=1, product(n))], n)
  end function

  ! Whether `mine` is the part of `whole` from `lo` to `hi`.
  logical function is_part(mine, whole, lo, hi)
    real(real64), intent(in) :: mine(:, :, :), whole(:, :, :)
    integer, intent(in) :: lo(3), hi(3)
    is_part = all(mine == whole(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
  end function

end module
