// The heat step as plans, beside hand-written MPI with the same flags.
#include <fmt/format.h>

#include <cstring>
#include <selvage/selvage.hpp>

#include "heat_baselines.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;
using Heat = sv::Value<double>;

enum class Writing : std::uint8_t { map, operators, single_steps };

struct HeatCase {
  int axes;
  Index n;
  Writing writing;
  Index steps;
  double over_tuned;
  double over_usual = 0;
  bool with_walls = false;
};

struct Speckled {
  KOKKOS_FUNCTION double operator()(const sv::Point& p) const {
    Index mixed = 1;
    for (int a = 0; a < p.axes(); ++a) mixed = (mixed * 31 + p[a] * p[a] + 7 * p[a]) % 1009;
    return 1 + static_cast<double>(mixed) / 1009;
  }
};

template <int Axes>
struct HeatStep {
  KOKKOS_FUNCTION double operator()(const sv::Window<double>& u) const {
    if constexpr (Axes == 2) {
      return u(0, 0) + heat_rate * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4.0 * u(0, 0));
    } else {
      return u(0, 0, 0) + heat_rate * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) +
                                       u(0, 0, 1) - 6.0 * u(0, 0, 0));
    }
  }
};

Heat periodic_step(const Heat& u, Writing writing) {
  if (writing == Writing::operators) {
    return u + heat_rate * (sv::rotate(u, 0, -1) + sv::rotate(u, 0, 1) + sv::rotate(u, 1, -1) +
                            sv::rotate(u, 1, 1) - 4.0 * u);
  }
  const auto near = sv::neighbors(u, sv::Stencil::star(1), sv::Boundary::periodic());
  return u.axes() == 2 ? sv::map(HeatStep<2>(), near) : sv::map(HeatStep<3>(), near);
}

Heat walled_step(const Heat& u) {
  const sv::Ranges inside = {{1, u.shape()[0] - 1}, {1, u.shape()[1] - 1}};
  const auto down = sv::multi_slice(u, {{}, inside[1]}, 0, 1, 1);
  const auto across = sv::multi_slice(u, {inside[0], {}}, 1, 1, 1);
  return sv::update_slice(
      u, down[1] + heat_rate * (down[0] + down[2] + across[0] + across[2] - 4.0 * down[1]), inside);
}

template <class Step>
sv::Plan heat_plan(const sv::Array<double>& u, const Step& step) {
  sv::Program program;
  program.output(u, step(program.input(u)));
  return program.compile();
}

/// The walls keep their cells, and the cells that they cannot have reached are those of the periodic step.
bool agrees_within_walls(const sv::Array<double>& walled, const sv::Array<double>& start,
                         const sv::Array<double>& periodic, Index steps) {
  const sv::Box own = walled.grid().owned();
  const sv::Shape& shape = walled.shape();
  for (Index i = own.lo[0], cell = 0; i < own.hi[0]; ++i) {
    for (Index j = 0; j < shape[1]; ++j, ++cell) {
      const Index depth = std::min({i, j, shape[0] - 1 - i, shape[1] - 1 - j});
      if ((depth == 0 || depth >= steps) &&
          walled.data()[cell] != (depth == 0 ? start : periodic).data()[cell])
        return false;
    }
  }
  return true;
}

void measure_heat(const HeatCase& test, const Options& options, Table& table, Results& results) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  sv::Shape shape = sv::Shape::filled(test.axes, test.n);
  sv::Shape layout = sv::Shape::filled(test.axes, 1);
  shape[0] *= layout[0] = ranks;
  const sv::Grid grid(MPI_COMM_WORLD, shape, {.ranks = layout});
  const sv::Array<double> start = sv::generate(grid, Speckled());
  const sv::Array<double> u(grid);
  const sv::Plan plan = heat_plan(u, [&](const Heat& now) { return periodic_step(now, test.writing); });
  const auto planned = [&] {
    for (Index call = 0; call < (test.writing == Writing::single_steps ? test.steps : 1); ++call) {
      plan.run(test.writing == Writing::single_steps ? 1 : test.steps);
    }
  };
  const auto from_start = [&] {
    sv::copy(start, u);
    planned();
  };

  HandHeat hand(test.axes, test.n);
  const auto by_hand = [&](const char* name, void (HandHeat::*step)()) {
    const auto run = [&, step] {
      for (Index i = 0; i < test.steps; ++i) (hand.*step)();
    };
    return Form{name, run, [&, run] {
                  from_start();
                  hand.load(start.data());
                  run();
                  return hand.equals(u.data());
                }};
  };
  constexpr const char* writings[] = {"map, run({})", "operators, run({})", "map, {} calls of run()"};
  const std::string name =
      fmt::format("{}^{}, {}", test.n, test.axes,
                  fmt::format(fmt::runtime(writings[static_cast<int>(test.writing)]), test.steps));
  const auto seconds = table.measure(name,
                                     {{"Selvage", planned},
                                      by_hand("tuned", &HandHeat::tuned_step),
                                      by_hand("usual", &HandHeat::usual_step)},
                                     options.effort);
  using Bound = Figure::Bound;
  results.figures.push_back(
      {name + ": speed over tuned", seconds[1] / seconds[0], Bound::at_least, test.over_tuned});
  if (test.over_usual > 0)
    results.figures.push_back(
        {name + ": speed over usual", seconds[2] / seconds[0], Bound::at_least, test.over_usual});
  if (!test.with_walls) return;

  const sv::Array<double> walled(grid);
  const sv::Plan walls = heat_plan(walled, walled_step);
  const Form form{"fixed walls", [&] { walls.run(test.steps); },
                  [&] {
                    from_start();
                    sv::copy(start, walled);
                    walls.run(test.steps);
                    return agrees_within_walls(walled, start, u, test.steps);
                  }};
  const auto both = results.tables.emplace_back(Table{"Heat with slices and with rotations"})
                        .measure(name, {form, {"periodic", planned}}, options.effort);
  results.figures.push_back(
      {name + ": time with fixed walls over periodic", both[0] / both[1], Bound::at_most, 1.1});
}

}  // namespace

void heat_suite(const Options& options, Results& results) {
  require_host_arrays("heat");
  const HeatCase cases[] = {
      {2, 4096, Writing::map, 64, 2.5},           {2, 4096, Writing::operators, 64, 1.5, 0, true},
      {2, 4096, Writing::single_steps, 64, 0.95}, {3, 256, Writing::map, 32, 1.6},
      {2, 256, Writing::map, 1000, 0.95, 2},      {3, 32, Writing::map, 1000, 0.95, 2},
      {2, 16, Writing::map, 10000, 1.5}};
  Table table{"Heat, by the size of a shard"};
  for (HeatCase test : cases) {
    if (options.quick) {
      test.n = std::min<Index>(test.n, test.axes == 2 ? 200 : 24);
      test.steps = 11;
    }
    // A run on the large shards takes about a second.
    Options own = options;
    if (test.steps < 100) own.effort.rounds = (options.effort.rounds + 2) / 3;
    measure_heat(test, own, table, results);
  }
  results.tables.push_back(table);
}

}  // namespace bench
