// D2Q9 lattice Boltzmann: a periodic flow past a cylinder, with a mask of the solid cells. The
// populations are nine arrays, or one with a short last axis.
#include "slab.hpp"
#include "solvers.hpp"
#include "steps.hpp"

namespace bench::lattice {

namespace {

namespace sv = selvage;
using sv::Index;

template <class T>
using Populations = std::array<T, 9>;

/// How far each population moves in a step, along axes 0 and 1, and the one that moves the other way.
constexpr Populations<int> step_i = {0, 0, 0, 1, -1, 1, -1, 1, -1};
constexpr Populations<int> step_j = {0, 1, -1, 0, 0, 1, -1, -1, 1};
constexpr Populations<int> opposite = {0, 2, 1, 4, 3, 6, 5, 8, 7};

constexpr Populations<double> weights = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                         1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};
constexpr double omega = 1.2;

/// The BGK collision.
template <class T>
Populations<T> collide(const Populations<T>& f) {
  const T density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  const T volume = 1.0 / density;
  const T u = (f[1] - f[2] + f[5] - f[6] - f[7] + f[8]) * volume;
  const T v = (f[3] - f[4] + f[5] - f[6] + f[7] - f[8]) * volume;
  const T rest = 1.0 - 1.5 * (u * u + v * v);
  const auto relax = [&](const T& population, double weight, const T& shape) {
    return population + omega * (weight * density * shape - population);
  };
  const auto with = [&](const T& speed) { return rest + 4.5 * speed * speed + 3.0 * speed; };
  const auto against = [&](const T& speed) { return rest + 4.5 * speed * speed - 3.0 * speed; };
  return {relax(f[0], 4.0 / 9, rest),
          relax(f[1], 1.0 / 9, with(u)),
          relax(f[2], 1.0 / 9, against(u)),
          relax(f[3], 1.0 / 9, with(v)),
          relax(f[4], 1.0 / 9, against(v)),
          relax(f[5], 1.0 / 36, with(v + u)),
          relax(f[6], 1.0 / 36, against(v + u)),
          relax(f[7], 1.0 / 36, with(v - u)),
          relax(f[8], 1.0 / 36, against(v - u))};
}

sv::Program in_operators(Arrays arrays, const sv::Array<bool>& solid) {
  sv::Program program;
  Populations<sv::Value<double>> f;
  for (int q = 0; q < 9; ++q)
    f[q] = sv::rotate(sv::rotate(program.input(arrays[q]), 0, -step_i[q]), 1, -step_j[q]);
  const auto collided = collide(f);
  for (int q = 0; q < 9; ++q)
    program.output(arrays[q], sv::select(program.input(solid), f[opposite[q]], collided[q]));
  return program;
}

/// As it is written in NumPy, on one F[ny, nx, 9].
sv::Program in_one_array(const sv::Array<double>& populations, const sv::Array<bool>& solid) {
  sv::Program program;
  const sv::Grid nine(MPI_COMM_WORLD, {9});
  const auto table = [&](const auto& cells) {
    return program.constant(nine, std::vector<double>(cells.begin(), cells.end()));
  };
  const auto lane = [](int q) { return sv::Ranges{{}, {}, {q, q + 1}}; };
  auto f = program.input(populations);
  for (int q = 1; q < 9; ++q)
    f = sv::update_slice(f, sv::rotate(sv::rotate(sv::slice(f, lane(q)), 0, -step_i[q]), 1, -step_j[q]),
                         lane(q));
  auto bounced = f;
  for (int q = 1; q < 9; ++q) bounced = sv::update_slice(bounced, sv::slice(f, lane(opposite[q])), lane(q));

  const auto cx = table(step_j);
  const auto cy = table(step_i);
  const auto total = [](const sv::Value<double>& x) { return sv::expand_dims(sv::sum(x, 2), 2); };
  const auto density = total(f);
  const auto u = total(f * cx) / density;
  const auto v = total(f * cy) / density;
  const auto speed = u * cx + v * cy;
  const auto equilibrium =
      density * table(weights) * (1.0 + 3.0 * speed + 4.5 * speed * speed - 1.5 * (u * u + v * v));
  program.output(populations, sv::select(sv::expand_dims(program.input(solid), 2), bounced,
                                         f + omega * (equilibrium - f)));
  return program;
}

/// Two lattices, and one sweep that pulls and collides. Its loop reads no mask: each row's runs of solid
/// cells are overwritten afterwards, while the row is in cache.
class ByHand {
 public:
  ByHand(const sv::Box& own, const bool* solid)
      : rows_(own.extent(0)),
        columns_(own.extent(1)),
        now_(9, rows_, columns_),
        next_(9, rows_, columns_),
        trade_(rows_, columns_, true),
        solid_runs_(rows_) {
    for (auto& runs : solid_runs_) {
      const bool* const end = solid + columns_;
      for (const bool* cell = std::find(solid, end, true); cell != end; cell = std::find(cell, end, true)) {
        const Index first = cell - solid;
        cell = std::find(cell, end, false);
        runs.emplace_back(first, cell - solid);
      }
      solid = end;
    }
  }

