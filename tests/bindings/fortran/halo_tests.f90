module halo_tests
  use checks
  implicit none

  real(real64), parameter :: untouched = -1000

contains

  ! Walks an index back over one wall at a time. The rules are those of `walls` below.
  subroutine land(rule, n, index, sign)
    integer, intent(in) :: rule, n
    integer, intent(inout) :: index, sign
    do while (index < 1 .or. index > n)
      select case (rule)
      case (1)
        index = index + merge(n, -n, index < 1)
      case (2)
        index = merge(1, n, index < 1)
      case (3)
        index = merge(1, 2 * n + 1, index < 1) - index
      case (4)
        index = merge(2, 2 * n, index < 1) - index
        sign = -sign
      end select
    end do
  end subroutine

  ! The field is a section, with two tracers first, of an array with global indices.
  subroutine ghosts_follow_the_walls_and_accumulate_is_the_adjoint()
    type(selvage_boundary) :: walls(4)
    real(real64), allocatable, target :: u(:, :, :), v(:, :, :), expected(:, :, :), whole(:, :, :)
    type(selvage_grid) :: grid
    type(selvage_halo) :: halo
    type(selvage_pending) :: pending
    integer :: trial, n(2), lo(2), hi(2), below(2), above(2), rules(2), at(2), i, j, sign
    real(real64) :: products(2)
    logical :: corners, finished

    walls = [selvage_periodic, selvage_edge, selvage_symmetric, selvage_negated(selvage_reflect)]
    do trial = 301, 330
      call use_seed(trial)
      n = [between(2, 9), between(2, 7)]
      call random_grid(n, grid, lo, hi)
      below = [between(0, 3), between(0, 3)]
      above = [between(0, 3), between(0, 3)]
      rules = [between(1, 4), between(1, 4)]
      corners = between(0, 1) == 1
      if (corners) call halo%create(grid, selvage_box_stencil(below, above), walls(rules), ghosts=3)
      if (.not. corners) call halo%create(grid, selvage_star_stencil(below, above), walls(rules), &
                                          ghosts_below=[3, 3], ghosts_above=[3, 3])
      allocate (whole, source=numbered([2, n]))
      allocate (u(3, lo(1) - 3:hi(1) + 3, lo(2) - 3:hi(2) + 3), source=untouched)
      u(::2, lo(1):hi(1), lo(2):hi(2)) = whole(:, lo(1):hi(1), lo(2):hi(2))
      allocate (expected, v, source=u)
      v = 0
      do j = lo(2) - below(2), hi(2) + above(2)
        do i = lo(1) - below(1), hi(1) + above(1)
          if (any(hi < lo) .or. (.not. corners .and. all([i, j] < lo .or. [i, j] > hi))) cycle
          at = [i, j]
          sign = 1
          call land(rules(1), n(1), at(1), sign)
          call land(rules(2), n(2), at(2), sign)
          expected(::2, i, j) = sign * whole(:, at(1), at(2))
          v(::2, i, j) = [i + 3 * j, me + 1]
        end do
      end do

      call selvage_start(halo%of(u(::2, :, :), dims=[2, 3]), pending)
      finished = .false.
      do while (.not. finished)
        call pending%test(finished)
      end do
      call expect('exactly the ghosts that the stencil reads are filled', all(u == expected))

      products(1) = sum(u * v)
      call halo%accumulate(v(::2, :, :), dims=[2, 3])
      products(2) = sum(u(:, lo(1):hi(1), lo(2):hi(2)) * v(:, lo(1):hi(1), lo(2):hi(2)))
      call MPI_Allreduce(MPI_IN_PLACE, products, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
      call expect('accumulate is the adjoint', products(1) == products(2))
      deallocate (u, v, expected, whole)
    end do
  end subroutine

  subroutine boxes_are_in_the_indices_of_the_array()
    type(selvage_grid) :: grid
    type(selvage_halo) :: halo
    type(selvage_box) :: box
    type(selvage_box), allocatable :: rim(:)
    integer :: visits(-1:5, 10:14), i
    call grid%create(MPI_COMM_WORLD, [5, 4 * processes], ranks=[1, 0])
    box = grid%owned(processes - 1)
    call expect('a grid tells who owns what', all(grid%shape() == [5, 4 * processes]))
    call expect('the ranks are as asked', all(grid%ranks() == [1, processes]))
    call expect('bounds are inclusive', all(box%lo == [1, 4 * processes - 3] .and. box%hi == [5, 4 * processes]))
    call expect('the last cell has an owner', grid%owner(box%hi) == processes - 1)

    call halo%create(grid, selvage_offset_stencil(reshape([-2, 0, 0, 1], [2, 2])), selvage_open)
    call expect('each column is an offset', all(halo%extents() == shape(visits)))
    box = halo%owned()
    call expect('the first ghost is 1 by default', all(box%lo == [3, 1] .and. box%hi == [7, 4]))
    box = halo%interior(lbound(visits))
    call expect('the interior reads no ghost', all(box%lo == [3, 10] .and. box%hi == [5, 12]))
    allocate (rim, source=halo%rim(lbound(visits)))
    visits = 0
    visits(3:5, 10:12) = 1
    do i = 1, size(rim)
      associate (part => visits(rim(i)%lo(1):rim(i)%hi(1), rim(i)%lo(2):rim(i)%hi(2)))
        part = part + 1
      end associate
    end do
    call expect('the rim is the rest', all(visits(1:5, 10:13) == 1) .and. sum(visits) == 20)

    call grid%create(MPI_COMM_WORLD, [600, 600])
    associate (ranks => grid%ranks())
      call expect('a chosen layout cuts the last axis most', ranks(2) >= ranks(1))
    end associate
  end subroutine

  subroutine several_fields_share_a_message_and_logicals_combine()
    type :: state
      integer, allocatable :: counts(:)
    end type
    type(state), target :: states(2)
    logical, target :: wet(0:3)
    type(selvage_grid) :: grid
    type(selvage_halo) :: narrow, wide
    type(selvage_traffic) :: before, after
    call grid%create(MPI_COMM_WORLD, [2 * processes])
    call narrow%create(grid, selvage_star_stencil(1), selvage_periodic)
    call wide%create(grid, selvage_star_stencil(2), selvage_periodic)
    allocate (states(2)%counts, source=[9, 0, 1, 1, 5, 0])
    wet = [.true., .false., .false., .false.]
    before = selvage_get_traffic(MPI_COMM_WORLD)
    call selvage_accumulate([narrow%of(wet), wide%of(states(2)%counts)], selvage_max)
    after = selvage_get_traffic(MPI_COMM_WORLD)
    call expect('there is one message per peer', after%messages - before%messages == min(processes - 1, 2))
    call expect('the max of logicals is .or.', all(wet(1:2) .eqv. [.false., .true.]))
    call expect('the max of integers', all(states(2)%counts(3:4) == [9, 1]))
    call wide%accumulate(states(2)%counts, selvage_min)
    call expect('the min of integers', all(states(2)%counts(3:4) == [5, 0]))
  end subroutine

end module
