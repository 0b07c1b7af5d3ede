// The shallow-water equations on a periodic, staggered grid, as in NCAR's SWM benchmark.
//
// p is at the centre of a cell, u on its face below on axis 0, and v on its face below on axis 1.
#pragma once

#include <array>
#include <numbers>
#include <selvage/selvage.hpp>

namespace shallow_water {

namespace sv = selvage;
using Value = sv::Value<double>;
using Neighbors = sv::Neighbors<double>;

struct Constants {
  double spacing = 1e5;
  double dt = 90;
  double amplitude = 1e6;  ///< of the stream function at the start
  double alpha = 0.001;    ///< the strength of the filter in time

  friend bool operator==(const Constants&, const Constants&) = default;
};

/// u, v and p, and then the same at the old level.
using State = std::array<sv::Array<double>, 6>;

/// A chequerboard of four vortices, and the pressure that goes with it.
[[nodiscard]] inline State initial_state(const sv::Grid& grid, const Constants& c) {
  sv::Program program;
  const auto n = static_cast<double>(grid.shape()[0]);
  const double d = 2 * std::numbers::pi / n;
  const Value i = sv::cast<double>(program.index(grid, 0));
  const Value j = sv::cast<double>(program.index(grid, 1));
  const auto psi = [&](const Value& a, const Value& b) {
    return c.amplitude * sv::sin((a + 0.5) * d) * sv::sin((b + 0.5) * d);
  };
  const double swell = std::numbers::pi * c.amplitude / (n * c.spacing);
  const Value fields[] = {-(psi(i, j + 1) - psi(i, j)) / c.spacing, (psi(i + 1, j) - psi(i, j)) / c.spacing,
                          50000 + swell * swell * (sv::cos(2 * i * d) + sv::cos(2 * j * d))};
  State state;
  for (int f = 0; f < 6; ++f) state[f] = program.output(fields[f % 3]);
  program.compile().run();
  return state;
}

[[nodiscard]] inline Neighbors around(const Value& x) {
  return sv::neighbors(x, sv::Stencil::box(1), sv::Boundary::periodic());
}

/// The mass fluxes through a cell's upper faces, the potential vorticity at its upper corner, and its head.
[[nodiscard]] inline std::array<Neighbors, 4> fluxes(const Neighbors& u, const Neighbors& v,
                                                     const Neighbors& p, double per_spacing) {
  const Value curl = (v(1, 1) - v(0, 1)) - (u(1, 1) - u(1, 0));
  const Value squares = u(0, 0) * u(0, 0) + u(1, 0) * u(1, 0) + v(0, 0) * v(0, 0) + v(0, 1) * v(0, 1);
  return {around(0.5 * (p(1, 0) + p(0, 0)) * u(1, 0)), around(0.5 * (p(0, 1) + p(0, 0)) * v(0, 1)),
          around(4 * per_spacing * curl / (p(0, 0) + p(1, 0) + p(0, 1) + p(1, 1))),
          around(p(0, 0) + 0.25 * squares)};
}

/// A leapfrog step from the old level to a new one. The present level is filtered, and becomes the old one.
[[nodiscard]] inline sv::Plan stepping(const State& state, const Constants& c,
                                       const sv::CompileOptions& options) {
  sv::Program program;
  const auto now = [&](int f) { return program.input(state[f]); };
  const auto old = [&](int f) { return program.input(state[3 + f]); };
  // The first step is a forward one, with no filter.
  const Value later = sv::cast<double>(program.step() > 0);
  const Value tau = c.dt * (1.0 + later);
  const Value alpha = c.alpha * later;
  const Value turn = tau / 8;
  const Value push = tau * (1 / c.spacing);

  const auto [fu, fv, z, h] = fluxes(around(now(0)), around(now(1)), around(now(2)), 1 / c.spacing);
  const Value next[] = {
      old(0) + turn * (z(-1, -1) + z(-1, 0)) * (fv(-1, -1) + fv(-1, 0) + fv(0, -1) + fv(0, 0)) -
          push * (h(0, 0) - h(-1, 0)),
      old(1) - turn * (z(-1, -1) + z(0, -1)) * (fu(-1, -1) + fu(-1, 0) + fu(0, -1) + fu(0, 0)) -
          push * (h(0, 0) - h(0, -1)),
      old(2) - push * ((fu(0, 0) - fu(-1, 0)) + (fv(0, 0) - fv(0, -1)))};
  for (int f = 0; f < 3; ++f) {
    program.output(state[f], next[f]);
    program.output(state[3 + f], now(f) + alpha * (next[f] - 2 * now(f) + old(f)));
  }
  return program.compile(options);
}

}  // namespace shallow_water
