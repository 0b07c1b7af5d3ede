// The step of selvage-shallow-water in operators. Its baseline is the fused one of the `apps` suite.
#include "app_baselines.hpp"
#include "solvers.hpp"

namespace bench::water {

namespace {

namespace sv = selvage;
using Value = sv::Value<double>;

Value at(const Value& x, sv::Index i, sv::Index j) { return sv::rotate(sv::rotate(x, 0, i), 1, j); }

sv::Program in_operators(const shallow_water::State& state, const shallow_water::Constants& c) {
  sv::Program program;
  const Value u = program.input(state[0]);
  const Value v = program.input(state[1]);
  const Value p = program.input(state[2]);
  const Value fu = 0.5 * (at(p, 1, 0) + p) * at(u, 1, 0);
  const Value fv = 0.5 * (at(p, 0, 1) + p) * at(v, 0, 1);
  const Value z = 4 * (1 / c.spacing) * ((at(v, 1, 1) - at(v, 0, 1)) - (at(u, 1, 1) - at(u, 1, 0))) /
                  (p + at(p, 1, 0) + at(p, 0, 1) + at(p, 1, 1));
  const Value h = p + 0.25 * (u * u + at(u, 1, 0) * at(u, 1, 0) + v * v + at(v, 0, 1) * at(v, 0, 1));

  // The first step is a forward one, with no filter.
  const Value later = sv::cast<double>(program.step() > 0);
  const Value tau = c.dt * (1.0 + later);
  const Value turn = tau / 8;
  const Value push = tau * (1 / c.spacing);
  const auto around = [](const Value& x) { return at(x, -1, -1) + at(x, -1, 0) + at(x, 0, -1) + x; };
  const Value next[] = {program.input(state[3]) + turn * (at(z, -1, -1) + at(z, -1, 0)) * around(fv) -
                            push * (h - at(h, -1, 0)),
                        program.input(state[4]) - turn * (at(z, -1, -1) + at(z, 0, -1)) * around(fu) -
                            push * (h - at(h, 0, -1)),
                        program.input(state[5]) - push * ((fu - at(fu, -1, 0)) + (fv - at(fv, 0, -1)))};
  for (int f = 0; f < 3; ++f) {
    const Value now = program.input(state[f]);
    program.output(state[f], next[f]);
    program.output(state[3 + f], now + c.alpha * later * (next[f] - 2 * now + program.input(state[3 + f])));
  }
  return program;
}

}  // namespace

}  // namespace bench::water

void bench::measure_water(const SolverCase& test) {
  const shallow_water::Constants constants;
  const shallow_water::State state = shallow_water::initial_state(test.grid, constants);
  const selvage::Box own = test.grid.owned();
  HandWater hand(own.extent(0), own.extent(1), constants, true);
  test.measure(water::in_operators(state, constants), state, hand);
}
