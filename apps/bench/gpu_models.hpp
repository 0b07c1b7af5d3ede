// The periodic steps of the `gpu` suite. Each is written in operators, and again as plain Kokkos kernels with
// a thread for each cell. Both forms do the same arithmetic in the same order.
#pragma once

#include "shallow_water/model.hpp"
#include "stepping.hpp"

namespace bench::gpu {

namespace sv = selvage;
using sv::Index;
using Value = sv::Value<double>;

/// The fields of a kernel. They are periodic, with a side that is a power of two.
struct Fields {
  double* cells[10] = {};
  int side = 0;

  KOKKOS_FUNCTION double& operator()(int field, int i, int j) const {
    return cells[field][static_cast<Index>(i & (side - 1)) * side + (j & (side - 1))];
  }
  KOKKOS_FUNCTION double& operator()(int field, int i, int j, int k) const {
    return cells[field]
                [(static_cast<Index>(i & (side - 1)) * side + (j & (side - 1))) * side + (k & (side - 1))];
  }
};

template <int Axes, class Kernel>
void launch(int side, const Kernel& kernel) {
  using Range = Kokkos::MDRangePolicy<Kokkos::Rank<Axes, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                      Kokkos::IndexType<int>>;
  if constexpr (Axes == 2) {
    Kokkos::parallel_for("by hand", Range({0, 0}, {side, side}, {4, 64}), kernel);
  } else {
    Kokkos::parallel_for("by hand", Range({0, 0, 0}, {side, side, side}, {1, 4, 64}), kernel);
  }
}

/// Each model is a kernel from `in` to `out`. `out` also has room for `temporaries` after its fields.
struct Kernel {
  static constexpr int temporaries = 0;

  Fields in;
  Fields out;
  bool is_first = false;  ///< step
};

template <int Axes>
struct Heat : Kernel {
  static constexpr int axes = Axes;
  static constexpr int fields = 1;

  static sv::Plan planned(Arrays state, const sv::CompileOptions& options) {
    sv::Program program;
    program.output(state[0], periodic_heat(program.input(state[0])));
    return program.compile(options);
  }

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    const double sum = in(0, i - 1, j) + in(0, i + 1, j) + in(0, i, j - 1) + in(0, i, j + 1);
    out(0, i, j) = in(0, i, j) + heat_rate * (sum - 4.0 * in(0, i, j));
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const double sum = in(0, i - 1, j, k) + in(0, i + 1, j, k) + in(0, i, j - 1, k) + in(0, i, j + 1, k) +
                       in(0, i, j, k - 1) + in(0, i, j, k + 1);
    out(0, i, j, k) = in(0, i, j, k) + heat_rate * (sum - 6.0 * in(0, i, j, k));
  }

  void step() const { launch<Axes>(in.side, *this); }
};

/// A leapfrog step of 8th order. Its fields are the present level and the old one.
struct Wave : Kernel {
  static constexpr int axes = 3;
  static constexpr int fields = 2;

  KOKKOS_FUNCTION static double weight(int r) {
    return r == 0 ? -205.0 / 24 : r == 1 ? 1.6 : r == 2 ? -0.2 : r == 3 ? 8.0 / 315 : -1.0 / 560;
  }

  static sv::Plan planned(Arrays state, const sv::CompileOptions& options) {
    sv::Program program;
    const Value u = program.input(state[0]);
    const auto w = sv::neighbors(u, sv::Stencil::star(4), sv::Boundary::periodic());
    Value sum = weight(0) * u;
    for (int r = 1; r <= 4; ++r)
      sum =
          sum + weight(r) * (w(-r, 0, 0) + w(r, 0, 0) + w(0, -r, 0) + w(0, r, 0) + w(0, 0, -r) + w(0, 0, r));
    program.output(state[0], 2.0 * u - program.input(state[1]) + 0.05 * sum);
    program.output(state[1], u);
    return program.compile(options);
  }

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const double u = in(0, i, j, k);
    double sum = weight(0) * u;
    for (int r = 1; r <= 4; ++r) {
      sum = sum + weight(r) * (in(0, i - r, j, k) + in(0, i + r, j, k) + in(0, i, j - r, k) +
                               in(0, i, j + r, k) + in(0, i, j, k - r) + in(0, i, j, k + r));
    }
    out(0, i, j, k) = 2.0 * u - in(1, i, j, k) + 0.05 * sum;
    out(1, i, j, k) = u;
  }

  void step() const { launch<3>(in.side, *this); }
};

/// D2Q9, with the BGK collision. The population q moves by `q / 3 - 1` and `q % 3 - 1`.
struct Lattice : Kernel {
  static constexpr int axes = 2;
  static constexpr int fields = 9;

