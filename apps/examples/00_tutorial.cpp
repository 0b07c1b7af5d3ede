// The four parts of docs/tutorial.md, from one rotation to a planned solver.
//
//   mpirun -np 3 example-tutorial PART
#include <cmath>
#include <iostream>
#include <numbers>
#include <selvage/selvage.hpp>
#include <string_view>

namespace sv = selvage;

namespace {

void print(const sv::Array<int>& x) {
  for (const int cell : sv::gather(x)) std::cout << cell << ' ';
  std::cout << '\n';
}

sv::Array<int> numbered_cells() {
  const sv::Grid grid(MPI_COMM_WORLD, {12});
  const auto x = sv::generate(grid, KOKKOS_LAMBDA(sv::Point p) { return static_cast<int>(p[0]); });
  return x;
}

void one_rotation() {
  const sv::Array<int> x = numbered_cells();
  print(sv::rotate(x, 0, 2));
  std::cout << sv::traffic(MPI_COMM_WORLD) << '\n';
}

void many_rotations() {
  const sv::Array<int> x = numbered_cells();
  for (const sv::Array<int>& shifted : sv::multi_rotate(x, 0, 2, 2)) print(shifted);
  std::cout << sv::traffic(MPI_COMM_WORLD) << '\n';
}

void a_planned_step() {
  const sv::Array<double> temperature(sv::Grid(MPI_COMM_WORLD, {96, 96}));

  sv::Program program;
  const sv::Value<double> u = program.input(temperature);
  const auto around = sv::rotate(u, 0, 1) + sv::rotate(u, 0, -1) + sv::rotate(u, 1, 1) + sv::rotate(u, 1, -1);
  program.output(temperature, u + 0.2 * (around - 4 * u));

  std::cout << "as written: " << program.compile({.optimize = false}).traffic(64) << '\n';
  std::cout << "fused:      " << program.compile({.steps_per_exchange = 1}).traffic(64) << '\n';
  std::cout << "blocked:    " << program.compile({.steps_per_exchange = 8}).traffic(64) << '\n';
}

void a_solver() {
  constexpr int n = 96;
  constexpr double angle = std::numbers::pi / n;
  const sv::Grid grid(MPI_COMM_WORLD, {n, n});
  const auto temperature = sv::generate(
      grid,
      KOKKOS_LAMBDA(sv::Point p) { return std::sin(angle * (p[0] + 0.5)) * std::sin(angle * (p[1] + 0.5)); });

  const sv::Boundary cold = sv::Boundary::symmetric().negated();

  sv::Program program;
  const auto w = sv::neighbors(program.input(temperature), sv::Stencil::star(1), cold);
  const auto next = w(0, 0) + 0.2 * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4 * w(0, 0));
  program.output(temperature, next);
  const sv::Array<double> peak = program.output(sv::max(next));
  const sv::Plan plan = program.compile();

  const double first = sv::max(temperature).item();
  const double decay = 1 - 1.6 * std::pow(std::sin(angle / 2), 2);
  sv::File file(MPI_COMM_WORLD, "tutorial.h5", sv::File::replace);
  while (plan.steps() < 1500) {
    plan.run(500);
    file.append("/T", temperature);
    std::cout << "step " << plan.steps() << ": peak " << peak.item() << ", exactly "
              << first * std::pow(decay, plan.steps()) << '\n';
  }
  file.commit();
}

}  // namespace

int main(int argc, char** argv) try {
  const sv::Runtime runtime(argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) std::cout.setstate(std::ios::failbit);  // rank 0 alone prints

  const std::string_view part = argc == 2 ? argv[1] : "";
  if (part == "1") {
    one_rotation();
  } else if (part == "2") {
    many_rotations();
  } else if (part == "3") {
    a_planned_step();
  } else if (part == "4") {
    a_solver();
  } else {
    if (rank == 0) std::cerr << "usage: " << argv[0] << " PART, which is 1 to 4\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
