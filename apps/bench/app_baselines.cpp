#include "app_baselines.hpp"

namespace bench {

HandWater::HandWater(std::ptrdiff_t rows, std::ptrdiff_t columns, const shallow_water::Constants& constants,
                     bool fused)
    : rows_(rows),
      columns_(columns),
      constants_(constants),
      fused_(fused),
      now_(3, rows, columns),
      old_(3, rows, columns),
      fluxes_(4, fused ? 2 : rows, columns),
      trade_(rows, columns, true) {}

void HandWater::flux_row(std::ptrdiff_t i) {
  for (int f = 0; f < 3; ++f) {
    // The row above is first read here, as is the ghost row at the start.
    for (std::ptrdiff_t r = i < 0 ? i : i + 1; r <= i + 1; ++r) {
      double* const cells = now_.row(f, r);
      cells[-1] = cells[columns_ - 1];
      cells[columns_] = cells[0];
    }
  }
  const double *u = now_.row(0, i), *v = now_.row(1, i), *p = now_.row(2, i);
  const double *u_up = now_.row(0, i + 1), *v_up = now_.row(1, i + 1), *p_up = now_.row(2, i + 1);
  double *fu = flux(0, i), *fv = flux(1, i), *z = flux(2, i), *h = flux(3, i);
  const double curl = 4 * (1 / constants_.spacing);
  const std::ptrdiff_t n = columns_;
  SELVAGE_BENCH_INDEPENDENT
  for (std::ptrdiff_t j = 0; j < n; ++j) {
    fu[j] = 0.5 * (p_up[j] + p[j]) * u_up[j];
    fv[j] = 0.5 * (p[j + 1] + p[j]) * v[j + 1];
    z[j] = curl * ((v_up[j + 1] - v[j + 1]) - (u_up[j + 1] - u_up[j])) /
           (p[j] + p_up[j] + p[j + 1] + p_up[j + 1]);
    h[j] = p[j] + 0.25 * (u[j] * u[j] + u_up[j] * u_up[j] + v[j] * v[j] + v[j + 1] * v[j + 1]);
  }
  for (double* const cells : {fu, fv, z, h}) cells[-1] = cells[n - 1];
}

/// Both levels change in place, since the fluxes that read this row are done.
void HandWater::leap_row(std::ptrdiff_t i, double tau, double alpha) {
  const double *fu = flux(0, i), *fv = flux(1, i), *z = flux(2, i), *h = flux(3, i);
  const double *fu_down = flux(0, i - 1), *fv_down = flux(1, i - 1), *z_down = flux(2, i - 1),
               *h_down = flux(3, i - 1);
  double *u = now_.row(0, i), *v = now_.row(1, i), *p = now_.row(2, i);
  double *u0 = old_.row(0, i), *v0 = old_.row(1, i), *p0 = old_.row(2, i);
  const double turn = tau / 8;
  const double push = tau * (1 / constants_.spacing);
  const std::ptrdiff_t n = columns_;
  SELVAGE_BENCH_INDEPENDENT
  for (std::ptrdiff_t j = 0; j < n; ++j) {
    const double u1 = u0[j] +
                      turn * (z_down[j - 1] + z_down[j]) * (fv_down[j - 1] + fv_down[j] + fv[j - 1] + fv[j]) -
                      push * (h[j] - h_down[j]);
    const double v1 = v0[j] -
                      turn * (z_down[j - 1] + z[j - 1]) * (fu_down[j - 1] + fu_down[j] + fu[j - 1] + fu[j]) -
                      push * (h[j] - h[j - 1]);
    const double p1 = p0[j] - push * ((fu[j] - fu_down[j]) + (fv[j] - fv[j - 1]));
    u0[j] = u[j] + alpha * (u1 - 2 * u[j] + u0[j]);
    v0[j] = v[j] + alpha * (v1 - 2 * v[j] + v0[j]);
    p0[j] = p[j] + alpha * (p1 - 2 * p[j] + p0[j]);
    u[j] = u1;
    v[j] = v1;
    p[j] = p1;
  }
}

void HandWater::step(bool first) {
  const double tau = first ? constants_.dt : 2 * constants_.dt;
  const double alpha = first ? 0 : constants_.alpha;
  trade_.run(now_, {0, 1, 2}, {0, 1, 2});
  for (std::ptrdiff_t i = -1; i < rows_; ++i) {
    flux_row(i);
    if (fused_ && i >= 0) leap_row(i, tau, alpha);
  }
  for (std::ptrdiff_t i = 0; !fused_ && i < rows_; ++i) leap_row(i, tau, alpha);
}

HandCavity::HandCavity(std::ptrdiff_t rows, const cavity::Constants& constants)
    : rows_(rows),
      constants_(constants),
      now_(9, rows, constants.size),
      next_(9, rows, constants.size),
      trade_(rows, constants.size, false) {}

/// Puts what bounces back into row i where the sweep will pull it from.
void HandCavity::bounce_ends(std::ptrdiff_t i) {
  const std::ptrdiff_t n = constants_.size;
  const bool bottom = i == 0 && trade_.below == MPI_PROC_NULL;
  const bool top = i == rows_ - 1 && trade_.above == MPI_PROC_NULL;
  for (int q = 1; q < 9; ++q) {
    const int dx = cavity::step_x[q];
    const int dy = cavity::step_y[q];
    const double* const opposite = now_.row(q % 2 == 1 ? q + 1 : q - 1, i);
    double* const source = now_.row(q, i - dy) - dx;
    if ((bottom && dy > 0) || (top && dy < 0)) {
      const double drag = dy < 0 ? dx * (constants_.lid_speed / 6) : 0;
      for (std::ptrdiff_t j = 0; j < n; ++j) source[j] = opposite[j] + drag;
    } else if (dx != 0) {
      source[dx > 0 ? 0 : n - 1] = opposite[dx > 0 ? 0 : n - 1];
    }
  }
}

namespace {

void pull_and_collide(const double* const* from, double* const* to, std::ptrdiff_t n, double omega) {
  const double *f0 = from[0], *f1 = from[1], *f2 = from[2], *f3 = from[3], *f4 = from[4];
  const double *f5 = from[5], *f6 = from[6], *f7 = from[7], *f8 = from[8];
  double *g0 = to[0], *g1 = to[1], *g2 = to[2], *g3 = to[3], *g4 = to[4];
  double *g5 = to[5], *g6 = to[6], *g7 = to[7], *g8 = to[8];
  SELVAGE_BENCH_INDEPENDENT
  for (std::ptrdiff_t j = 0; j < n; ++j) {
    const auto g =
        cavity::collide<double>({{f0[j], f1[j], f2[j], f3[j], f4[j], f5[j], f6[j], f7[j], f8[j]}}, omega);
    g0[j] = g[0], g1[j] = g[1], g2[j] = g[2], g3[j] = g[3], g4[j] = g[4];
    g5[j] = g[5], g6[j] = g[6], g7[j] = g[7], g8[j] = g[8];
  }
}

}  // namespace

void HandCavity::step(bool /*first*/) {
  trade_.run(now_, {3, 5, 7}, {4, 6, 8});
  for (std::ptrdiff_t i = 0; i < rows_; ++i) {
    bounce_ends(i);
    const double* from[9];
    double* to[9];
    for (int q = 0; q < 9; ++q) {
      from[q] = now_.row(q, i - cavity::step_y[q]) - cavity::step_x[q];
      to[q] = next_.row(q, i);
    }
    pull_and_collide(from, to, constants_.size, constants_.omega);
  }
  std::swap(now_, next_);
}

}  // namespace bench
