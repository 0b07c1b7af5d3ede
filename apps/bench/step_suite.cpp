// Time steps with walls, sources, receivers, layers, reductions, strides and short axes, beside plain loops.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "steps.hpp"

namespace bench {

namespace {

Table& table_titled(const std::string& title, Results& results) {
  const auto found = std::ranges::find(results.tables, title, &Table::title);
  return found != results.tables.end() ? *found : results.tables.emplace_back(Table{title});
}

void add_mean_beyond_cache(Results& results) {
  const std::vector<double>& ratios = results.beyond_cache;
  if (ratios.size() < 2) return;
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  results.figures.push_back(
      {fmt::format("geometric mean of {} solvers beyond the cache: time over plain loops", ratios.size()),
       std::exp(logarithms / static_cast<double>(ratios.size())), Figure::Bound::at_most, 0.7});
}

}  // namespace

StepCase::Run StepCase::run_of(const selvage::Plan& plan) const {
  return [plan, count = steps] {
    plan.set_steps(0);
    plan.run(count);
  };
}

StepCase::Run StepCase::repeated(const Run& step) const {
  return [step, count = steps] {
    for (int i = 0; i < count; ++i) step();
  };
}

void StepCase::compare(const Compiled& compiled, const Run& planned, const Run& by_hand,
                       const std::function<bool()>& agree, const Run& bare) const {
  const auto verify = [&] {
    planned();
    by_hand();
    return agree();
  };
  std::vector<Form> forms = {{"Selvage", planned, verify}, {"by hand", by_hand}};
  if (bare) forms.push_back({"Selvage, bare", bare});
  const auto seconds = table_titled(bare ? "Additions to a step" : "Real time steps", results)
                           .measure(name, forms, options.effort);

  using Bound = Figure::Bound;
  Figure figure =
      speed_figure(name + ": time over plain loops", target, grid, compiled.plan.steps(), seconds, compiled);
  figure.value = seconds[0] / seconds[1];
  figure.bound = bare || target == 0 ? Bound::none : Bound::at_most;
  results.figures.push_back(figure);
  if (bare)
    results.figures.push_back({name + ": time over bare", seconds[0] / seconds[2], Bound::at_most, target});
  if (beyond_cache) results.beyond_cache.push_back(figure.value);
}

void step_suite(const Options& options, Results& results) {
  require_host_arrays("steps");
  struct Size {
    selvage::Shape shape;
    int steps;
  };
  struct Solver {
    const char* name;
    void (*measure)(const StepCase&);
    double target;
    Size quick;

    /// The first fits in the cache, and the last does not.
    std::vector<Size> sizes;
  };
  const Size quick = {{37, 50}, 5};
  const std::vector<Size> heat = {{{512, 512}, 256}, {{3000, 3000}, 32}};
  const Solver solvers[] = {
      {"heat, bare", measure_bare_heat, 0, quick, heat},
      {"heat, 1000 sources", measure_heat_sources, 1.15, quick, heat},
      {"heat, four walls", measure_heat_walls, 1.15, quick, heat},
      {"heat, 1000 receivers", measure_heat_receivers, 1.15, quick, heat},
      {"conjugate gradients", measure_cg, 1.0, {{37, 50}, 100}, {{{256, 256}, 100}, {{2048, 2048}, 100}}},
      {"NAS MG",
       measure_mg,
       1.0,
       {{32, 32, 32}, 4},
       {{{32, 32, 32}, 4}, {{128, 128, 128}, 4}, {{256, 256, 256}, 2}}},
      {"FDTD with CPML", measure_fdtd, 0.9, quick, {{{256, 256}, 256}, {{2048, 2048}, 32}}},
      {"acoustics, 64 receivers",
       measure_survey,
       0.9,
       {{20, 37, 19}, 5},
       {{{48, 48, 48}, 64}, {{192, 192, 192}, 12}}},
      {"red-black SOR", measure_sor, 1.0, quick, {{{256, 256}, 256}, {{3000, 3000}, 16}}},
      {"lattice Boltzmann in one array",
       measure_lattice_array,
       1.5,
       quick,
       {{{64, 128}, 64}, {{1000, 1000}, 8}}}};
  int ranks = 0;
  int rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (const Solver& solver : solvers) {
    const std::vector<Size> sizes = options.quick ? std::vector{solver.quick} : solver.sizes;
    for (const Size& size : sizes) {
      const std::string name = fmt::format("{}, {}", solver.name, fmt::join(size.shape, "x"));
      if (!options.wants(name)) continue;
      if (size.shape[0] < 4 * ranks) {
        if (rank == 0)
          fmt::print(stderr, "leaving out \"{}\", which is too small for {} ranks\n", name, ranks);
        continue;
      }
      Options own = options;
      own.effort.rounds = &size == &sizes.front() ? options.effort.rounds : (options.effort.rounds + 4) / 5;
      selvage::Shape layout = selvage::Shape::filled(size.shape.axes(), 1);
      layout[0] = ranks;
      solver.measure({name, selvage::Grid(MPI_COMM_WORLD, size.shape, {.ranks = layout}), size.steps,
                      solver.target, &size == &sizes.back() && solver.target > 0, own, results});
    }
  }
  add_mean_beyond_cache(results);
  measure_blocking(options, results);
}

}  // namespace bench
