/* The code of docs/c.md, in strict C99, with a check of each result. It starts MPI alone, as a C program
 * does.
 *
 *   tour-c [save PATH | load PATH | record PATH] */
#include <selvage/selvage.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ny = 6, nx = 10, room = (ny + 2) * (nx + 3) };

static void check(selvage_status status) {
  if (status == SELVAGE_SUCCESS) return;
  fprintf(stderr, "%s\n", selvage_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int wrong = 0;

static void expect(const char* what, double found, double expected) {
  if (found == expected) return;
  fprintf(stderr, "%s is %g, not %g\n", what, found, expected);
  ++wrong;
}

static double value_at(int64_t j, int64_t i) { return (double)(100 * ((j + ny) % ny) + (i + nx) % nx + 101); }

static void fill(double* u, selvage_box own) {
  for (int64_t j = own.lo[0]; j < own.hi[0]; ++j) {
    for (int64_t i = 0; i < nx; ++i) u[(j - own.lo[0] + 1) * (nx + 2) + i + 1] = value_at(j, i);
  }
}

static void exchange_several(selvage_halo halo, double* u) {
  float flux[room] = {0};
  flux[nx + 3 + 2] = 7;

  const selvage_boundaries walls = {.low[1] = {SELVAGE_REFLECT, .negated = 1},
                                    .high[1] = {SELVAGE_CONSTANT, .value = 2.5}};
  const selvage_field fields[] = {
      {.data = u, .type = SELVAGE_FLOAT64, .halo = halo},
      {.data = flux, .type = SELVAGE_FLOAT32, .halo = halo, .staggered[1] = 1, .boundaries = &walls}};
  check(selvage_exchange(fields, 2));

  expect("the mirror image", flux[nx + 3], -7);
  expect("the constant", flux[nx + 3 + nx + 2], 2.5);
}

static void rotate(selvage_grid grid, selvage_field field, selvage_box own) {
  double ahead[room];
  double here[room];
  double behind[room];

  const selvage_field results[] = {{.data = ahead, .type = SELVAGE_FLOAT64, .grid = grid},
                                   {.data = here, .type = SELVAGE_FLOAT64, .grid = grid},
                                   {.data = behind, .type = SELVAGE_FLOAT64, .grid = grid}};
  check(selvage_multi_rotate(&field, 0, 1, 1, results, 3));

  for (int64_t at = 0; at < (own.hi[0] - own.lo[0]) * nx; ++at) {
    expect("ahead", ahead[at], value_at(own.lo[0] + at / nx + 1, at % nx));
    expect("here", here[at], value_at(own.lo[0] + at / nx, at % nx));
    expect("behind", behind[at], value_at(own.lo[0] + at / nx - 1, at % nx));
  }
}

static void restart(selvage_field field, int restarting, const char* path) {
  int64_t step = restarting ? 0 : 42;

  selvage_checkpoint checkpoint;
  check(selvage_checkpoint_create(MPI_COMM_WORLD, &checkpoint));
  check(selvage_checkpoint_add(checkpoint, "u", &field));
  check(selvage_checkpoint_require_real(checkpoint, "dt", 0.5));
  if (restarting) {
    check(selvage_checkpoint_load(checkpoint, path));
    check(selvage_checkpoint_get_integer(checkpoint, "step", &step));
  } else {
    check(selvage_checkpoint_set_integer(checkpoint, "step", step));
    check(selvage_checkpoint_save(checkpoint, path));
  }

  expect("the step", (double)step, 42);
  check(selvage_checkpoint_destroy(&checkpoint));
}

static void record(selvage_field field, const char* path) {
  const double ys[ny] = {1, 2, 3, 4, 5, 6};

  selvage_series series;
  const selvage_series_options options = {.dimensions = {"lat", "lon"}, .time_units = "s"};
  check(selvage_series_create(MPI_COMM_WORLD, path, &options, &series));
  check(selvage_series_set_coordinates(series, "lat", ys, ny, "degrees_north"));
  check(selvage_series_add(series, "u", &field, &(selvage_variable_options){.units = "K"}));
  check(selvage_series_write(series, 0.5));

  expect("an early time", selvage_series_write(series, 0.25), SELVAGE_ERROR);
  expect("no name", selvage_series_add(series, NULL, &field, NULL), SELVAGE_ERROR);
  check(selvage_series_close(series));
  check(selvage_series_destroy(&series));

  int64_t records = 0;
  check(selvage_series_create(
      MPI_COMM_WORLD, path,
      &(selvage_series_options){.dimensions = {"lat", "lon"}, .resume = 1, .resume_time = 1}, &series));
  check(selvage_series_add(series, "u", &field, NULL));
  check(selvage_series_set_attribute(series, "/", "title", "too late for a file that exists"));
  check(selvage_series_write(series, 2));
  check(selvage_series_records(series, &records));
  expect("the records", (double)records, 2);
  check(selvage_series_destroy(&series));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int64_t j0 = ny * rank / size;
  const int64_t j1 = ny * (rank + 1) / size;
  const int restarting = argc == 3 && strcmp(argv[1], "load") == 0;
  double u[room] = {0};

  selvage_grid grid;
  const selvage_box own = {.axes = 2, .lo = {j0, 0}, .hi = {j1, nx}};
  check(selvage_grid_adopt(MPI_COMM_WORLD, &own, &grid));

  selvage_halo halo;
  const selvage_halo_options options = {.stencil = SELVAGE_BOX, .radius.all = 1};
  check(selvage_halo_create(grid, &options, &halo));

  const selvage_field field = {.data = u, .type = SELVAGE_FLOAT64, .halo = halo};
  if (!restarting) fill(u, own);
  if (argc == 3 && strcmp(argv[1], "record") == 0) {
    record(field, argv[2]);
  } else if (argc == 3) {
    restart(field, restarting, argv[2]);
  }
  check(selvage_exchange(&field, 1));

  for (int64_t at = 0; at < (j1 - j0 + 2) * (nx + 2); ++at)
    expect("a cell or a ghost", u[at], value_at(j0 - 1 + at / (nx + 2), at % (nx + 2) - 1));
  exchange_several(halo, u);
  rotate(grid, field, own);

  check(selvage_halo_destroy(&halo));
  check(selvage_grid_destroy(&grid));
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("Selvage %s on %d ranks: %d wrong cells\n", selvage_version(), size, wrong);
  MPI_Finalize();
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
