// The steps of selvage-shallow-water and selvage-cavity, beside hand-written MPI with the same flags.
#include <fmt/format.h>

#include <cstring>

#include "app_baselines.hpp"
#include "suites.hpp"

namespace bench {

namespace {

namespace sv = selvage;

constexpr int steps_per_run = 64;

/// Calls `visit(hand's row, the state's row, bytes)` for each row of each field.
template <class Hand, class State, class Visit>
void pair_rows(Hand& hand, const State& state, const Visit& visit) {
  const sv::Box own = state[0].grid().owned();
  for (int f = 0; f < std::ssize(state); ++f) {
    for (sv::Index i = 0; i < own.extent(0); ++i) {
      visit(hand.row(f, i), state[f].data() + i * own.extent(1), own.extent(1) * sizeof(double));
    }
  }
}

/// It is right if a run of it has the bits of a run of the plan, from the plan's present state.
template <class Hand, class State>
Form form_by_hand(const char* name, Hand& hand, const State& state, const sv::Plan& plan) {
  const auto run = [&hand](bool from_start) {
    for (int step = 0; step < steps_per_run; ++step) hand.step(from_start && step == 0);
  };
  const auto agrees = [&hand, &state, plan, run] {
    pair_rows(hand, state,
              [](double* to, const double* from, std::size_t bytes) { std::memcpy(to, from, bytes); });
    run(plan.steps() == 0);
    plan.run(steps_per_run);
    bool same = true;
    pair_rows(hand, state, [&](double* a, const double* b, std::size_t bytes) {
      same = same && std::memcmp(a, b, bytes) == 0;
    });
    return same;
  };
  return {name, [run] { run(false); }, agrees};
}

Form form_of_plan(const char* name, const sv::Plan& plan) {
  return {name, [plan] { plan.run(steps_per_run); }};
}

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
    const auto seconds =
        results.tables.emplace_back(Table{"Shallow water"})
            .measure(name,
                     {form_of_plan("Selvage", plan), form_by_hand("two sweeps", sweeps, state, plan),
                      form_by_hand("fused, in place", fused, state, plan)},
                     options.effort);
    results.figures.push_back(
        {"shallow water: speed over two sweeps", seconds[1] / seconds[0], Bound::at_least, 1.5});
    results.figures.push_back(
        {"shallow water: speed over fused, in place", seconds[2] / seconds[0], Bound::at_least, 1.5});
  }
  const cavity::Constants constants(n, 100, 0.1);
  const cavity::State state = cavity::state_at_rest(grid);
  const sv::Plan plan = cavity::stepping(state, constants, {});
  const sv::Plan single = cavity::stepping(state, constants, {.steps_per_exchange = 1});
  HandCavity hand(rows, constants);
  const auto seconds =
      results.tables.emplace_back(Table{"Cavity"})
          .measure(name,
                   {form_of_plan("Selvage", plan), form_by_hand("fused pull", hand, state, plan),
                    form_of_plan("Selvage, 1 step per exchange", single)},
                   options.effort);
  results.figures.push_back({"cavity: speed over fused pull", seconds[1] / seconds[0], Bound::at_least, 1.2});
  results.figures.push_back({"cavity, 1 step per exchange: speed over fused pull", seconds[1] / seconds[2]});
}

}  // namespace bench
