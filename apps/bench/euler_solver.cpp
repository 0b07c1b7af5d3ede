// The 2-D Euler equations on a periodic grid, in finite volumes: WENO5 on each conserved field, Rusanov's
// flux, and the three-stage Runge-Kutta method of Shu and Osher.
#include "slab.hpp"
#include "solvers.hpp"

namespace bench::euler {

namespace {

namespace sv = selvage;
using sv::Index;

/// Density, momentum along axes 0 and 1, and energy.
template <class T>
using Fields = std::array<T, 4>;

constexpr double heat_ratio = 1.4;
constexpr double dt_over_dx = 0.1;

/// A stage gives this much of the step's start, and the rest from a forward step of the stage before.
constexpr double kept_by_stage[] = {0, 3.0 / 4, 1.0 / 3};

/// The values at a cell's two faces on one axis.
template <class T>
struct Faces {
  T low;
  T high;
};

/// Of cell c, from five cells in a line, with the weights of Jiang and Shu.
template <class T>
Faces<T> reconstruct(const T& a, const T& b, const T& c, const T& d, const T& e) {
  const auto smoothness = [](const T& curvature, const T& slope) {
    const T roughness = 1e-6 + 13.0 / 12 * curvature * curvature + 0.25 * slope * slope;
    return 1.0 / (roughness * roughness);
  };
  const T below = smoothness(a - 2.0 * b + c, a - 4.0 * b + 3.0 * c);
  const T middle = smoothness(b - 2.0 * c + d, b - d);
  const T above = smoothness(c - 2.0 * d + e, 3.0 * c - 4.0 * d + e);
  const auto blend = [](const T& w0, const T& p0, const T& w1, const T& p1, const T& w2, const T& p2) {
    return (w0 * p0 + w1 * p1 + w2 * p2) / (6.0 * (w0 + w1 + w2));
  };
  return {blend(0.1 * above, 2.0 * e - 7.0 * d + 11.0 * c, 0.6 * middle, 5.0 * c - d + 2.0 * b, 0.3 * below,
                2.0 * c + 5.0 * b - a),
          blend(0.1 * below, 2.0 * a - 7.0 * b + 11.0 * c, 0.6 * middle, 5.0 * c - b + 2.0 * d, 0.3 * above,
                2.0 * c + 5.0 * d - e)};
}

/// Values find `sv::maximum`, `sv::abs` and `sv::sqrt` instead.
double maximum(double a, double b) { return a > b ? a : b; }
using std::abs;
using std::sqrt;

/// Through a face on `Axis`, from the states on its two sides.
template <int Axis, class T>
Fields<T> face_flux(const Fields<T>& below, const Fields<T>& above) {
  struct Side {
    Fields<T> flux;
    T fastest;
  };
  const auto side = [](const Fields<T>& q) {
    const T volume = 1.0 / q[0];
    const T speed = q[1 + Axis] * volume;
    const T pressure = (heat_ratio - 1) * (q[3] - 0.5 * (q[1] * q[1] + q[2] * q[2]) * volume);
    Fields<T> flux = {q[1 + Axis], q[1] * speed, q[2] * speed, (q[3] + pressure) * speed};
    flux[1 + Axis] += pressure;
    return Side{flux, abs(speed) + sqrt(heat_ratio * pressure * volume)};
  };
  const Side a = side(below);
  const Side b = side(above);
  const T fastest = maximum(a.fastest, b.fastest);
  const auto mixed = [&](int f) { return 0.5 * (a.flux[f] + b.flux[f] - fastest * (above[f] - below[f])); };
  return {mixed(0), mixed(1), mixed(2), mixed(3)};
}

template <int Stage, class T>
T finish_stage(const T& start, const T& q, const T& outflow) {
  T forward = q - dt_over_dx * outflow;
  if constexpr (Stage == 0) {
    return forward;
  } else {
    return kept_by_stage[Stage] * start + (1 - kept_by_stage[Stage]) * forward;
  }
}

using State = Fields<sv::Value<double>>;

template <int Axis>
State outflow(const State& q) {
  const auto at = [](const sv::Value<double>& x, Index k) { return sv::rotate(x, Axis, k); };
  State below;
  State above;
  for (int f = 0; f < 4; ++f) {
    const auto faces = reconstruct(at(q[f], -2), at(q[f], -1), q[f], at(q[f], 1), at(q[f], 2));
    below[f] = faces.high;
    above[f] = at(faces.low, 1);
  }
  State net = face_flux<Axis>(below, above);
  for (auto& flux : net) flux -= at(flux, -1);
  return net;
}

template <int Stage>
State stage(const State& start, const State& q) {
  const State down = outflow<0>(q);
  const State across = outflow<1>(q);
  State next;
  for (int f = 0; f < 4; ++f) next[f] = finish_stage<Stage>(start[f], q[f], down[f] + across[f]);
  return next;
}

sv::Program in_operators(Arrays arrays) {
  sv::Program program;
  State q;
  for (int f = 0; f < 4; ++f) q[f] = program.input(arrays[f]);
  const State next = stage<2>(q, stage<1>(q, stage<0>(q, q)));
  for (int f = 0; f < 4; ++f) program.output(arrays[f], next[f]);
  return program;
}

/// Each stage is one exchange and one sweep. Face values and fluxes are computed once, into rows that stay in
/// cache.
class ByHand {
 public:
  explicit ByHand(const sv::Box& own)
      : rows_(own.extent(0)),
        columns_(own.extent(1)),
        levels_{level(), level(), level()},
        scratch_(4, scratch_rows, columns_),
        trade_(rows_, columns_, true, 4, reach) {}

