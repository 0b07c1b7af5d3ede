// The steps of selvage-shallow-water and selvage-cavity, beside hand-written MPI with the same flags.
#include <fmt/format.h>

#include "app_baselines.hpp"
#include "stepping.hpp"

namespace bench {

namespace {

namespace sv = selvage;

constexpr int steps_per_run = 64;

}  // namespace

void app_suite(const Options& options, Results& results) {
  require_host_arrays("apps");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const sv::Index n = std::max(options.quick ? 48 : 1024, ranks);
  const sv::Grid grid(MPI_COMM_WORLD, {n, n}, {.ranks = {0, 1}});
  const sv::Index rows = grid.owned().extent(0);
  const std::string name = fmt::format("{0}x{0}, {1} steps", n, steps_per_run);
  using Bound = Figure::Bound;
  {
    const shallow_water::Constants constants;
    const shallow_water::State state = shallow_water::initial_state(grid, constants);
    const sv::Plan plan = shallow_water::stepping(state, constants, {});
    HandWater sweeps(rows, n, constants, false);
    HandWater fused(rows, n, constants, true);
    const auto seconds = results.tables.emplace_back(Table{"Shallow water"})
                             .measure(name,
                                      {form_of_plan("Selvage", plan, steps_per_run),
                                       form_by_hand("two sweeps", sweeps, state, plan, steps_per_run),
                                       form_by_hand("fused, in place", fused, state, plan, steps_per_run)},
                                      options.effort);
    results.figures.push_back(
        {"shallow water: speed over two sweeps", seconds[1] / seconds[0], Bound::at_least, 1.5});
    results.figures.push_back(
        {"shallow water: speed over fused, in place", seconds[2] / seconds[0], Bound::at_least, 1.15});
  }
  const cavity::Constants constants(n, 100, 0.1);
  const cavity::State state = cavity::state_at_rest(grid);
  const sv::Plan plan = cavity::stepping(state, constants, {});
  const sv::Plan single = cavity::stepping(state, constants, {.steps_per_exchange = 1});
  HandCavity hand(rows, constants);
  const auto seconds = results.tables.emplace_back(Table{"Cavity"})
                           .measure(name,
                                    {form_of_plan("Selvage", plan, steps_per_run),
                                     form_by_hand("fused pull", hand, state, plan, steps_per_run),
                                     form_of_plan("Selvage, 1 step per exchange", single, steps_per_run)},
                                    options.effort);
  results.figures.push_back({"cavity: speed over fused pull", seconds[1] / seconds[0], Bound::at_least, 1.2});
  results.figures.push_back({"cavity, 1 step per exchange: speed over fused pull", seconds[1] / seconds[2]});
}

}  // namespace bench
