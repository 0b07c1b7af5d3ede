#include <fmt/format.h>

#include <string>

#include "driver/app.hpp"
#include "model.hpp"

namespace shallow_water {

namespace {

namespace driver = sv::driver;

/// Cells of NCAR's reference fields after 4000 steps.
struct Probe {
  sv::Index size, i, j;
  double p, u, v;
};

constexpr Probe probes[] = {{64, 0, 0, 50000.4774605034, -0.0480674575, 0.0477761528},
                            {64, 1, 1, 50000.4632537120, -0.1413701437, 0.1410859159},
                            {64, 2, 2, 50000.4312685858, -0.2283147924, 0.2280486307},
                            {64, 3, 3, 50000.3827131156, -0.3055601917, 0.3053224088},
                            {64, 0, 1, 50000.4704403057, -0.0473740693, 0.1431593465},
                            {64, 1, 0, 50000.4702776428, -0.1434436024, 0.0470827679},
                            {64, 5, 11, 49999.9781790721, -0.1931462985, 0.7377084635},
                            {16, 0, 0, 50002.3575217352, -0.7065068483, 0.6993367624},
                            {16, 5, 11, 49998.3166570247, 0.0017767332, 2.7087164081}};

double mean_of(const sv::Array<double>& x) {
  return sv::sum(x).item() / static_cast<double>(x.grid().size());
}

std::vector<driver::Check> checks_of(const State& state) {
  const sv::Index n = state[0].shape()[0];
  const std::vector<double> u = sv::gather(state[0]);
  const std::vector<double> v = sv::gather(state[1]);
  const std::vector<double> p = sv::gather(state[2]);
  std::vector<driver::Check> checks = {{"mean_p", mean_of(state[2]), 50000, 1e-8}};
  for (const Probe& probe : probes) {
    if (probe.size != n) continue;
    const std::string at = fmt::format("({},{})", probe.i, probe.j);
    const sv::Index cell = probe.i * n + probe.j;
    checks.push_back({"p" + at, p[cell], probe.p, 1e-8});
    checks.push_back({"u" + at, u[cell], probe.u, 1e-9});
    checks.push_back({"v" + at, v[cell], probe.v, 1e-9});
  }
  return checks;
}

driver::Simulation start(const driver::Settings& settings) {
  const sv::Index n = settings.integer("size");
  const Constants c = {settings.real("spacing"), settings.real("dt"), settings.real("amplitude"),
                       settings.real("alpha")};
  const State state = initial_state(settings.grid({n, n}, 12 * sizeof(double)), c);
  driver::Simulation simulation = {
      .plan = stepping(state, c, settings.compile_options()),
      .state = {{"u", state[0]},
                {"v", state[1]},
                {"p", state[2]},
                {"u_old", state[3]},
                {"v_old", state[4]},
                {"p_old", state[5]}},
      .fields = [=] { return driver::Arrays{{"p", state[2]}, {"u", state[0]}, {"v", state[1]}}; },
      .results =
          [=](sv::Index /*step*/) {
            return driver::Numbers{{"mean_p", mean_of(state[2])},
                                   {"max_p", sv::max(state[2]).item()},
                                   {"max_u", sv::max(state[0]).item()},
                                   {"max_v", sv::max(state[1]).item()}};
          },
      .dt = c.dt,
      .spacing = c.spacing};
  if ((n == 16 || n == 64) && settings.integer("steps") == 4000 && c == Constants()) {
    simulation.verify = [=] { return checks_of(state); };
  }
  return simulation;
}

}  // namespace

}  // namespace shallow_water

int main(int argc, char** argv) {
  const shallow_water::Constants ncar;
  return selvage::driver::run(
      {.name = "shallow-water",
       .summary = "Solves the shallow-water equations on a periodic square, as NCAR's SWM benchmark does.",
       .keys = {{"size", 64, "The cells along each axis", 2, 1 << 20},
                {"spacing", ncar.spacing, "The side of a cell, in metres", 1e-9},
                {"dt", ncar.dt, "The time step, in seconds", 1e-9},
                {"amplitude", ncar.amplitude, "That of the stream function at the start, in m^2/s"},
                {"alpha", ncar.alpha, "The strength of the filter in time", 0, 0.5},
                selvage::driver::steps_per_exchange_key(0)},
       .steps = 4000,
       .cases = "the sizes 16 and 64 after 4000 steps, with the other settings at their defaults",
       .start = shallow_water::start},
      argc, argv);
}
