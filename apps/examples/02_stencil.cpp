// The stencil benchmark of the Parallel Research Kernels, written as an existing MPI code would be: it has
// its own Cartesian communicator, its own split and its own ghosted views. Selvage replaces only the
// exchange.
//
//   mpirun -np 4 example-stencil [SWEEPS [N]]
#include <mpi.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <selvage/selvage.hpp>
#include <string_view>

namespace sv = selvage;

namespace {

constexpr int radius = 2;
using Matrix = Kokkos::View<double**>;

/// The code's own split: the cells of this rank on each axis.
sv::Box split(MPI_Comm cart, sv::Index n) {
  int ranks[2];
  int periodic[2];
  int place[2];
  MPI_Cart_get(cart, 2, ranks, periodic, place);
  return {.lo = {n * place[0] / ranks[0], n * place[1] / ranks[1]},
          .hi = {n * (place[0] + 1) / ranks[0], n * (place[1] + 1) / ranks[1]}};
}

/// The part of `box`, in view indices, that is at least `radius` from the walls.
sv::Box away_from_walls(sv::Box box, const sv::Box& own, sv::Index n) {
  for (int axis = 0; axis < 2; ++axis) {
    box.lo[axis] = std::max(box.lo[axis], 2 * radius - own.lo[axis]);
    box.hi[axis] = std::min(box.hi[axis], n - own.lo[axis]);
  }
  return box;
}

void apply_stencil(const sv::Box& box, const Matrix& a, const Matrix& b) {
  sv::for_each(
      "stencil", box, KOKKOS_LAMBDA(int i, int j) {
        double sum = 0;
        for (int k = 1; k <= radius; ++k)
          sum += (a(i + k, j) - a(i - k, j) + a(i, j + k) - a(i, j - k)) / (2 * k * radius);
        b(i, j) += sum;
      });
}

/// Every point is checked, because stale ghosts on the two sides of a seam cancel in the mean.
bool report(MPI_Comm cart, const Matrix& b, const sv::Box& active, sv::Index n, int sweeps, double seconds) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), b);
  double totals[2] = {0, 0};  // of |b|, and of wrong points
  for (sv::Index i = active.lo[0]; i < active.hi[0]; ++i) {
    for (sv::Index j = active.lo[1]; j < active.hi[1]; ++j) {
      totals[0] += std::abs(host(i, j));
      totals[1] += std::abs(host(i, j) - 2.0 * sweeps) <= 1e-8 ? 0 : 1;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, cart);
  int rank = 0;
  MPI_Comm_rank(cart, &rank);
  const auto points = static_cast<double>((n - 2 * radius) * (n - 2 * radius));
  if (rank == 0) {
    std::printf("mean |b| = %.8f, expected %d; %.0f wrong points\n%.6f s per sweep, %.0f MFlop/s\n",
                totals[0] / points, 2 * sweeps, totals[1], seconds / sweeps,
                1e-6 * (2 * (4 * radius + 1) + 1) * points * sweeps / seconds);
  }
  return totals[1] == 0;
}

bool solve(MPI_Comm cart, sv::Index n, int sweeps) {
  const sv::Box own = split(cart, n);
  const Matrix a("a", own.extent(0) + 2 * radius, own.extent(1) + 2 * radius);
  const Matrix b("b", a.extent(0), a.extent(1));

  const sv::Grid grid = sv::Grid::adopt(cart, own);
  const sv::Halo halo(grid, sv::Stencil::star(radius), sv::Boundary::open());

  const auto corner = static_cast<double>(own.lo[0] + own.lo[1] - 2 * radius);
  sv::for_each(halo.owned(), KOKKOS_LAMBDA(int i, int j) { a(i, j) = corner + i + j; });

  const double start = MPI_Wtime();
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    sv::Pending pending = halo.start(a);
    apply_stencil(away_from_walls(halo.interior(), own, n), a, b);
    pending.finish();
    for (const sv::Box& box : halo.rim()) apply_stencil(away_from_walls(box, own, n), a, b);
    sv::for_each(halo.owned(), KOKKOS_LAMBDA(int i, int j) { a(i, j) += 1; });
  }
  Kokkos::fence();
  return report(cart, b, away_from_walls(halo.owned(), own, n), n, sweeps, MPI_Wtime() - start);
}

/// 0 for text that is not a whole number.
int number_in(std::string_view text) {
  int value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size()
             ? value
             : 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const sv::Runtime runtime(argc, argv);
  int size = 0;
  int rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int sweeps = argc > 1 ? number_in(argv[1]) : 100;
  const int n = argc > 2 ? number_in(argv[2]) : 1000;
  if (argc > 3 || sweeps < 1 || n <= 2 * radius) {
    if (rank == 0)
      std::fprintf(stderr, "usage: %s [SWEEPS [N]], with SWEEPS >= 1 and N > %d\n", argv[0], 2 * radius);
    return 2;
  }

  int ranks[2] = {0, 0};
  const int periodic[2] = {0, 0};
  MPI_Dims_create(size, 2, ranks);
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, ranks, periodic, 1, &cart);
  const bool right = solve(cart, n, sweeps);
  MPI_Comm_free(&cart);
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
