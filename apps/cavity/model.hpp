// A square of fluid under a moving lid, by the D2Q9 lattice Boltzmann method with BGK collisions.
//
// Axis 0 is y and axis 1 is x. The walls lie half a cell outside the outer cells, and the lid, at the top,
// moves towards greater x.
#pragma once

#include <array>
#include <selvage/selvage.hpp>

namespace cavity {

namespace sv = selvage;
using Value = sv::Value<double>;

/// Of one cell, as doubles, or of all, as values.
template <class T>
using Populations = std::array<T, 9>;

/// At rest, east, west, north, south, north-east, south-west, north-west, south-east: opposites are in pairs.
inline constexpr int step_x[9] = {0, 1, -1, 0, 0, 1, -1, -1, 1};
inline constexpr int step_y[9] = {0, 0, 0, 1, -1, 1, -1, 1, -1};
inline constexpr double weights[9] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                      1. / 36, 1. / 36, 1. / 36, 1. / 36};

/// The density, and the velocity along x and y.
template <class T>
[[nodiscard, gnu::always_inline]] inline std::array<T, 3> moments(const Populations<T>& f) {
  const T density = f[0] + (f[1] + f[2]) + (f[3] + f[4]) + (f[5] + f[6]) + (f[7] + f[8]);
  const T volume = 1 / density;
  return {{density, ((f[1] - f[2]) + (f[5] - f[6]) - (f[7] - f[8])) * volume,
           ((f[3] - f[4]) + (f[5] - f[6]) + (f[7] - f[8])) * volume}};
}

/// Moves each population the share `omega` of the way to its equilibrium.
template <class T>
[[nodiscard, gnu::always_inline]] inline Populations<T> collide(const Populations<T>& f, double omega) {
  const auto [density, u, v] = moments(f);
  const T base = 1 - 1.5 * (u * u + v * v);
  const T straight = omega / 9 * density;
  Populations<T> next = {{(1 - omega) * f[0] + 4 * straight * base}};
  const auto relax_pair = [&](int q, const T& share, const T& speed) {
    const T even = share * (base + 4.5 * speed * speed);
    const T odd = 3 * share * speed;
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

[[nodiscard]] inline Populations<Value> inputs(sv::Program& program, const State& state) {
  Populations<Value> f;
  for (int q = 0; q < 9; ++q) f[q] = program.input(state[q]);
  return f;
}

[[nodiscard]] inline sv::Plan stepping(const State& state, const Constants& c,
                                       const sv::CompileOptions& options) {
  sv::Program program;
  const Populations<Value> f = inputs(program, state);
  const auto y = program.index(state[0].grid(), 0);
  const auto x = program.index(state[0].grid(), 1);
  // Each population arrives from the cell behind it, or, where that is a wall, is its opposite bounced back.
  // It travels one way, so only three of the nine cross each side of a shard.
  Populations<Value> arrived = f;
  for (int q = 1; q < 9; ++q) {
    const int dy = step_y[q];
    const int dx = step_x[q];
    const Value& bounced = f[q % 2 == 1 ? q + 1 : q - 1];
    Value next = sv::neighbors(f[q], sv::Stencil::box(1), sv::Boundary::constant(0.0))(-dy, -dx);
    if (dx != 0) next = sv::select(x == (dx > 0 ? 0 : c.size - 1), bounced, next);
    if (dy > 0) next = sv::select(y == 0, bounced, next);
    // The lid drags what bounces off it at a slant.
    if (dy < 0)
      next = sv::select(y == c.size - 1, dx == 0 ? bounced : bounced + dx * (c.lid_speed / 6), next);
    arrived[q] = next;
  }
  const Populations<Value> collided = collide(arrived, c.omega);
  for (int q = 0; q < 9; ++q) program.output(state[q], collided[q]);
  return program.compile(options);
}

}  // namespace cavity
