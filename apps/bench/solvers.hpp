// The cases of the `solvers` suite. Each is written in operators, as a user would, and again by hand.
#pragma once

#include "stepping.hpp"

namespace bench {

/// One case. Its grid is cut along the first axis only, into shards of at least four rows.
struct SolverCase {
  std::string name;
  selvage::Grid grid;
  int steps;
  double target;
  Options options;
  Table& table;
  Results& results;

  /// Checks and times the program beside `hand`, whose fields are `arrays`, in that order.
  template <class Hand>
  void measure(const selvage::Program& program, Arrays arrays, Hand& hand) const {
    const Compiled compiled(program, options, name);
    const auto seconds = table.measure(name,
                                       {form_of_plan("Selvage", compiled.plan, steps),
                                        form_by_hand("by hand", hand, arrays, compiled.plan, steps)},
                                       options.effort);
    results.figures.push_back(speed_figure(name, target, grid, steps, seconds, compiled));
    results.beyond_cache.push_back(seconds[0] / seconds[1]);
  }
};

void measure_wave(const SolverCase& test);
void measure_lattice(const SolverCase& test);
void measure_euler(const SolverCase& test);

}  // namespace bench
