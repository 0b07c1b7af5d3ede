// Whole solvers in operators, beside hand-written MPI.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solvers.hpp"

namespace bench {

void solver_suite(const Options& options, Results& results) {
  require_host_arrays("solvers");
  struct Solver {
    const char* name;
    void (*measure)(const SolverCase&);
    selvage::Shape shape;
    selvage::Shape quick_shape;
    int steps;
    double target;
  };
  // The quick wave has more rows than one of its baseline's tiles.
  const Solver solvers[] = {{"acoustic wave", measure_wave, {256, 256, 256}, {12, 37, 19}, 16, 1.15},
                            {"lattice Boltzmann", measure_lattice, {1000, 2000}, {27, 50}, 32, 1.3},
                            {"Euler, WENO5 and RK3", measure_euler, {512, 512}, {22, 27}, 8, 1.1}};
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Options own = options;
  own.effort.rounds = (options.effort.rounds + 2) / 3;  // a run takes up to a second
  Table table{"Solvers in operators"};
  for (const Solver& solver : solvers) {
    selvage::Shape shape = options.quick ? solver.quick_shape : solver.shape;
    selvage::Shape layout = selvage::Shape::filled(shape.axes(), 1);
    layout[0] = ranks;
    shape[0] = std::max(shape[0], 4 * layout[0]);
    const int steps = options.quick ? 5 : solver.steps;
    const std::string name =
        fmt::format("{}, {}, run({})", solver.name, fmt::join(shape.begin(), shape.end(), "x"), steps);
    if (!options.wants(name)) continue;
    const selvage::Grid grid(MPI_COMM_WORLD, shape, {.ranks = layout});
    solver.measure({name, grid, steps, solver.target, own, table, results});
  }
  if (!table.rows.empty()) results.tables.push_back(table);
}

}  // namespace bench
