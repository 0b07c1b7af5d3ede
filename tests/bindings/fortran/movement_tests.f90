! Each result is compared with what the intrinsics, or a section, make of the whole array.
module movement_tests
  use checks
  implicit none

contains

  ! The source is the inside of a ghosted array, and a single result is every other cell of one, backwards.
  subroutine rotations_are_cshift()
    real(real64), allocatable :: whole(:, :, :), u(:, :, :), v(:, :, :), r(:, :, :, :)
    type(selvage_grid) :: grid
    type(selvage_traffic) :: before, after
    integer :: trial, n(3), lo(3), hi(3), m(3), dim, shift, left, right, k
    do trial = 1, 30
      call use_seed(trial)
      n = [between(1, 9), between(1, 7), between(1, 5)]
      call random_grid(n, grid, lo, hi)
      m = hi - lo + 1
      dim = between(1, 3)
      shift = between(-12, 12)
      left = between(0, 3)
      right = between(0, 3)
      allocate (whole, source=numbered(n))
      allocate (u(-1:m(1) + 1, 0:m(2) + 1, m(3)), v(2 * m(1), m(2), m(3)), source=-1.0_real64)
      allocate (r(m(1), m(2), m(3), -left:right))
      u(1:m(1), 1:m(2), :) = whole(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3))

      associate (x => u(1:m(1), 1:m(2), :), y => v(2 * m(1):1:-2, :, :))
        call grid%cshift(x, y, shift, dim)
        call expect('cshift is the intrinsic', is_part(y, cshift(whole, shift, dim), lo, hi))
        call grid%cshift(x, y, shift)
        call expect('cshift is along axis 1 by default', is_part(y, cshift(whole, shift), lo, hi))
        call grid%eoshift(x, y, shift, dim=dim)
        call expect('eoshift is the intrinsic', is_part(y, eoshift(whole, shift, dim=dim), lo, hi))
        call grid%eoshift(x, y, shift, selvage_sides(selvage_constant(-5), selvage_constant(0.5)), dim)
        call expect('eoshift fills from the side that it crosses', &
                    is_part(y, eoshift(whole, shift, merge(-5.0_real64, 0.5_real64, shift < 0), dim), lo, hi))
        call expect('the gaps of a section are untouched', all(v(1::2, :, :) == -1))

        before = selvage_get_traffic(MPI_COMM_WORLD)
        call grid%multi_rotate(x, r, dim, left, right)
        after = selvage_get_traffic(MPI_COMM_WORLD%MPI_VAL)
      end associate
      call expect('multi_rotate is one exchange', after%exchanges - before%exchanges <= 1)
      do k = -left, right
        call expect('multi_rotate is a cshift for each k', is_part(r(:, :, :, k), cshift(whole, -k, dim), lo, hi))
      end do
      deallocate (whole, u, v, r)
      call grid%destroy()
    end do
  end subroutine

  ! Between contiguous arrays, long rows are joined across their gaps, and large copies go in slabs.
  subroutine large_contiguous_arrays_rotate()
    real(real64), allocatable :: whole(:, :, :), x(:, :, :), r(:, :, :, :)
    type(selvage_grid) :: grid
    integer :: trial, n(3), lo(3), hi(3), dim, k
    do trial = 1, 3
      call use_seed(50 + trial)
      n = merge([500, 300, 2], [between(80, 120), between(9, 30), 2], trial == 3)
      call random_grid(n, grid, lo, hi)
      allocate (whole, source=numbered(n))
      allocate (x(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)), source=whole(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
      allocate (r(size(x, 1), size(x, 2), size(x, 3), -2:1))
      do dim = 1, 2
        call grid%multi_rotate(x, r, dim, 2, 1)
        do k = -2, 1
          call expect('large arrays rotate', is_part(r(:, :, :, k), cshift(whole, -k, dim), lo, hi))
        end do
      end do
      deallocate (whole, x, r)
    end do
  end subroutine

  subroutine slices_are_sections()
    real(real64), allocatable :: whole(:, :, :), r(:, :, :, :), gathered(:, :, :)
    type(selvage_grid) :: grid, part, root
    type(selvage_range) :: ranges(3)
    type(selvage_box) :: own
    integer :: trial, n(3), lo(3), hi(3), first(3), last(3), step(3), m(3), dim, reach, left, a, i
    do trial = 101, 120
      call use_seed(trial)
      n = [between(1, 12), between(1, 7), between(1, 5)]
      call random_grid(n, grid, lo, hi)
      allocate (whole, source=numbered(n))
      do a = 1, 3
        first(a) = between(1, (n(a) + 1) / 2)
        last(a) = between(max(first(a), n(a) / 2), n(a))
        step(a) = between(1, 3)
        ranges(a) = selvage_range(first(a), last(a), step(a))
        if (last(a) == n(a)) ranges(a) = selvage_range(first(a), step=step(a))
      end do
      dim = between(1, 3)
      reach = min(last(dim) - first(dim), 3)
      left = between(0, reach)

      call part%create_slice(grid, ranges, dim, left, reach - left)
      own = part%owned()
      m = own%hi - own%lo + 1
      allocate (r(m(1), m(2), m(3), 0:reach))
      associate (x => whole(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
        call grid%multi_slice(x, r, ranges, dim, left, reach - left, onto=part)
        m = merge(n, 0, me == 0)
        call root%adopt(MPI_COMM_WORLD, [1, 1, 1], m)
        allocate (gathered(m(1), m(2), m(3)))
        call grid%slice(x, gathered, [selvage_range()], onto=root)
      end associate
      if (me == 0) call expect('a whole slice onto one rank gathers', all(gathered == whole))
      last(dim) = last(dim) - reach
      do i = 0, reach
        call expect('multi_slice is a section for each i', is_part(r(:, :, :, i), &
          whole(first(1):last(1):step(1), first(2):last(2):step(2), first(3):last(3):step(3)), own%lo, own%hi))
        first(dim) = first(dim) + 1
        last(dim) = last(dim) + 1
      end do
      deallocate (whole, r, gathered)
    end do
  end subroutine

  subroutine other_dimensions_travel_whole_and_rotate_too()
    real(real64) :: whole(3, 11, 2)
    real(real64), allocatable :: y(:, :, :)
    type(selvage_grid) :: grid
    integer :: lo(1), hi(1), dim
    call use_seed(200)
    whole = numbered(shape(whole))
    call random_grid([11], grid, lo, hi)
    allocate (y(3, lo(1):hi(1), 2))
    do dim = 1, 3
      call grid%cshift(whole(:, lo(1):hi(1), :), y, 5, dim, dims=[2])
      call expect('dim is the array''s', is_part(y, cshift(whole, 5, dim), [1, lo(1), 1], [3, hi(1), 2]))
    end do
  end subroutine

end module
