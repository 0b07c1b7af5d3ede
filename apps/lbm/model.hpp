// Flow along a channel and past a cylinder, by the D2Q9 lattice Boltzmann method, with two relaxation times
// and the equilibrium of an incompressible fluid. All populations are one array, F[y, x, 9].
//
// The walls lie half a cell outside the first and last rows. The fluid enters at x = 0 with a parabolic
// profile, and leaves at the far end, where the density is 1. Units are cells and steps.
#pragma once

#include <selvage/selvage.hpp>
#include <vector>

namespace lbm {

namespace sv = selvage;
using sv::Index;
using Value = sv::Value<double>;

/// How far population q moves in a step. Its opposite is 8 - q, so a flip of the last axis reverses them all.
KOKKOS_INLINE_FUNCTION Index step_y(Index q) { return q / 3 - 1; }
KOKKOS_INLINE_FUNCTION Index step_x(Index q) { return q % 3 - 1; }
KOKKOS_INLINE_FUNCTION double weight(Index q) {
  return (step_y(q) == 0 ? 4 : 1) * (step_x(q) == 0 ? 4 : 1) / 36.0;
}

struct Channel {
  Index height = 0;
  Index length = 0;
  double diameter = 0;
  double speed = 0;  ///< in the middle of the inlet
  double viscosity = 0;

  /// Poiseuille's profile. Row 0 is at y = 0.
  [[nodiscard]] KOKKOS_FUNCTION double inflow(double y) const {
    const double share = (y + 0.5) / static_cast<double>(height);
    return 4 * speed * share * (1 - share);
  }

  /// The cylinder lies a little off the middle, so that its wake starts to swing by itself.
  [[nodiscard]] KOKKOS_FUNCTION bool is_solid(Index y, Index x) const {
    const double center = static_cast<double>(height) * 20 / 41 - 0.5;
    const double dy = static_cast<double>(y) - center;
    const double dx = static_cast<double>(x) - center;
    return 4 * (dy * dy + dx * dx) < diameter * diameter;
  }
};

struct Solid {
  Channel channel;

  KOKKOS_FUNCTION bool operator()(const sv::Point& p) const { return channel.is_solid(p[0], p[1]); }
};

/// Whether a population is its opposite bounced back, since it would come from a wall, the inlet or the
/// solid.
struct Blocked {
  Channel channel;

  KOKKOS_FUNCTION bool operator()(const sv::Point& p) const {
    const Index y = p[0] - step_y(p[2]);
    const Index x = p[1] - step_x(p[2]);
    return y < 0 || y >= channel.height || x < 0 || channel.is_solid(y, x) || channel.is_solid(p[0], p[1]);
  }
};

/// The equilibrium of the inlet's profile at a density of 1, and of rest in the solid.
struct Start {
  Channel channel;

  KOKKOS_FUNCTION double operator()(const sv::Point& p) const {
    const double u = channel.is_solid(p[0], p[1]) ? 0 : channel.inflow(static_cast<double>(p[0]));
    const double along = static_cast<double>(step_x(p[2])) * u;
    return weight(p[2]) * (1 + 3 * along + 4.5 * along * along - 1.5 * u * u);
  }
};

/// The lattice's tables along the last axis, and the sums over it. A sum keeps that axis, with one cell.
struct Lattice {
  Value cy, cx, w;

  explicit Lattice(sv::Program& program) {
    const sv::Grid nine(MPI_COMM_WORLD, {9});
    const auto table = [&](const auto& entry) {
      std::vector<double> cells(9);
      for (Index q = 0; q < 9; ++q) cells[q] = static_cast<double>(entry(q));
      return program.constant(nine, cells);
    };
    cy = table(step_y);
    cx = table(step_x);
    w = table(weight);
  }

  [[nodiscard]] static Value density(const Value& f) { return sv::expand_dims(sv::sum(f, 2), 2); }
  [[nodiscard]] Value u(const Value& f) const { return density(f * cx); }
  [[nodiscard]] Value v(const Value& f) const { return density(f * cy); }
};

/// Each population from the cell behind it. Past an edge that is the cell at the edge.
[[nodiscard]] inline Value streamed(const Value& f) {
  std::vector<Value> lanes;
  for (Index q = 0; q < 9; ++q) {
    const Value lane = sv::slice(f, {{}, {}, {q, q + 1}});
    const auto edge = sv::Boundary::edge();
    lanes.push_back(sv::shift(sv::shift(lane, 0, -step_y(q), edge), 1, -step_x(q), edge));
  }
  return sv::concatenate(lanes, 2);
}

/// The parts of `f` that are even and odd under reversal relax at two rates. The first sets the viscosity.
/// The second is a compromise: a lower one puts the walls more exactly, but makes fast flow at the inlet
/// unstable.
[[nodiscard]] inline Value collided(const Value& f, const Lattice& lattice, double viscosity) {
  const double even_rate = 1 / (0.5 + 3 * viscosity);
  const double odd_rate = 1.6;
  const Value u = lattice.u(f);
  const Value v = lattice.v(f);
  const Value along = u * lattice.cx + v * lattice.cy;
  const Value even = (Lattice::density(f) - 1.5 * (u * u + v * v) + 4.5 * along * along) * lattice.w;
  const Value odd = 3.0 * along * lattice.w;
  const Value reversed = sv::flip(f, 2);
  return f + even_rate * (even - 0.5 * (f + reversed)) + odd_rate * (odd - 0.5 * (f - reversed));
}

/// `populations` are those just after a collision.
[[nodiscard]] inline sv::Plan stepping(const sv::Array<double>& populations, const Channel& channel,
                                       const sv::CompileOptions& options) {
  sv::Program program;
  const Lattice lattice(program);
  const Value before = program.input(populations);
  Value f = streamed(before);

  // Past the outlet lies a copy of the last column, with its density set to 1.
  const sv::Ranges outlet = {{}, {-1, sv::to_end}, {0, 9, 3}};
  Value lack = 1.0 - sv::slice(before, {{}, outlet[1], {0, 1}});
  for (Index q = 1; q < 9; ++q) lack -= sv::slice(before, {{}, outlet[1], {q, q + 1}});
  f = sv::update_slice(f, sv::slice(f, outlet) + lack * sv::slice(lattice.w, {outlet[2]}), outlet);

  f = sv::select(program.input(sv::generate(populations.grid(), Blocked{channel})), sv::flip(before, 2), f);

  // The inlet is a wall that moves: what bounces off it gains the momentum of the inflow where it hits.
  const sv::Ranges inlet = {{}, {0, 1}, {2, 9, 3}};
  std::vector<double> gains;
  for (Index y = 0; y < channel.height; ++y) {
    for (const Index q : {2, 5, 8})
      gains.push_back(6 * weight(q) * channel.inflow(static_cast<double>(2 * y - step_y(q)) / 2));
  }
  const Value entering = sv::slice(f, inlet);
  f = sv::update_slice(f, entering + program.constant(entering.grid(), gains), inlet);

  program.output(populations, collided(f, lattice, channel.viscosity));
  return program.compile(options);
}

}  // namespace lbm