  [[nodiscard]] double* row(int population, Index i) { return now_.row(population, i); }

  void step(bool /*first*/) {
    trade_.run(now_, {3, 5, 7}, {4, 6, 8});
    for (Index i = 0; i < rows_; ++i) {
      Populations<const double*> from;
      Populations<double*> to;
      for (int q = 0; q < 9; ++q) {
        double* const source = now_.row(q, i - step_i[q]);
        if (step_j[q] > 0) source[-1] = source[columns_ - 1];
        if (step_j[q] < 0) source[columns_] = source[0];
        from[q] = source - step_j[q];
        to[q] = next_.row(q, i);
      }
      collide_row(from, to, columns_);
      for (const auto& [first, past] : solid_runs_[i]) {
        for (int q = 0; q < 9; ++q)
          std::copy(from[opposite[q]] + first, from[opposite[q]] + past, to[q] + first);
      }
    }
    std::swap(now_, next_);
  }

 private:
  [[gnu::flatten, gnu::noinline]] static void collide_row(Populations<const double*> f,
                                                          Populations<double*> to, Index n) {
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j) {
      const auto g =
          collide<double>({f[0][j], f[1][j], f[2][j], f[3][j], f[4][j], f[5][j], f[6][j], f[7][j], f[8][j]});
      to[0][j] = g[0], to[1][j] = g[1], to[2][j] = g[2], to[3][j] = g[3], to[4][j] = g[4];
      to[5][j] = g[5], to[6][j] = g[6], to[7][j] = g[7], to[8][j] = g[8];
    }
  }

  Index rows_;
  Index columns_;
  Slab now_;
  Slab next_;
  RowTrade trade_;
  std::vector<std::vector<std::pair<Index, Index>>> solid_runs_;
};

/// A slow flow along axis 1, with some noise.
struct Start {
  Speckled speckled;
  double mean;

  KOKKOS_FUNCTION double operator()(const sv::Point& p) const { return mean * (0.985 + 0.01 * speckled(p)); }
};

struct Cylinder {
  Index rows;

  KOKKOS_FUNCTION bool operator()(const sv::Point& p) const {
    const Index i = p[0] - rows / 2;
    const Index j = p[1] - rows / 2;
    return 64 * (i * i + j * j) < rows * rows;
  }
};

Populations<sv::Array<double>> arrays_on(const sv::Grid& grid) {
  Populations<sv::Array<double>> arrays;
  for (int q = 0; q < 9; ++q) arrays[q] = sv::generate(grid, Start{{q}, weights[q] * (1 + 0.15 * step_j[q])});
  return arrays;
}

}  // namespace

}  // namespace bench::lattice

void bench::measure_lattice(const SolverCase& test) {
  const std::array arrays = lattice::arrays_on(test.grid);
  const auto solid = selvage::generate(test.grid, lattice::Cylinder{test.grid.shape()[0]});
  lattice::ByHand hand(test.grid.owned(), solid.data());
  test.measure(lattice::in_operators(arrays, solid), arrays, hand);
}

void bench::measure_lattice_array(const StepCase& test) {
  namespace sv = selvage;
  const std::array arrays = lattice::arrays_on(test.grid);
  const sv::Shape& shape = test.grid.shape();
  const sv::Array<double> populations(
      sv::Grid(MPI_COMM_WORLD, {shape[0], shape[1], 9}, {.ranks = {0, 1, 1}}));
  const auto solid = sv::generate(test.grid, lattice::Cylinder{shape[0]});
  lattice::ByHand hand(test.grid.owned(), solid.data());
  const auto cell = [&](sv::Index c, sv::Index q) -> double& {
    return hand.row(static_cast<int>(q), c / shape[1])[c % shape[1]];
  };
  sv::copy(sv::stack(std::vector(arrays.begin(), arrays.end()), 2), populations);
  load(populations, cell);
  test.compare(lattice::in_one_array(populations, solid), test.repeated([&] { hand.step(false); }),
               [&] { return agrees(populations, cell, 1e-12); });
}
