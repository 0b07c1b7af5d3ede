// The C++ side of the Python benchmark: the plan of apps/examples/python/slits.py, or a halo exchange. For
// each line that it reads, which is a count, it runs that many steps or exchanges and prints the seconds of
// one.
#include <chrono>
#include <cmath>
#include <iostream>
#include <selvage/selvage.hpp>
#include <string>

namespace sv = selvage;

namespace {

template <class Work>
void serve(const Work& work) {
  for (sv::Index count = 0; std::cin >> count;) {
    const auto start = std::chrono::steady_clock::now();
    work(count);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << taken.count() / static_cast<double>(count) << '\n' << std::flush;
  }
}

void serve_plan(const sv::Grid& grid) {
  const sv::Index n = grid.shape()[0];
  std::vector<double> pulse;
  std::vector<bool> wall;
  for (sv::Index cell = 0; cell < n * n; ++cell) {
    const sv::Index i = cell / n;
    const sv::Index j = cell % n;
    const double x = static_cast<double>(i) / static_cast<double>(n);
    const double y = static_cast<double>(j) / static_cast<double>(n);
    pulse.push_back(std::exp(-80 * ((x - 0.3) * (x - 0.3) + (y - 0.5) * (y - 0.5))));
    wall.push_back((std::abs(x - 0.5) < 0.04 && std::abs(std::abs(y - 0.5) - 0.1) > 0.04) ||
                   i % (n - 1) == 0 || j % (n - 1) == 0);
  }
  const sv::Array<double> present = sv::scatter(grid, pulse);
  const sv::Array<double> previous = sv::scatter(grid, pulse);
  sv::Program program;
  const auto u = program.input(present);
  const auto laplacian =
      sv::rotate(u, 0, -1) + sv::rotate(u, 0, 1) + sv::rotate(u, 1, -1) + sv::rotate(u, 1, 1) - 4.0 * u;
  const auto next = 2.0 * u - program.input(previous) + 0.25 * laplacian;
  program.output(present, sv::select(program.input(sv::scatter(grid, wall)), 0.0, next));
  program.output(previous, u);
  const sv::Plan plan = program.compile();
  serve([&](sv::Index steps) { plan.run(steps); });
}

void serve_halo(const sv::Grid& grid) {
  const sv::Halo halo(grid, sv::Stencil::box(1), sv::Boundary::periodic());
  std::vector<double> cells(halo.extents()[0] * halo.extents()[1]);
  serve([&](sv::Index count) {
    for (sv::Index i = 0; i < count; ++i) halo.exchange(halo.of(cells.data(), halo.extents()));
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const sv::Runtime runtime(argc, argv);
  if (argc != 3) throw sv::Error("usage: python-twin plan|halo SIZE");
  const sv::Index n = std::stol(argv[2]);
  const sv::Grid grid(MPI_COMM_WORLD, {n, n});
  (std::string(argv[1]) == "plan" ? serve_plan : serve_halo)(grid);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
