// What the suites share that time a plan's steps beside a solver written by hand.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstring>
#include <selvage/selvage.hpp>
#include <span>

#include "heat_baselines.hpp"
#include "suites.hpp"

namespace bench {

/// Numbers from 1 to 2 that differ between neighbours, so that a wrong offset shows.
struct Speckled {
  selvage::Index seed = 1;

  KOKKOS_FUNCTION double operator()(const selvage::Point& p) const {
    selvage::Index mixed = seed;
    for (int a = 0; a < p.axes(); ++a) mixed = (mixed * 31 + p[a] * p[a] + 7 * p[a]) % 1009;
    return 1 + static_cast<double>(mixed) / 1009;
  }
};

inline selvage::Value<double> periodic_heat(const selvage::Value<double>& u) {
  auto sum = selvage::rotate(u, 0, -1) + selvage::rotate(u, 0, 1);
  for (int a = 1; a < u.axes(); ++a) sum = sum + selvage::rotate(u, a, -1) + selvage::rotate(u, a, 1);
  return u + heat_rate * (sum - 2.0 * u.axes() * u);
}

/// A plan, and the seconds that `compile()` took on the slowest rank. `name` heads its explanation.
struct Compiled {
  Compiled(const selvage::Program& program, const Options& options, const std::string& name) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    plan = program.compile({.steps_per_exchange = options.steps_per_exchange});
    seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (options.explain && rank == 0) std::fprintf(stderr, "%s\n%s\n", name.c_str(), plan.explain().c_str());
  }

  selvage::Plan plan;
  double seconds = 0;
};

/// The plan's speed over the hand-written solver's. `seconds` starts with their times for `steps` on `grid`.
inline Figure speed_figure(const std::string& name, double target, const selvage::Grid& grid,
                           selvage::Index steps, const std::vector<double>& seconds,
                           const Compiled& compiled) {
  const auto cells = static_cast<double>(grid.size() * steps);
  return {name, seconds[1] / seconds[0], Figure::Bound::at_least, target,
          Speeds{cells / seconds[0], cells / seconds[1], compiled.seconds}};
}

using Arrays = std::span<const selvage::Array<double>>;

/// Calls `visit(hand's row, the array's row, cells)` for each row of each array. A row runs along the last
/// axis.
template <class Hand, class Visit>
void pair_rows(Hand& hand, Arrays arrays, const Visit& visit) {
  const selvage::Box own = arrays[0].grid().owned();
  const selvage::Index cells = own.extent(own.axes() - 1);
  for (int f = 0; f < std::ssize(arrays); ++f) {
    for (selvage::Index i = 0; i < own.size() / cells; ++i)
      visit(hand.row(f, i), arrays[f].data() + i * cells, cells);
  }
}

/// It is right if a run of it has the bits of a run of the plan, from the plan's present arrays, and has not
/// blown up.
template <class Hand>
Form form_by_hand(const char* name, Hand& hand, Arrays arrays, const selvage::Plan& plan, int steps) {
  const auto run = [&hand, steps](bool from_start) {
    for (int step = 0; step < steps; ++step) hand.step(from_start && step == 0);
  };
  const auto agrees = [&hand, arrays, plan, run, steps] {
    pair_rows(hand, arrays,
              [](double* to, const double* from, selvage::Index n) { std::copy_n(from, n, to); });
    run(plan.steps() == 0);
    plan.run(steps);
    bool same = true;
    pair_rows(hand, arrays, [&](const double* a, const double* b, selvage::Index n) {
      same = same && std::memcmp(a, b, n * sizeof(double)) == 0 &&
             std::all_of(a, a + n, [](double cell) { return std::isfinite(cell); });
    });
    return same;
  };
  return {name, [run] { run(false); }, agrees};
}

inline Form form_of_plan(const char* name, const selvage::Plan& plan, int steps) {
  return {name, [plan, steps] { plan.run(steps); }};
}

}  // namespace bench
