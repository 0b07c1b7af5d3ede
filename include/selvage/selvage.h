/* Selvage for C99 and later, and for any language that calls C.
 *
 * Indices and axes count from 0, boxes and ranges are half-open, and a negative axis counts from the last.
 * Start every struct from zeros, as an initialiser does: 0 means the default, and `reserved` must stay 0.
 *
 * MPI must be running. If Kokkos is not, the first grid starts it, and it ends with MPI. One thread at a time
 * may call. A collective call that is given bad arguments fails on every rank; of a wrong field in a
 * repeated exchange, the other ranks learn only later. */
#pragma once

#include <mpi.h>
#include <selvage/config.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming) */

#define SELVAGE_MAX_AXES 6       /* of a grid */
#define SELVAGE_MAX_FIELD_AXES 8 /* of a field in a halo exchange */
#define SELVAGE_MAX_RIM 12       /* boxes in a halo's rim */

typedef int selvage_status;
enum {
  SELVAGE_SUCCESS = 0,
  SELVAGE_ERROR = 1,        /* bad arguments, a bad file, or a failure of MPI */
  SELVAGE_ERROR_HANDLE = 2, /* a null or destroyed handle, which leads to no other rank that could be told */
  SELVAGE_ERROR_MEMORY = 3, /* this rank ran out, and the others were not told */
  SELVAGE_ERROR_NOT_BUILT = 4 /* a checkpoint or a series, in a library without HDF5 */
};

/* What went wrong in this thread's last call that failed, or "". The next failure replaces it. */
const char* selvage_last_error(void);

/* The version of the library that is linked, such as "1.1.0". */
const char* selvage_version(void);

/* A call that fails to make a handle sets it to NULL. Destroying one sets it to NULL too, is not collective,
 * and may come in any order: what was made from it stays usable. */
typedef struct selvage_grid_handle* selvage_grid;
typedef struct selvage_halo_handle* selvage_halo;
typedef struct selvage_pending_handle* selvage_pending;
typedef struct selvage_checkpoint_handle* selvage_checkpoint;
typedef struct selvage_series_handle* selvage_series;

typedef int selvage_type;
enum {
  SELVAGE_BOOL = 1, /* one byte */
  SELVAGE_INT8,
  SELVAGE_INT16,
  SELVAGE_INT32,
  SELVAGE_INT64,
  SELVAGE_UINT8,
  SELVAGE_UINT16,
  SELVAGE_UINT32,
  SELVAGE_UINT64,
  SELVAGE_FLOAT32,
  SELVAGE_FLOAT64,
  SELVAGE_COMPLEX64, /* two floats */
  SELVAGE_COMPLEX128 /* two doubles */
};

/* The type of any other cell, which is moved as `size` bytes. */
#define SELVAGE_BYTES(size) (-(selvage_type)(size))

/* ---- Grids: a global shape, cut into one shard per rank ---- */

/* The cells from `lo` up to, but not including, `hi`. */
typedef struct selvage_box {
  int axes;
  int64_t lo[SELVAGE_MAX_AXES];
  int64_t hi[SELVAGE_MAX_AXES];
} selvage_box;

typedef struct selvage_grid_options {
  int ranks[SELVAGE_MAX_AXES]; /* along each axis; 0 to have it chosen */
  int column_major;            /* choose for arrays whose first axis is contiguous */
  int64_t reserved[8];
} selvage_grid_options;

/* Collective. Earlier ranks of an axis take the remainder, and ranks are numbered as by MPI_Cart_create.
 * `options` may be NULL. Keep `comm` until the grid's last use. */
selvage_status selvage_grid_create(MPI_Comm comm, int axes, const int64_t* shape,
                                   const selvage_grid_options* options, selvage_grid* grid);

/* Collective. The grid on which this rank owns `owned`. The boxes may come in any rank order, but must tile a
 * domain that starts at 0. */
selvage_status selvage_grid_adopt(MPI_Comm comm, const selvage_box* owned, selvage_grid* grid);

