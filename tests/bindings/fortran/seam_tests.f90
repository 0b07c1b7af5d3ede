! Seams and holes, as an ocean model and an atmosphere model would use them.
module seam_tests
  use, intrinsic :: ieee_arithmetic
  use checks
  implicit none

contains

  ! Each rank has two columns. The two after the last rank's are land, which no rank holds.
  subroutine a_tripolar_ocean_with_land()
    integer, parameter :: ny = 4, nz = 2
    real(real64), allocatable, target :: t(:, :, :), u(:, :, :), v(:, :, :), saved(:, :, :)
    real(real64), allocatable :: expected(:, :, :)
    type(selvage_grid) :: grid, regular
    type(selvage_halo) :: halo
    type(selvage_box) :: own
    integer :: nx, i0, i1, i
    nx = 2 * processes + 2
    i0 = 2 * me + 1
    i1 = i0 + 1
    call grid%adopt(MPI_COMM_WORLD, [i0, 1], [i1, ny], shape=[nx, ny])
    call halo%create(grid, selvage_box_stencil(1), &
                     [selvage_periodic, selvage_sides(selvage_open, selvage_fold(1, selvage_pivot_t))], &
                     holes=selvage_constant(0))
    call expect('the grid is irregular', .not. grid%is_regular())
    call expect('land has no owner', grid%owner([nx, 1]) == -1)

    allocate (expected(nx, ny, nz), t(i0 - 1:i1 + 1, 0:ny + 1, nz))
    expected = numbered([nx, ny, nz])
    expected(nx - 1:, :, :) = 0
    t(i0:i1, 1:ny, :) = expected(i0:i1, :, :)
    call halo%poison(t)
    call expect('the ghosts are poisoned', count(ieee_is_nan(t)) == size(t) - 2 * ny * nz)
    allocate (u, v, source=t)
    call selvage_exchange([halo%of(t), selvage_vector(halo%of(u, shifted=[1, 0]), halo%of(v, shifted=[0, 1]))])
    do i = i0 - 1, i1 + 1
      call expect('t folds', all(t(i, ny + 1, :) == expected(modulo(1 - i, nx) + 1, ny - 1, :)))
      call expect('u folds', all(u(i, ny + 1, :) == -expected(modulo(-i, nx) + 1, ny - 1, :)))
      call expect('the last row of v folds', all(v(i, ny, :) == -expected(modulo(1 - i, nx) + 1, ny - 1, :)))
    end do

    call regular%create(MPI_COMM_WORLD, [nx, ny])
    own = regular%owned()
    allocate (saved(own%lo(1):own%hi(1), own%lo(2):own%hi(2), nz))
    call selvage_copy(halo%of(t), regular%of(saved))
    call expect('the copy has 0 on land', is_part(saved, expected, [own%lo, 1], [own%hi, nz]))

    call selvage_synchronize(halo%of(t), selvage_twins_first)
    do i = i0, i1
      call expect('the western twin wins', all(t(i, ny, :) == expected(min(i, merge(i, nx + 2 - i, i < 4)), ny, :)))
    end do

    call halo%exchange(t, [selvage_periodic, selvage_pole(2)], stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', 'the pole at the low side of axis 2 turns about that same axis')
    call halo%exchange(t, [selvage_pole(0), selvage_periodic], stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', 'turns about axis 0; they count from 1')
    call halo%exchange(t, shifted=[1], stat=stat, errmsg=errmsg)
    call expect_error('halo%exchange', '`shifted` is for 1 axis')
  end subroutine

  subroutine eoshift_crosses_a_fold_and_a_pole()
    integer, parameter :: nx = 6, ny = 4
    real(real64) :: whole(nx, ny, 1), expected(nx, ny, 1)
    real(real64), allocatable :: u(:, :, :), v(:, :, :)
    type(selvage_grid) :: grid
    type(selvage_box) :: own
    integer :: i
    call grid%create(MPI_COMM_WORLD, [nx, ny, 1])
    own = grid%owned()
    whole = numbered([nx, ny, 1])
    allocate (u, source=whole(own%lo(1):own%hi(1), own%lo(2):own%hi(2), own%lo(3):own%hi(3)))
    allocate (v, mold=u)

    call grid%eoshift(u, v, 1, selvage_fold(1, selvage_pivot_f), dim=2)
    expected = cshift(whole, 1, 2)
    expected(:, ny, :) = whole(nx:1:-1, ny, :)
    call expect('the last row comes back reversed', is_part(v, expected, own%lo(1:3), own%hi(1:3)))

    call grid%eoshift(u, v, -1, selvage_pole(1), dim=2)
    expected = cshift(whole, -1, 2)
    expected(:, 1, :) = whole([(modulo(i + 2, nx) + 1, i=1, nx)], 1, :)
    call expect('the first row comes from half way round', is_part(v, expected, own%lo(1:3), own%hi(1:3)))
  end subroutine

  ! The faces come last in the arrays, as tiles do in such models.
  subroutine a_cube_and_a_list_of_its_seams_agree()
    integer, parameter :: n = 3
    real(real64), allocatable, target :: dx(:, :, :), dy(:, :, :), ex(:, :, :), ey(:, :, :)
    type(selvage_seam) :: seams(12)
    type(selvage_grid) :: grid
    type(selvage_halo) :: cube, glued
    type(selvage_box) :: own
    integer :: face, along
    do face = 1, 6
      along = 3 - modulo(face, 2)
      seams(face) = selvage_seam(selvage_high_side(face, along), selvage_low_side(modulo(face, 6) + 1, along))
      seams(6 + face) = selvage_seam(selvage_high_side(face, 5 - along), &
                                     selvage_low_side(modulo(face + 1, 6) + 1, along), reversed=[along], dims=[1, 3, 2])
    end do
    call grid%create(MPI_COMM_WORLD, [6, n, n], [processes, 1, 1])
    call cube%create(grid, selvage_star_stencil([0, 1, 1], [0, 1, 1]), selvage_cubed_sphere)
    call glued%create(grid, selvage_star_stencil([0, 1, 1], [0, 1, 1]), selvage_seams(seams))
    own = grid%owned()
    allocate (dx(0:n + 1, 0:n + 1, own%lo(1):own%hi(1)))
    do face = own%lo(1), own%hi(1)
      dx(:, :, face:face) = 100 * face + numbered([n + 2, n + 2, 1])
    end do
    allocate (dy, ex, ey, source=dx)
    dy = dx + 0.5_real64
    ey = dy
    call selvage_exchange(selvage_pair(cube%of(dx, dims=[3, 1, 2]), cube%of(dy, dims=[3, 1, 2])))
    call selvage_exchange(selvage_pair(glued%of(ex, dims=[3, 1, 2]), glued%of(ey, dims=[3, 1, 2])))
    call expect('both give the same ghosts', all(dx == ex) .and. all(dy == ey))
    if (me == 0) call expect('dx above face 1 is dy of face 3', all(dx(1:n, n + 1, 1) == [317.5, 312.5, 307.5]))

    seams(2) = seams(1)
    call glued%create(grid, selvage_star_stencil(0), selvage_seams(seams), stat=stat, errmsg=errmsg)
    call expect_error('halo%create', 'seam 2 glues the high side of axis 2 of block 1 a second time')
  end subroutine

end module