  [[nodiscard]] double* row(int field, Index i) { return levels_[0].row(field, i); }

  void step(bool /*first*/) {
    sweep<0>();
    sweep<1>();
    sweep<2>();
  }

 private:
  static constexpr int reach = 3;

  /// The rows of `scratch_`. Those for axis 0 that the next row needs too come in pairs, used in turns.
  static constexpr Index low = 0, high = 1, across = 2, high_pair = 3, down_pair = 5, scratch_rows = 7;

  [[nodiscard]] Slab level() const { return {4, rows_, columns_, reach}; }

  [[nodiscard]] Fields<double*> scratch(Index r, Index j = 0) {
    return {scratch_.row(0, r) + j, scratch_.row(1, r) + j, scratch_.row(2, r) + j, scratch_.row(3, r) + j};
  }

  [[gnu::flatten, gnu::noinline]] static void reconstruct_row(const double* q, Index stride, double* lows,
                                                              double* highs, Index n) {
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j) {
      const auto faces =
          reconstruct(q[j - 2 * stride], q[j - stride], q[j], q[j + stride], q[j + 2 * stride]);
      lows[j] = faces.low;
      highs[j] = faces.high;
    }
  }

  template <int Axis>
  [[gnu::flatten, gnu::noinline]] static void flux_row(Fields<double*> below, Fields<double*> above,
                                                       Fields<double*> to, Index n) {
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j) {
      const auto flux = face_flux<Axis, double>({below[0][j], below[1][j], below[2][j], below[3][j]},
                                                {above[0][j], above[1][j], above[2][j], above[3][j]});
      to[0][j] = flux[0], to[1][j] = flux[1], to[2][j] = flux[2], to[3][j] = flux[3];
    }
  }

  template <int Stage>
  void sweep() {
    Slab& q = levels_[Stage];
    const Index n = columns_;
    const Index stride = q.row(0, 1) - q.row(0, 0);
    trade_.run(q, {0, 1, 2, 3}, {0, 1, 2, 3});
    for (Index i = -2; i < rows_; ++i) {
      const Index turn = i & 1;
      for (int f = 0; f < 4; ++f)
        reconstruct_row(q.row(f, i + 1), stride, scratch(low)[f], scratch(high_pair + 1 - turn)[f], n);
      if (i >= -1) flux_row<0>(scratch(high_pair + turn), scratch(low), scratch(down_pair + turn), n);
      if (i >= 0) finish_row<Stage>(i);
    }
  }

  /// The fluxes on axis 0 are done.
  template <int Stage>
  void finish_row(Index i) {
    const Index n = columns_;
    for (int f = 0; f < 4; ++f) {
      double* const q = levels_[Stage].row(f, i);
      q[-2] = q[n - 2], q[-1] = q[n - 1], q[n] = q[0], q[n + 1] = q[1];
      reconstruct_row(q, 1, scratch(low)[f], scratch(high)[f], n);
      scratch(low)[f][n] = scratch(low)[f][0];
    }
    flux_row<1>(scratch(high), scratch(low, 1), scratch(across), n);
    for (int f = 0; f < 4; ++f) {
      const double *start = levels_[0].row(f, i), *q = levels_[Stage].row(f, i);
      const double *upper = scratch(down_pair + (i & 1))[f], *lower = scratch(down_pair + 1 - (i & 1))[f];
      double *right = scratch(across)[f], *next = levels_[(Stage + 1) % 3].row(f, i);
      right[-1] = right[n - 1];
      SELVAGE_BENCH_INDEPENDENT
      for (Index j = 0; j < n; ++j)
        next[j] = finish_stage<Stage>(start[j], q[j], (upper[j] - lower[j]) + (right[j] - right[j - 1]));
    }
  }

  Index rows_;
  Index columns_;
  std::array<Slab, 3> levels_;
  Slab scratch_;
  RowTrade trade_;
};

/// Some noise, and a jump half way along axis 1.
struct Start {
  Speckled speckled;
  double mean;
  Index columns;

  KOKKOS_FUNCTION double operator()(const sv::Point& p) const {
    return mean * ((2 * p[1] < columns ? 1.0 : 0.5) + 0.01 * speckled(p));
  }
};

}  // namespace

}  // namespace bench::euler

void bench::measure_euler(const SolverCase& test) {
  const auto field = [&](selvage::Index seed, double mean) {
    return selvage::generate(test.grid, euler::Start{{seed}, mean, test.grid.shape()[1]});
  };
  const std::array arrays = {field(1, 1), field(2, 0.2), field(3, -0.1), field(4, 2.5)};
  euler::ByHand hand(test.grid.owned());
  test.measure(euler::in_operators(arrays), arrays, hand);
}