/* Collective. The same, for any disjoint boxes within a domain of that shape. The rest of it is holes. */
selvage_status selvage_grid_adopt_within(MPI_Comm comm, const selvage_box* owned, const int64_t* shape,
                                         selvage_grid* grid);

/* Whether it has no holes, and every cut runs straight through the domain. Other grids serve only halos,
 * selvage_copy and checkpoints. */
selvage_status selvage_grid_is_regular(selvage_grid grid, int* regular);

selvage_status selvage_grid_destroy(selvage_grid* grid);

/* `shape` and `ranks` get one number per axis. Boxes and cells are in global indices. The owner of a
 * hole is -1. */
selvage_status selvage_grid_axes(selvage_grid grid, int* axes);
selvage_status selvage_grid_shape(selvage_grid grid, int64_t* shape);
selvage_status selvage_grid_ranks(selvage_grid grid, int* ranks);
selvage_status selvage_grid_owned(selvage_grid grid, selvage_box* owned);
selvage_status selvage_grid_owned_by(selvage_grid grid, int rank, selvage_box* owned);
selvage_status selvage_grid_owner(selvage_grid grid, const int64_t* cell, int* rank);

/* What this rank has sent. A message is all that it hands one other rank in one exchange. */
typedef struct selvage_traffic {
  int64_t exchanges;
  int64_t messages;
  int64_t bytes; /* of cell data */
} selvage_traffic;

/* Gives the traffic so far of all grids on `comm`. Not collective. */
selvage_status selvage_get_traffic(MPI_Comm comm, selvage_traffic* sent);

/* ---- Boundaries. The examples continue the cells `a b c` to the left ---- */

enum {
  SELVAGE_PERIODIC = 1, /* b c | a b c */
  SELVAGE_CONSTANT,     /* v v | a b c */
  SELVAGE_EDGE,         /* a a | a b c */
  SELVAGE_SYMMETRIC,    /* b a | a b c */
  SELVAGE_REFLECT,      /* c b | a b c */
  SELVAGE_OPEN,         /* the ghosts are left as they are */
  SELVAGE_CUBED_SPHERE, /* for all axes of a 6xNxN grid */
  SELVAGE_FOLD,         /* this and the next two are made by the functions below */
  SELVAGE_POLE,
  SELVAGE_SEAMS
};

/* The rule at one side of an axis. */
typedef struct selvage_boundary {
  int kind;
  int negated;       /* of a mirror, wrap, fold or pole: flips the sign at each crossing */
  double value;      /* of a constant */
  const void* cell;  /* in place of `value`, a constant that a double cannot hold, */
  selvage_type type; /* and its type */
} selvage_boundary;

/* A side whose kind is 0 takes the rule `all`. If the kind of `all` is 0 too, a halo is periodic at that
 * side, and a field takes its halo's rule. */
typedef struct selvage_boundaries {
  selvage_boundary all;
  selvage_boundary low[SELVAGE_MAX_AXES];
  selvage_boundary high[SELVAGE_MAX_AXES];
} selvage_boundaries;

enum { SELVAGE_PIVOT_F = 1, SELVAGE_PIVOT_T, SELVAGE_PIVOT_U };

/* The seam of a tripolar grid, beyond which `axis` runs backwards; and the way over a pole, half way round
 * `axis`. That axis is periodic, and has an even length. Mistakes are reported where the result is used. */
selvage_boundary selvage_fold(int axis, int pivot);
selvage_boundary selvage_pole(int axis);

/* A side of one of the blocks that axis 0 of a grid numbers. */
typedef struct selvage_side {
  int64_t block;
  int axis;
  int high;
} selvage_side;

typedef struct selvage_seam {
  selvage_side first;
  selvage_side second;
  int reversed[SELVAGE_MAX_AXES]; /* whether that axis of the first block runs against its match */

  /* For each axis of the grid, its match in the second block. With a count of 0, the axes of the two sides
   * trade places, and the others match themselves. */
  int axis_count;
  int axes[SELVAGE_MAX_AXES];
} selvage_seam;

