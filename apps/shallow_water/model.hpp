// The shallow-water equations on a periodic, staggered grid, as in NCAR's SWM benchmark.
//
// p is at the centre of a cell, u on its face below on axis 0, and v on its face below on axis 1.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <selvage/selvage.hpp>

namespace shallow_water {

namespace sv = selvage;
using Window = const sv::Window<double>&;

struct Constants {
  double spacing = 1e5;
  double dt = 90;
  double amplitude = 1e6;  ///< of the stream function at the start
  double alpha = 0.001;    ///< the strength of the filter in time

  friend bool operator==(const Constants&, const Constants&) = default;
};

/// A chequerboard of four vortices, and the pressure that goes with it.
struct Start {
  Constants c;
  double n;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 3> operator()(const sv::Point& at) const {
    const double d = 2 * std::numbers::pi / n;
    const auto i = static_cast<double>(at[0]);
    const auto j = static_cast<double>(at[1]);
    const auto psi = [&](double a, double b) {
      return c.amplitude * sin((a + 0.5) * d) * sin((b + 0.5) * d);
    };
    const double swell = std::numbers::pi * c.amplitude / (n * c.spacing);
    return {{-(psi(i, j + 1) - psi(i, j)) / c.spacing, (psi(i + 1, j) - psi(i, j)) / c.spacing,
             50000 + swell * swell * (cos(2 * i * d) + cos(2 * j * d))}};
  }
};

/// The mass fluxes through a cell's upper faces, the potential vorticity at its upper corner, and its head.
struct Fluxes {
  double per_spacing;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 4> operator()(Window u, Window v, Window p) const {
    return {
        {0.5 * (p(1, 0) + p(0, 0)) * u(1, 0), 0.5 * (p(0, 1) + p(0, 0)) * v(0, 1),
         4 * per_spacing * ((v(1, 1) - v(0, 1)) - (u(1, 1) - u(1, 0))) /
             (p(0, 0) + p(1, 0) + p(0, 1) + p(1, 1)),
         p(0, 0) + 0.25 * (u(0, 0) * u(0, 0) + u(1, 0) * u(1, 0) + v(0, 0) * v(0, 0) + v(0, 1) * v(0, 1))}};
  }
};

/// A leapfrog step of `tau` from the old level: the new u, v and p, and then the present ones, filtered.
struct Leap {
  double per_spacing;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<double, 6> operator()(Window fu, Window fv, Window z, Window h,
                                                             double u, double v, double p, double u0,
                                                             double v0, double p0, double tau,
                                                             double alpha) const {
    const double turn = tau / 8;
    const double push = tau * per_spacing;
    const double u1 = u0 + turn * (z(-1, -1) + z(-1, 0)) * (fv(-1, -1) + fv(-1, 0) + fv(0, -1) + fv(0, 0)) -
                      push * (h(0, 0) - h(-1, 0));
    const double v1 = v0 - turn * (z(-1, -1) + z(0, -1)) * (fu(-1, -1) + fu(-1, 0) + fu(0, -1) + fu(0, 0)) -
                      push * (h(0, 0) - h(0, -1));
    const double p1 = p0 - push * ((fu(0, 0) - fu(-1, 0)) + (fv(0, 0) - fv(0, -1)));
    return {{u1, v1, p1, u + alpha * (u1 - 2 * u + u0), v + alpha * (v1 - 2 * v + v0),
             p + alpha * (p1 - 2 * p + p0)}};
  }
};

/// u, v and p, and then the same at the old level.
using State = std::array<sv::Array<double>, 6>;

[[nodiscard]] inline State initial_state(const sv::Grid& grid, const Constants& c) {
  sv::Program program;
  const auto fields = sv::map(Start{c, static_cast<double>(grid.shape()[0])}, sv::position(grid));
  State state;
  for (int f = 0; f < 6; ++f) {
    state[f] = sv::Array<double>(grid);
    program.output(state[f], fields[f % 3]);
  }
  program.compile().run();
  return state;
}

[[nodiscard]] inline sv::Plan stepping(const State& state, const Constants& c,
                                       const sv::CompileOptions& options) {
  using Value = sv::Value<double>;
  sv::Program program;
  const auto in = [&](int f) { return program.input(state[f]); };
  const auto above = [](const Value& x) {
    return sv::neighbors(x, sv::Stencil::box({{0, 1}, {0, 1}}), sv::Boundary::periodic());
  };
  const auto below = [](const Value& x) {
    return sv::neighbors(x, sv::Stencil::box({{1, 0}, {1, 0}}), sv::Boundary::periodic());
  };
  // The first step is a forward one, with no filter.
  const Value later = sv::cast<double>(program.step() > 0);
  const auto [fu, fv, z, h] = sv::map(Fluxes{1 / c.spacing}, above(in(0)), above(in(1)), above(in(2)));
  const auto next = sv::map(Leap{1 / c.spacing}, below(fu), below(fv), below(z), below(h), in(0), in(1),
                            in(2), in(3), in(4), in(5), c.dt * (1.0 + later), c.alpha * later);
  for (int f = 0; f < 6; ++f) program.output(state[f], next[f]);
  return program.compile(options);
}

}  // namespace shallow_water
