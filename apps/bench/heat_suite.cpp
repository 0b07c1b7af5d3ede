// The heat step as plans, beside hand-written MPI with the same flags.
#include <fmt/format.h>

#include "heat_baselines.hpp"
#include "stepping.hpp"

namespace bench {

namespace {

namespace sv = selvage;
using sv::Index;
using Heat = sv::Value<double>;

enum class Writing : std::uint8_t { map, operators, single_steps, walls };

struct HeatCase {
  int axes;
  Index n;
  Writing writing;
  Index steps;

  /// The least speed over the tuned solver; for walls, the most time over the periodic step.
  double target;
  double over_usual = 0;
  bool beyond_cache = steps < 100;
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
  if (writing == Writing::operators || writing == Writing::walls) return periodic_heat(u);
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
sv::Program heat_program(const sv::Array<double>& u, const Step& step) {
  sv::Program program;
  program.output(u, step(program.input(u)));
  return program;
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
  constexpr const char* writings[] = {"map, run({})", "operators, run({})", "map, {} calls of run()",
                                      "fixed walls, run({})"};
  const std::string name =
      fmt::format("heat {}^{}, {}", test.n, test.axes,
                  fmt::format(fmt::runtime(writings[static_cast<int>(test.writing)]), test.steps));
  if (!options.wants(name)) return;

  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  sv::Shape shape = sv::Shape::filled(test.axes, test.n);
  sv::Shape layout = sv::Shape::filled(test.axes, 1);
  shape[0] *= layout[0] = ranks;
  const sv::Grid grid(MPI_COMM_WORLD, shape, {.ranks = layout});
  const sv::Array<double> start = sv::generate(grid, Speckled());
  const sv::Array<double> u(grid);
  const Compiled compiled(heat_program(u, [&](const Heat& now) { return periodic_step(now, test.writing); }),
                          options, name);
  const auto planned = [&] {
    for (Index call = 0; call < (test.writing == Writing::single_steps ? test.steps : 1); ++call) {
      compiled.plan.run(test.writing == Writing::single_steps ? 1 : test.steps);
    }
  };
  const auto from_start = [&] {
    sv::copy(start, u);
    planned();
  };

  using Bound = Figure::Bound;
  if (test.writing == Writing::walls) {
    const sv::Array<double> walled(grid);
    const sv::Plan walls = Compiled(heat_program(walled, walled_step), options, name).plan;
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
        {name + ": time over periodic", both[0] / both[1], Bound::at_most, test.target});
    return;
  }

  HandHeat hand(test.axes, test.n);
  const auto by_hand = [&](const char* form, void (HandHeat::*step)()) {
    const auto run = [&, step] {
      for (Index i = 0; i < test.steps; ++i) (hand.*step)();
    };
    return Form{form, run, [&, run] {
                  from_start();
                  hand.load(start.data());
                  run();
                  return hand.equals(u.data());
                }};
  };
  std::vector<Form> forms = {{"Selvage", planned}, by_hand("tuned", &HandHeat::tuned_step)};
  const bool with_usual = options.only.empty();
  if (with_usual) forms.push_back(by_hand("usual", &HandHeat::usual_step));
  const auto seconds = table.measure(name, forms, options.effort);
  results.figures.push_back(
      speed_figure(name + ": speed over tuned", test.target, grid, test.steps, seconds, compiled));
  if (test.writing == Writing::operators && test.beyond_cache)
    results.beyond_cache.push_back(seconds[0] / seconds[1]);
  if (with_usual && test.over_usual > 0)
    results.figures.push_back(
        {name + ": speed over usual", seconds[2] / seconds[0], Bound::at_least, test.over_usual});
}

}  // namespace

void heat_suite(const Options& options, Results& results) {
  require_host_arrays("heat");
  const HeatCase cases[] = {
      {2, 4096, Writing::operators, 64, 2.5},     {3, 256, Writing::operators, 32, 1.7},
      {2, 256, Writing::operators, 1000, 1.0, 2}, {3, 32, Writing::operators, 1000, 1.0, 2},
      {2, 16, Writing::operators, 10000, 1.5},    {2, 4096, Writing::walls, 64, 1.1},
      {2, 4096, Writing::map, 64, 2.5},           {3, 256, Writing::map, 32, 1.6},
      {2, 4096, Writing::single_steps, 64, 0.95}};
  Table table{"Heat, by the size of a shard"};
  for (HeatCase test : cases) {
    if (options.quick) {
      test.n = std::min<Index>(test.n, test.axes == 2 ? 200 : 36);
      test.steps = 11;
    }
    // A run on the large shards takes about a second.
    Options own = options;
    if (test.beyond_cache) own.effort.rounds = (options.effort.rounds + 2) / 3;
    measure_heat(test, own, table, results);
  }
  if (!table.rows.empty()) results.tables.push_back(table);
}

}  // namespace bench