/* Glues the sides of blocks of one shape. Give it to all axes, and the sides in no seam are open. Or give it
 * to axis 0, and the other axes the walls for those sides. The list need not be kept. */
selvage_boundary selvage_seams(const selvage_seam* seams, int count);

/* ---- Halos: the ghosts around each shard that a stencil can read ---- */

/* A number of cells on each side of each axis. Give `all`, or else `below` and `above`. */
typedef struct selvage_widths {
  int64_t all;
  int64_t below[SELVAGE_MAX_AXES];
  int64_t above[SELVAGE_MAX_AXES];
} selvage_widths;

enum {
  SELVAGE_STAR = 1, /* up to `radius` along one axis at a time */
  SELVAGE_BOX,      /* every offset within `radius`, corners too */
  SELVAGE_OFFSETS   /* just `offsets` */
};

typedef struct selvage_halo_options {
  int stencil;
  int offset_count;
  const int64_t* offsets; /* one after another, each with a number per axis */
  selvage_widths radius;
  selvage_widths ghosts; /* the room that the fields have; by default, the stencil's reach */
  selvage_boundaries boundaries;
  int64_t reserved[8];
  selvage_boundary holes; /* what the ghosts get that lie in a hole: a constant, or by default nothing */
} selvage_halo_options;

/* Collective. A halo is tied to shapes, not addresses, so it serves any number of arrays. */
selvage_status selvage_halo_create(selvage_grid grid, const selvage_halo_options* options,
                                   selvage_halo* halo);

selvage_status selvage_halo_destroy(selvage_halo* halo);

/* This rank's cells and ghosts along each axis of the grid. */
selvage_status selvage_halo_extents(selvage_halo halo, int64_t* extents);

/* In a field's own indices, where the first ghost is 0: the owned cells; those of them from which the stencil
 * reads no ghost; and the others, as disjoint boxes, for which `boxes` has room for SELVAGE_MAX_RIM. */
selvage_status selvage_halo_owned(selvage_halo halo, selvage_box* owned);
selvage_status selvage_halo_interior(selvage_halo halo, selvage_box* interior);
selvage_status selvage_halo_rim(selvage_halo halo, selvage_box* boxes, int* count);

/* ---- Fields ---- */

/* Components that turn together at seams. Those of a pair trade places as a vector's do, but keep their
 * signs. */
enum { SELVAGE_VECTOR = 1, SELVAGE_PAIR };

/* Describes an array of the caller's. It needs `data`, `type`, and either `halo` or `grid`. */
typedef struct selvage_field {
  void* data;        /* the first ghost */
  selvage_halo halo; /* whose ghosts it has */
  selvage_grid grid; /* for an array that has just the owned cells */
  selvage_type type;

  /* With 0 axes, it has the grid's, and the extents that it needs. Axes beyond the grid's have no ghosts,
   * travel whole, and are as long on every rank. */
  int axes;
  int64_t extents[SELVAGE_MAX_FIELD_AXES]; /* with the ghosts */
  int64_t strides[SELVAGE_MAX_FIELD_AXES]; /* in cells; all 0 for a dense array */

  int grid_axes[SELVAGE_MAX_AXES]; /* the array's axis for each of the grid's; all 0 for the first ones */
  int staggered[SELVAGE_MAX_AXES]; /* whether it has one more point than cells on that axis of the grid */
  int column_major; /* if dense, its first axis is contiguous; a checkpoint stores its axes in reverse */
  int on_device;    /* `data` is in the memory of the GPU that Kokkos uses */
  const selvage_boundaries* boundaries; /* in place of the halo's */
  int64_t reserved[8];

  int shifted[SELVAGE_MAX_AXES]; /* 1 or -1 if its points lie half a cell above or below the centres */
  int turning;                   /* 0 for a scalar, or else SELVAGE_VECTOR or SELVAGE_PAIR */
  int component;                 /* of those: 0, 1 or 2. A list has them together and in order */
} selvage_field;

/* ---- Exchanges. Each is collective, and sends one message per peer, whatever the fields' halos ---- */

