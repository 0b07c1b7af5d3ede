! Selvage for Fortran. Axes are an array's dimensions, indices count from 1, and bounds are inclusive.
!
! A subroutine that fails sets `stat` and `errmsg`. Without `stat`, and in a function, a failure prints its
! message and ends the job. The procedures are in the files that are included at the end.
module selvage
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use mpi_f08, only: MPI_Comm
  use selvage_c
  use selvage_series_c
  implicit none (type, external)
  private

  public :: selvage_version, selvage_last_error, selvage_traffic, selvage_get_traffic
  public :: selvage_constant, selvage_negated, selvage_sides
  public :: selvage_star_stencil, selvage_box_stencil, selvage_offset_stencil
  public :: selvage_exchange, selvage_start, selvage_accumulate, selvage_synchronize, selvage_poison, selvage_copy
  public :: selvage_fold, selvage_pole, selvage_seams, selvage_low_side, selvage_high_side
  public :: selvage_vector, selvage_pair

  ! The values of `stat`.
  integer, parameter, public :: selvage_success = 0, selvage_error = 1, selvage_error_handle = 2, &
                                selvage_error_memory = 3, selvage_error_not_built = 4

  ! A mistake that only this module can see is kept as a complaint, which the library then raises on every rank.
  integer, parameter :: complaint_length = 200
  character(*), parameter :: part_complaint = 'the array is a part of each element of another, as `cells%y` is, ' // &
                                              'whose address the compiler loses; give a pointer to it'

  ! The cells from `lo` to `hi`.
  type, public :: selvage_box
    integer, allocatable :: lo(:), hi(:)
  end type

  ! The section `first:last:step`. By default, a whole axis.
  type, public :: selvage_range
    integer :: first = 1, last = huge(0), step = 1
  end type

  type :: wall
    integer(c_int) :: kind = c_periodic, negated = 0, type = 0
    integer(c_int64_t) :: cell(4) = 0
  end type

  ! What lies past the two ends of an axis.
  type, public :: selvage_boundary
    private
    type(wall) :: low, high
  end type

  type(selvage_boundary), parameter, public :: &
    selvage_periodic = selvage_boundary(wall(c_periodic), wall(c_periodic)), &
    selvage_edge = selvage_boundary(wall(c_edge), wall(c_edge)), &
    selvage_symmetric = selvage_boundary(wall(c_symmetric), wall(c_symmetric)), &
    selvage_reflect = selvage_boundary(wall(c_reflect), wall(c_reflect)), &
    selvage_open = selvage_boundary(wall(c_open), wall(c_open)), &
    selvage_cubed_sphere = selvage_boundary(wall(c_cubed_sphere), wall(c_cubed_sphere))

  ! The point of a cell about which a tripolar grid is folded.
  type, public :: selvage_pivot
    private
    integer(c_int) :: code = 0
  end type

  type(selvage_pivot), parameter, public :: selvage_pivot_f = selvage_pivot(1), &
    selvage_pivot_t = selvage_pivot(2), selvage_pivot_u = selvage_pivot(3)

  ! A side of one of the blocks that axis 1 of a grid numbers.
  type, public :: selvage_block_side
    private
    type(c_side) :: c
  end type

  ! Two sides that are glued together.
  type, public :: selvage_seam
    private
    type(c_seam) :: c
  end type

  ! What `selvage_synchronize` gives the points that a seam holds more than once.
  type, public :: selvage_twins
    private
    integer(c_int) :: code = 0
  end type

  type(selvage_twins), parameter, public :: selvage_twins_first = selvage_twins(1), &
    selvage_twins_average = selvage_twins(2)

  ! The offsets that a kernel reads around each cell.
  type, public :: selvage_stencil
    private
    integer(c_int) :: kind = 0
    integer :: radius = 0
    integer, allocatable :: below(:), above(:)
    integer(c_int64_t), allocatable :: offsets(:, :)
  end type

  type, public :: selvage_combine
    private
    integer(c_int) :: code = c_sum
  end type

  type(selvage_combine), parameter, public :: selvage_sum = selvage_combine(c_sum), &
    selvage_min = selvage_combine(c_min), selvage_max = selvage_combine(c_max)

  ! An array of the caller's, as `halo%of` or `grid%of` describes it. It does not own the cells.
  type, public :: selvage_field
    private
    type(c_field) :: c
    integer :: boundary_count = 0
    type(selvage_boundary) :: boundaries(max_axes)
    character(complaint_length) :: complaint = ''
  end type

  ! What a grid and a halo have in common: each says which cells an array holds. One of the handles is null.
  type, abstract :: layout
    private
    type(c_ptr) :: grid = c_null_ptr, halo = c_null_ptr
    integer :: axes = 0
  contains
    procedure, private, non_overridable :: of_real32, of_real64, of_complex32, of_complex64, of_int8, of_int16, &
                                           of_int32, of_int64, of_logical, of_bool
    generic :: of => of_real32, of_real64, of_complex32, of_complex64, of_int8, of_int16, of_int32, of_int64, &
                     of_logical, of_bool
  end type

  ! A global shape, cut into one shard per rank.
  type, public, extends(layout) :: selvage_grid
  contains
    procedure, private :: grid_create, grid_create_f08, grid_adopt, grid_adopt_f08
    generic :: create => grid_create, grid_create_f08
    generic :: adopt => grid_adopt, grid_adopt_f08
    procedure :: create_slice => grid_create_slice
    procedure :: destroy => grid_destroy
    procedure :: shape => grid_shape
    procedure :: is_regular => grid_is_regular
    procedure :: ranks => grid_ranks
    procedure :: owned => grid_owned
    procedure :: owner => grid_owner
    procedure :: cshift => grid_cshift
    procedure :: eoshift => grid_eoshift
    procedure :: multi_rotate => grid_multi_rotate
    procedure :: slice => grid_slice
    procedure :: multi_slice => grid_multi_slice
  end type

  ! The ghosts around each shard that a stencil can read. It is tied to shapes, not addresses.
  type, public, extends(layout) :: selvage_halo
  contains
    procedure :: create => halo_create
    procedure :: destroy => halo_destroy
    procedure :: extents => halo_extents
    procedure :: owned => halo_owned
    procedure :: interior => halo_interior
    procedure :: rim => halo_rim
    procedure :: exchange => halo_exchange
    procedure :: accumulate => halo_accumulate
    procedure :: poison => halo_poison
  end type

  ! An exchange that has been started.
  type, public :: selvage_pending
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: test => pending_test
    procedure :: finish => pending_finish
  end type

  ! The state of a run: its fields, the settings that a restart must share, and values such as the step.
  type, public :: selvage_checkpoint
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: checkpoint_create, checkpoint_create_f08
    generic :: create => checkpoint_create, checkpoint_create_f08
    procedure :: destroy => checkpoint_destroy
    procedure :: add => checkpoint_add
    procedure :: require => checkpoint_require
    procedure :: set => checkpoint_set
    procedure :: get => checkpoint_get
    procedure :: contains => checkpoint_contains
    procedure :: save => checkpoint_save
    procedure :: load => checkpoint_load
  end type

  ! Fields at one time after another, in a netCDF-4 file with an XDMF file beside it.
  type, public :: selvage_series
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure, private :: series_create, series_create_f08
    generic :: create => series_create, series_create_f08
    procedure :: destroy => series_destroy
    procedure :: add => series_add
    procedure :: set_coordinates => series_set_coordinates
    procedure :: set_attribute => series_set_attribute
    procedure :: write => series_write
    procedure :: close => series_close
    procedure :: records => series_records
  end type

  interface selvage_get_traffic
    module procedure traffic_on, traffic_on_f08
  end interface

  interface selvage_star_stencil
    module procedure even_star, uneven_star
  end interface

  interface selvage_box_stencil
    module procedure even_box, uneven_box
  end interface

  interface selvage_exchange
    module procedure exchange_one, exchange_all
  end interface

  interface selvage_start
    module procedure start_one, start_all
  end interface

  interface selvage_accumulate
    module procedure accumulate_one, accumulate_all
  end interface

  interface selvage_synchronize
    module procedure synchronize_one, synchronize_all
  end interface

  interface selvage_poison
    module procedure poison_one, poison_all
  end interface

  interface selvage_seam
    module procedure seam_between
  end interface

contains

#include "calls.inc"
#include "grids.inc"
#include "halos.inc"
#include "fields.inc"
#include "exchanges.inc"
#include "seams.inc"
#include "movements.inc"
#include "checkpoints.inc"
#include "series.inc"

end module