  /// The population q after the collision. A compiler, like the planner, computes what the nine share once.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
  template <class T>
  KOKKOS_FUNCTION static T collided(const T* f, int q) {
    const T density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
    const T volume = 1.0 / density;
    const T u = ((f[6] + f[7] + f[8]) - (f[0] + f[1] + f[2])) * volume;
    const T v = ((f[2] + f[5] + f[8]) - (f[0] + f[3] + f[6])) * volume;
    const T rest = 1.0 - 1.5 * (u * u + v * v);
    if (q == 4) return f[4] + 0.8 * (4.0 / 9 * density * rest - f[4]);
    const T speeds[] = {u + v, u, u - v, v};
    const T& speed = speeds[q < 4 ? q : 8 - q];
    const T share = (q % 2 == 0 ? 1.0 / 36 : 1.0 / 9) * density;
    return f[q] + 0.8 * (share * (rest + 4.5 * speed * speed + (q < 4 ? -3.0 : 3.0) * speed) - f[q]);
  }

  static sv::Plan planned(Arrays state, const sv::CompileOptions& options) {
    sv::Program program;
    Value f[9];
    for (int q = 0; q < 9; ++q)
      f[q] = sv::rotate(sv::rotate(program.input(state[q]), 0, 1 - q / 3), 1, 1 - q % 3);
    for (int q = 0; q < 9; ++q) program.output(state[q], collided(f, q));
    return program.compile(options);
  }

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    double f[9];
    for (int q = 0; q < 9; ++q) f[q] = in(q, i + 1 - q / 3, j + 1 - q % 3);
#if defined(__CUDA_ARCH__)
#pragma unroll
#endif
    for (int q = 0; q < 9; ++q) out(q, i, j) = collided(f, q);
  }

  void step() const { launch<2>(in.side, *this); }
};

/// The mini-app's step. By hand, it is one kernel for the fluxes and one for the rest.
struct ShallowWater : Kernel {
  static constexpr int axes = 2;
  static constexpr int fields = 6;
  static constexpr int temporaries = 4;
  static constexpr double per_spacing = 1 / shallow_water::Constants().spacing;
  static constexpr double dt = shallow_water::Constants().dt;
  static constexpr double alpha = shallow_water::Constants().alpha;

  enum Field : std::uint8_t { u, v, p, old, fu = 6, fv, z, h };

  static sv::Plan planned(Arrays state, const sv::CompileOptions& options) {
    return shallow_water::stepping({state[0], state[1], state[2], state[3], state[4], state[5]}, {}, options);
  }

  struct Fluxes : Kernel {
    KOKKOS_FUNCTION void operator()(int i, int j) const {
      const double curl = (in(v, i + 1, j + 1) - in(v, i, j + 1)) - (in(u, i + 1, j + 1) - in(u, i + 1, j));
      const double squares = in(u, i, j) * in(u, i, j) + in(u, i + 1, j) * in(u, i + 1, j) +
                             in(v, i, j) * in(v, i, j) + in(v, i, j + 1) * in(v, i, j + 1);
      out(fu, i, j) = 0.5 * (in(p, i + 1, j) + in(p, i, j)) * in(u, i + 1, j);
      out(fv, i, j) = 0.5 * (in(p, i, j + 1) + in(p, i, j)) * in(v, i, j + 1);
      out(z, i, j) =
          4 * per_spacing * curl / (in(p, i, j) + in(p, i + 1, j) + in(p, i, j + 1) + in(p, i + 1, j + 1));
      out(h, i, j) = in(p, i, j) + 0.25 * squares;
    }
  };

  [[nodiscard]] KOKKOS_FUNCTION double around(int field, int i, int j) const {
    return out(field, i - 1, j - 1) + out(field, i - 1, j) + out(field, i, j - 1) + out(field, i, j);
  }

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    const double tau = is_first ? dt : 2 * dt;
    const double push = tau * per_spacing;
    const double next[] = {
        in(old + u, i, j) + tau / 8 * (out(z, i - 1, j - 1) + out(z, i - 1, j)) * around(fv, i, j) -
            push * (out(h, i, j) - out(h, i - 1, j)),
        in(old + v, i, j) - tau / 8 * (out(z, i - 1, j - 1) + out(z, i, j - 1)) * around(fu, i, j) -
            push * (out(h, i, j) - out(h, i, j - 1)),
        in(old + p, i, j) -
            push * ((out(fu, i, j) - out(fu, i - 1, j)) + (out(fv, i, j) - out(fv, i, j - 1)))};
    for (int f = 0; f < 3; ++f) {
      out(f, i, j) = next[f];
      out(old + f, i, j) =
          in(f, i, j) + (is_first ? 0 : alpha) * (next[f] - 2 * in(f, i, j) + in(old + f, i, j));
    }
  }

  void step() const {
    launch<2>(in.side, Fluxes{*this});
    launch<2>(in.side, *this);
  }
};

}  // namespace bench::gpu