/* Fills the ghosts that the fields' stencils can read. */
selvage_status selvage_exchange(const selvage_field* fields, int count);

/* Starts an exchange. Until it is finished, owned cells may be read, but those being sent must not be
 * written, and ghosts must not be touched. The structs need not be kept. */
selvage_status selvage_start(const selvage_field* fields, int count, selvage_pending* pending);

/* Lets all pending exchanges progress, and says whether this one is finished. */
selvage_status selvage_test(selvage_pending* pending, int* finished);

/* Waits until the ghosts are written. Once the exchange has finished or failed, `*pending` is NULL. */
selvage_status selvage_finish(selvage_pending* pending);

enum { SELVAGE_SUM = 1, SELVAGE_MIN, SELVAGE_MAX };

/* The reverse of an exchange: combines each of those ghosts with the cell that it is filled from. */
selvage_status selvage_accumulate(const selvage_field* fields, int count, int combine);

enum { SELVAGE_TWINS_FIRST = 1, SELVAGE_TWINS_AVERAGE };

/* Gives the points that a seam holds more than once the value of the one with the lowest index, or the mean.
 */
selvage_status selvage_synchronize(const selvage_field* fields, int count, int twins);

/* Fills all ghosts of floating or complex fields with signalling NaNs. It sends nothing. */
selvage_status selvage_poison(const selvage_field* fields, int count);

/* ---- Rotations and slices ----
 *
 * Each is collective, and one exchange from the owned cells of `x`, which is only read, to those of the
 * results. These have the type of `x`, lie on any grids of its communicator, and overlap neither it nor each
 * other. Axes are the array's, of which there are at most SELVAGE_MAX_AXES. */

/* The indices `start`, `start + step`, ... below `end`. */
typedef struct selvage_range {
  int64_t start;
  int64_t end;  /* or SELVAGE_END for that of the axis */
  int64_t step; /* 0 for 1 */
} selvage_range;

#define SELVAGE_END INT64_MAX

/* result[j] = x[j], on grids that may be irregular. Where `x` has a hole, `result` gets the constant that the
 * halo of `x` has for holes, or else stays as it is. */
selvage_status selvage_copy(const selvage_field* x, const selvage_field* result);

/* result[j] = x[(j + amount) mod n] */
selvage_status selvage_rotate(const selvage_field* x, int axis, int64_t amount, const selvage_field* result);

/* result[j] = x[j + amount], with `boundary` past the ends. */
selvage_status selvage_shift(const selvage_field* x, int axis, int64_t amount,
                             const selvage_boundary* boundary, const selvage_field* result);

/* Result i is the rotation by `left - i`. `count` is `left + right + 1`. */
selvage_status selvage_multi_rotate(const selvage_field* x, int axis, int left, int right,
                                    const selvage_field* results, int count);

/* `ranges` has one range per axis, or is NULL for all cells. */
selvage_status selvage_slice(const selvage_field* x, const selvage_range* ranges,
                             const selvage_field* result);

/* On `axis`, result i goes from `start + i` up to `end - (left + right) + i`. */
selvage_status selvage_multi_slice(const selvage_field* x, const selvage_range* ranges, int axis, int left,
                                   int right, const selvage_field* results, int count);

/* Collective. The grid for those results on which the cells of result `left` stay on their ranks. Here the
 * ranges and the axis are the grid's. For one slice, `left` and `right` are 0. */
selvage_status selvage_grid_create_slice(selvage_grid grid, const selvage_range* ranges, int axis, int left,
                                         int right, selvage_grid* sliced);

/* ---- Checkpoints: describe the state once, then save it, or load it on any number of ranks ---- */

/* Collective. */
selvage_status selvage_checkpoint_create(MPI_Comm comm, selvage_checkpoint* checkpoint);

selvage_status selvage_checkpoint_destroy(selvage_checkpoint* checkpoint);

/* Keeps the field's address: its owned cells are saved as they are then, and loaded in place. Adding a name
 * again replaces its field. */
selvage_status selvage_checkpoint_add(selvage_checkpoint checkpoint, const char* name,
                                      const selvage_field* field);

