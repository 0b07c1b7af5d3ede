/* 02_stencil.cpp in C: the stencil benchmark of the Parallel Research Kernels, written as an existing MPI
 * code would be. It has its own split and its own ghosted arrays, and Selvage replaces only the exchange.
 *
 *   mpirun -np 4 example-stencil-c [SWEEPS [N]] */
#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <selvage/selvage.h>
#include <stdio.h>
#include <stdlib.h>

enum { radius = 2 };

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(selvage_status status) {
  if (status != SELVAGE_SUCCESS) fail(selvage_last_error());
}

/* The code's own split: the cells of this rank on each axis. */
static selvage_box split(MPI_Comm cart, int64_t n) {
  int ranks[2];
  int periodic[2];
  int place[2];
  MPI_Cart_get(cart, 2, ranks, periodic, place);
  return (selvage_box){.axes = 2,
                       .lo = {n * place[0] / ranks[0], n * place[1] / ranks[1]},
                       .hi = {n * (place[0] + 1) / ranks[0], n * (place[1] + 1) / ranks[1]}};
}

/* The part of `box`, in the arrays' indices, that is at least `radius` from the walls. */
static selvage_box away_from_walls(selvage_box box, const selvage_box* own, int64_t n) {
  for (int axis = 0; axis < 2; ++axis) {
    if (box.lo[axis] < 2 * radius - own->lo[axis]) box.lo[axis] = 2 * radius - own->lo[axis];
    if (box.hi[axis] > n - own->lo[axis]) box.hi[axis] = n - own->lo[axis];
  }
  return box;
}

static void apply_stencil(selvage_box box, int64_t row, const double* restrict a, double* restrict b) {
  for (int64_t i = box.lo[0]; i < box.hi[0]; ++i) {
    for (int64_t at = i * row + box.lo[1]; at < i * row + box.hi[1]; ++at) {
      double sum = 0;
      for (int k = 1; k <= radius; ++k)
        sum += (a[at + k * row] - a[at - k * row] + a[at + k] - a[at - k]) / (2 * k * radius);
      b[at] += sum;
    }
  }
}

/* Every point is checked, because stale ghosts on the two sides of a seam cancel in the mean. */
static int report(MPI_Comm cart, const double* b, int64_t row, selvage_box active, int64_t n, int sweeps,
                  double seconds) {
  double totals[2] = {0, 0}; /* of |b|, and of wrong points */
  for (int64_t i = active.lo[0]; i < active.hi[0]; ++i) {
    for (int64_t j = active.lo[1]; j < active.hi[1]; ++j) {
      totals[0] += fabs(b[i * row + j]);
      totals[1] += fabs(b[i * row + j] - 2.0 * sweeps) <= 1e-8 ? 0 : 1;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, cart);
  int rank = 0;
  MPI_Comm_rank(cart, &rank);
  const double points = (double)((n - 2 * radius) * (n - 2 * radius));
  if (rank == 0) {
    printf("mean |b| = %.8f, expected %d; %.0f wrong points\n%.6f s per sweep, %.0f MFlop/s\n",
           totals[0] / points, 2 * sweeps, totals[1], seconds / sweeps,
           1e-6 * (2 * (4 * radius + 1) + 1) * points * sweeps / seconds);
  }
  return totals[1] == 0;
}

static int solve(MPI_Comm cart, int64_t n, int sweeps) {
  const selvage_box own = split(cart, n);
  const int64_t rows = own.hi[0] - own.lo[0] + 2 * radius;
  const int64_t row = own.hi[1] - own.lo[1] + 2 * radius;
  double* const a = calloc(rows * row, sizeof(double));
  double* const b = calloc(rows * row, sizeof(double));
  if (a == NULL || b == NULL) fail("there is not enough memory for the arrays");

  selvage_grid grid;
  selvage_halo halo;
  const selvage_halo_options options = {
      .stencil = SELVAGE_STAR, .radius.all = radius, .boundaries.all.kind = SELVAGE_OPEN};
  check(selvage_grid_adopt(cart, &own, &grid));
  check(selvage_halo_create(grid, &options, &halo));
  const selvage_field field = {.data = a, .type = SELVAGE_FLOAT64, .halo = halo};

  selvage_box owned;
  selvage_box interior;
  selvage_box rim[SELVAGE_MAX_RIM];
  int rim_boxes = 0;
  check(selvage_halo_owned(halo, &owned));
  check(selvage_halo_interior(halo, &interior));
  check(selvage_halo_rim(halo, rim, &rim_boxes));

  for (int64_t i = owned.lo[0]; i < owned.hi[0]; ++i) {
    for (int64_t j = owned.lo[1]; j < owned.hi[1]; ++j) {
      a[i * row + j] = (double)(own.lo[0] + own.lo[1] - 2 * radius + i + j);
      b[i * row + j] = 0; /* so that its pages are there before the clock starts */
    }
  }

  const double start = MPI_Wtime();
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    selvage_pending pending;
    check(selvage_start(&field, 1, &pending));
    apply_stencil(away_from_walls(interior, &own, n), row, a, b);
    check(selvage_finish(&pending));
    for (int r = 0; r < rim_boxes; ++r) apply_stencil(away_from_walls(rim[r], &own, n), row, a, b);
    for (int64_t i = owned.lo[0]; i < owned.hi[0]; ++i) {
      for (int64_t j = owned.lo[1]; j < owned.hi[1]; ++j) a[i * row + j] += 1;
    }
  }
  const int right = report(cart, b, row, away_from_walls(owned, &own, n), n, sweeps, MPI_Wtime() - start);

  check(selvage_halo_destroy(&halo));
  check(selvage_grid_destroy(&grid));
  free(a);
  free(b);
  return right;
}

/* 0 for text that is not a whole number. */
static int number_in(const char* text) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  return *end == '\0' && value > 0 && value <= INT_MAX ? (int)value : 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int size = 0;
  int rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int sweeps = argc > 1 ? number_in(argv[1]) : 100;
  const int n = argc > 2 ? number_in(argv[2]) : 1000;
  if (argc > 3 || sweeps < 1 || n <= 2 * radius) {
    if (rank == 0)
      fprintf(stderr, "usage: %s [SWEEPS [N]], with SWEEPS >= 1 and N > %d\n", argv[0], 2 * radius);
    MPI_Finalize();
    return 2;
  }

  int ranks[2] = {0, 0};
  const int periodic[2] = {0, 0};
  MPI_Dims_create(size, 2, ranks);
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, ranks, periodic, 1, &cart);
  const int right = solve(cart, n, sweeps);
  MPI_Comm_free(&cart);
  MPI_Finalize();
  return right ? 0 : 1;
}
