// Sound from a point source in 3-D: u_tt = c^2 lap u + s(t) delta(x), to eighth order in space and second in
// time. Until the pulse reaches a wall, the answer is s(t - r/c) / (4 pi c^2 r).
//
//   mpirun -np 4 example-wave
#include <cmath>
#include <cstdio>
#include <numbers>
#include <selvage/selvage.hpp>

namespace sv = selvage;

namespace {

constexpr double pi = std::numbers::pi;
constexpr int n = 65;
constexpr int middle = n / 2;
constexpr double h = 10;                   // m
constexpr double c = 1500;                 // m/s
constexpr double frequency = 12.5;         // Hz, which makes a wavelength 12 cells
constexpr double delay = 1.2 / frequency;  // so that the wavelet starts from nothing
constexpr double courant = 0.1;            // stable up to 0.45, but less accurate
constexpr double dt = courant * h / c;
constexpr int steps = 320;
constexpr double tolerance = 0.005;

KOKKOS_INLINE_FUNCTION double ricker(double t) {
  const double phase = pi * frequency * (t - delay);
  return (1 - 2 * phase * phase) * std::exp(-phase * phase);
}

KOKKOS_INLINE_FUNCTION double exact(double r, double t) { return ricker(t - r / c) / (4 * pi * c * c * r); }

/// The sum of the six cells that are `k` away.
KOKKOS_INLINE_FUNCTION double around(const sv::Window<double>& w, int k) {
  return w(-k, 0, 0) + w(k, 0, 0) + w(0, -k, 0) + w(0, k, 0) + w(0, 0, -k) + w(0, 0, k);
}

sv::Ranges cell(int i, int j, int k) { return {{i, i + 1}, {j, j + 1}, {k, k + 1}}; }

sv::Plan plan_steps(const sv::Array<double>& pressure) {
  const auto leapfrog = KOKKOS_LAMBDA(sv::Window<double> w, double before) {
    const double lap = -205.0 / 24 * w(0, 0, 0) + 8.0 / 5 * around(w, 1) - 1.0 / 5 * around(w, 2) +
                       8.0 / 315 * around(w, 3) - 1.0 / 560 * around(w, 4);
    return 2 * w(0, 0, 0) - before + courant * courant * lap;
  };
  const auto wavelet = KOKKOS_LAMBDA(double t) { return dt * dt / (h * h * h) * ricker(t); };
  const sv::Array<double> previous(pressure.grid());

  sv::Program program;
  const auto u = program.input(pressure);
  const auto window = sv::neighbors(u, sv::Stencil::star(4), sv::Boundary::constant(0));
  const auto next = sv::map(leapfrog, window, program.input(previous));
  const auto kick = sv::map(wavelet, dt * sv::cast<double>(program.step()));
  const sv::Ranges source = cell(middle, middle, middle);
  program.output(pressure, sv::update_slice(next, sv::slice(next, source) + kick, source));
  program.output(previous, u);
  return program.compile();
}

/// The largest error over the largest exact value. Both leave out the cells around the singular source.
double relative_error(const sv::Array<double>& pressure, double t) {
  const auto compare = KOKKOS_LAMBDA(double u, sv::Point p) {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) square += (p[axis] - middle) * (p[axis] - middle);
    const double r = h * std::sqrt(square);
    if (r < 4 * h) return Kokkos::Array<double, 2>{0, 0};
    return Kokkos::Array<double, 2>{u - exact(r, t), exact(r, t)};
  };
  sv::Program program;
  const auto [error, answer] = sv::map(compare, program.input(pressure), sv::position(pressure.grid()));
  const sv::Array<double> ratio = program.output(sv::max(sv::abs(error)) / sv::max(sv::abs(answer)));
  program.compile().run();
  return ratio.item();
}

}  // namespace

int main(int argc, char** argv) try {
  const sv::Runtime runtime(argc, argv);

  const sv::Grid grid(MPI_COMM_WORLD, {n, n, n});
  const sv::Array<double> pressure(grid);
  const sv::Plan plan = plan_steps(pressure);

  const sv::Ranges receiver = cell(middle + 3, middle - 4, middle + 12);  // 13 cells from the source
  while (plan.steps() < steps) {
    plan.run(20);
    const double heard = sv::sum(sv::slice(pressure, receiver)).item();
    const double t = dt * plan.steps();
    if (grid.rank() == 0) std::printf("t %.4f: %16.9e, exactly %16.9e\n", t, heard, exact(13 * h, t));
  }

  const double error = relative_error(pressure, dt * steps);
  if (grid.rank() == 0) std::printf("relative error %.15f, at most %g\n", error, tolerance);
  return error <= tolerance ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
