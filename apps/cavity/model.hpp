// A square of fluid under a moving lid, by the D2Q9 lattice Boltzmann method with BGK collisions.
//
// Axis 0 is y and axis 1 is x. The walls lie half a cell outside the outer cells, and the lid, at the top,
// moves towards greater x.
#pragma once

#include <array>
#include <selvage/selvage.hpp>

namespace cavity {

namespace sv = selvage;
using Window = const sv::Window<double>&;
using Populations = Kokkos::Array<double, 9>;

/// At rest, east, west, north, south, north-east, south-west, north-west, south-east: opposites are in pairs.
inline constexpr int step_x[9] = {0, 1, -1, 0, 0, 1, -1, -1, 1};
inline constexpr int step_y[9] = {0, 0, 0, 1, -1, 1, -1, 1, -1};
inline constexpr double weights[9] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                      1. / 36, 1. / 36, 1. / 36, 1. / 36};

/// The density, and the velocity along x and y.
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 3> moments(const Populations& f) {
  const double density = f[0] + (f[1] + f[2]) + (f[3] + f[4]) + (f[5] + f[6]) + (f[7] + f[8]);
  const double volume = 1 / density;
  return {{density, ((f[1] - f[2]) + (f[5] - f[6]) - (f[7] - f[8])) * volume,
           ((f[3] - f[4]) + (f[5] - f[6]) + (f[7] - f[8])) * volume}};
}

/// Moves each population the share `omega` of the way to its equilibrium.
KOKKOS_FORCEINLINE_FUNCTION Populations collide(const Populations& f, double omega) {
  const auto m = moments(f);
  const double u = m[1];
  const double v = m[2];
  const double base = 1 - 1.5 * (u * u + v * v);
  const double straight = omega / 9 * m[0];
  Populations next = {{(1 - omega) * f[0] + 4 * straight * base}};
  const auto relax_pair = [&](int q, double share, double speed) {
    const double even = share * (base + 4.5 * speed * speed);
    const double odd = 3 * share * speed;
    next[q] = (1 - omega) * f[q] + (even + odd);
    next[q + 1] = (1 - omega) * f[q + 1] + (even - odd);
  };
  relax_pair(1, straight, u);
  relax_pair(3, straight, v);
  relax_pair(5, straight / 4, u + v);
  relax_pair(7, straight / 4, v - u);
  return next;
}

struct Constants {
  sv::Index size = 0;
  double lid_speed = 0;  ///< in cells a step
  double omega = 0;

  Constants(sv::Index cells, double reynolds, double lid)
      : size(cells), lid_speed(lid), omega(1 / (0.5 + 3 * lid * static_cast<double>(cells) / reynolds)) {}
};

/// Each population arrives from the cell behind it, or, where that is a wall, is its opposite bounced back.
struct StreamAndCollide {
  Constants c;

  KOKKOS_FORCEINLINE_FUNCTION static double arrival(bool wall, double bounced, double streamed) {
    return wall ? bounced : streamed;
  }

  KOKKOS_FORCEINLINE_FUNCTION Populations operator()(const sv::Point& at, Window rest, Window e, Window w,
                                                     Window n, Window s, Window ne, Window sw, Window nw,
                                                     Window se) const {
    const bool bottom = at[0] == 0;
    const bool top = at[0] == c.size - 1;
    const bool left = at[1] == 0;
    const bool right = at[1] == c.size - 1;
    const double drag = arrival(top, c.lid_speed / 6, 0);
    return collide(
        {{rest(0, 0), arrival(left, w(0, 0), e(0, -1)), arrival(right, e(0, 0), w(0, 1)),
          arrival(bottom, s(0, 0), n(-1, 0)), arrival(top, n(0, 0), s(1, 0)),
          arrival(bottom || left, sw(0, 0), ne(-1, -1)), arrival(top || right, ne(0, 0), sw(1, 1)) - drag,
          arrival(bottom || right, se(0, 0), nw(-1, 1)), arrival(top || left, nw(0, 0), se(1, -1)) + drag}},
        c.omega);
  }
};

/// The populations just after a collision.
using State = std::array<sv::Array<double>, 9>;

[[nodiscard]] inline State state_at_rest(const sv::Grid& grid) {
  State state;
  for (int q = 0; q < 9; ++q) {
    state[q] = sv::Array<double>::uninitialized(grid);
    Kokkos::deep_copy(sv::view<2>(state[q]), weights[q]);
  }
  return state;
}

[[nodiscard]] inline sv::Plan stepping(const State& state, const Constants& c,
                                       const sv::CompileOptions& options) {
  sv::Program program;
  // A population travels one way, so only three of the nine cross each side of a shard.
  const auto behind = [&](int q) {
    return sv::neighbors(program.input(state[q]), sv::Stencil::offsets({{0, 0}, {-step_y[q], -step_x[q]}}),
                         sv::Boundary::constant(0.0));
  };
  const auto next = sv::map(StreamAndCollide{c}, sv::position(state[0].grid()), behind(0), behind(1),
                            behind(2), behind(3), behind(4), behind(5), behind(6), behind(7), behind(8));
  for (int q = 0; q < 9; ++q) program.output(state[q], next[q]);
  return program.compile(options);
}

}  // namespace cavity