/* A setting. Loading refuses a file that was saved with any other. */
selvage_status selvage_checkpoint_require_integer(selvage_checkpoint checkpoint, const char* name,
                                                  int64_t setting);
selvage_status selvage_checkpoint_require_real(selvage_checkpoint checkpoint, const char* name,
                                               double setting);
selvage_status selvage_checkpoint_require_text(selvage_checkpoint checkpoint, const char* name,
                                               const char* setting);

/* A value, of which rank 0's is the one saved. Loading replaces all values by the file's. */
selvage_status selvage_checkpoint_set_integer(selvage_checkpoint checkpoint, const char* name, int64_t value);
selvage_status selvage_checkpoint_set_real(selvage_checkpoint checkpoint, const char* name, double value);
selvage_status selvage_checkpoint_set_text(selvage_checkpoint checkpoint, const char* name,
                                           const char* value);

/* A text lasts until the checkpoint gives another, or is destroyed. */
selvage_status selvage_checkpoint_get_integer(selvage_checkpoint checkpoint, const char* name,
                                              int64_t* value);
selvage_status selvage_checkpoint_get_real(selvage_checkpoint checkpoint, const char* name, double* value);
selvage_status selvage_checkpoint_get_text(selvage_checkpoint checkpoint, const char* name,
                                           const char** value);
selvage_status selvage_checkpoint_contains(selvage_checkpoint checkpoint, const char* name, int* found);

/* Collective. If saving fails, the file that was at `path` stays. A file that is refused changes nothing. */
selvage_status selvage_checkpoint_save(selvage_checkpoint checkpoint, const char* path);
selvage_status selvage_checkpoint_load(selvage_checkpoint checkpoint, const char* path);

/* ---- Time series: describe the fields once, then write a record of them at one time after another ---- */

/* Dimensions are in the file's order, which for a column-major field is the reverse of its own. A list of
 * them ends at the first NULL. Any text may be NULL. */
typedef struct selvage_series_options {
  const char* dimensions[SELVAGE_MAX_AXES]; /* by default they end in "z", "y" and "x" */
  const char* time_units;
  double resume_time;
  int resume;   /* go on in the file after `resume_time`, and drop any later records */
  int only_new; /* fail rather than replace a file */
  int no_xdmf;
  int64_t reserved[8];
} selvage_series_options;

typedef struct selvage_variable_options {
  const char* units;
  const char* long_name;
  const char* dimensions[SELVAGE_MAX_AXES]; /* if they are not those of the series */
  int64_t reserved[8];
} selvage_variable_options;

/* Collective. A netCDF-4 file, with an XDMF file beside it. `options` may be NULL. */
selvage_status selvage_series_create(MPI_Comm comm, const char* path, const selvage_series_options* options,
                                     selvage_series* series);

selvage_status selvage_series_destroy(selvage_series* series);

/* Collective. Keeps the field's address: its owned cells go into each record as they are then. Adding a name
 * again replaces its field, and only that is allowed after the first record. `options` may be NULL. */
selvage_status selvage_series_add(selvage_series series, const char* name, const selvage_field* field,
                                  const selvage_variable_options* options);

/* Collective, and before the first record. Every rank gives all coordinates. `object` is a variable, a
 * dimension with coordinates, "time", or "/" for the file. */
selvage_status selvage_series_set_coordinates(selvage_series series, const char* dimension,
                                              const double* coordinates, int64_t count, const char* units);
selvage_status selvage_series_set_attribute(selvage_series series, const char* object, const char* name,
                                            const char* text);

/* Collective. Adds a record at a later time than the last. Readers can open the file at any time, and a kill
 * loses at most the record in hand. */
selvage_status selvage_series_write(selvage_series series, double time);

/* Collective. It is needed only if there may have been no record, and the file is still to be made, or to
 * lose the records after `resume_time`. */
selvage_status selvage_series_close(selvage_series series);

/* The number of records so far. */
selvage_status selvage_series_records(selvage_series series, int64_t* count);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif
