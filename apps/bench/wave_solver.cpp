// The acoustic wave equation in a box of zero pressure: 8th order in space and leapfrog in time, with a speed
// of sound and a damping for each cell.
#include "points.hpp"
#include "slab.hpp"
#include "solvers.hpp"
#include "steps.hpp"

namespace bench::wave {

namespace {

namespace sv = selvage;
using sv::Index;

constexpr int reach = 4;

/// The next pressure. `at(axis, k)` is the present one, k cells along that axis.
template <class T, class At>
T advance(const T& u, const At& at, const T& old, const T& courant_squared, const T& damping) {
  const auto ring = [&](Index k) {
    return at(0, -k) + at(0, k) + at(1, -k) + at(1, k) + at(2, -k) + at(2, k);
  };
  const T laplacian =
      -205.0 / 24 * u + 8.0 / 5 * ring(1) - 1.0 / 5 * ring(2) + 8.0 / 315 * ring(3) - 1.0 / 560 * ring(4);
  return (2.0 * u - (1.0 - damping) * old + courant_squared * laplacian) / (1.0 + damping);
}

/// Records all of a step but the output of its result.
/// `arrays` are the pressure, the old pressure, the square of the Courant number, and the damping.
sv::Value<double> next_pressure(sv::Program& program, Arrays arrays) {
  const auto u = program.input(arrays[0]);
  const auto at = [&](Index axis, Index k) { return sv::shift(u, axis, k, sv::Boundary::constant(0)); };
  program.output(arrays[1], u);
  return advance(u, at, program.input(arrays[1]), program.input(arrays[2]), program.input(arrays[3]));
}

/// The new pressure overwrites the old. Planes travel without packing, and the ghosts at the walls stay 0.
class ByHand {
 public:
  explicit ByHand(const sv::Box& own)
      : planes_(static_cast<int>(own.extent(0))),
        rows_(own.extent(1)),
        columns_(own.extent(2)),
        fields_{field(), field(), field(), field()} {}

  [[nodiscard]] double* row(int field, Index r) {
    return fields_[field].row(reach + static_cast<int>(r / rows_), r % rows_);
  }

  void step(bool /*first*/) {
    trade();
    for (Index first = 0; first < rows_; first += tile_rows) {
      for (int plane = reach; plane < reach + planes_; ++plane) {
        for (Index j = first; j < std::min(first + tile_rows, rows_); ++j) advance_row(plane, j);
      }
    }
    std::swap(fields_[0], fields_[1]);
  }

 private:
  /// So few that the nine planes of a tile stay in the level-2 cache.
  static constexpr Index tile_rows = 16;

  /// Each plane is one of the slab's fields.
  [[nodiscard]] Slab field() const { return {planes_ + 2 * reach, rows_, columns_, reach}; }

  void trade() {
    Slab& u = fields_[0];
    const auto count = static_cast<int>(u.row(reach - 1, rows_ - 1) + columns_ - u.row(0, 0));
    const auto [below, above] = slab_peers(false);
    MPI_Request requests[4];
    MPI_Irecv(u.row(0, 0), count, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(u.row(reach + planes_, 0), count, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(u.row(planes_, 0), count, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(u.row(reach, 0), count, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  }

  [[gnu::flatten, gnu::noinline]] void advance_row(int plane, Index j) {
    const double* const u = fields_[0].row(plane, j);
    double* const old = fields_[1].row(plane, j);
    const double* const courant_squared = fields_[2].row(plane, j);
    const double* const damping = fields_[3].row(plane, j);
    const Index strides[] = {fields_[0].row(plane + 1, j) - u, fields_[0].row(plane, j + 1) - u, 1};
    const Index n = columns_;
    // With so many streams, the processor does not fetch the four that come from memory early enough.
    for (Index c = strides[1]; c < strides[1] + n; c += 8) {
      for (const double* cell :
           std::array<const double*, 4>{u + reach * strides[0], old, courant_squared, damping})
        __builtin_prefetch(cell + c, 0, 2);
    }
    SELVAGE_BENCH_INDEPENDENT
    for (Index c = 0; c < n; ++c) {
      const auto at = [&](Index axis, Index k) { return u[c + k * strides[axis]]; };
      old[c] = advance(u[c], at, old[c], courant_squared[c], damping[c]);
    }
  }

  int planes_;
  Index rows_;
  Index columns_;
  std::array<Slab, 4> fields_;
};

struct Scaled {
  Speckled speckled;
  double scale;

  KOKKOS_FUNCTION double operator()(const sv::Point& p) const { return scale * speckled(p); }
};

std::array<sv::Array<double>, 4> arrays_on(const sv::Grid& grid) {
  const auto field = [&](Index seed, double scale) { return sv::generate(grid, Scaled{{seed}, scale}); };
  return {field(1, 1), field(2, 1), field(3, 0.08), field(4, 1e-4)};
}

}  // namespace

}  // namespace bench::wave

void bench::measure_wave(const SolverCase& test) {
  const std::array arrays = wave::arrays_on(test.grid);
  selvage::Program program;
  program.output(arrays[0], wave::next_pressure(program, arrays));
  wave::ByHand hand(test.grid.owned());
  test.measure(program, arrays, hand);
}

void bench::measure_survey(const StepCase& test) {
  namespace sv = selvage;
  const std::array arrays = wave::arrays_on(test.grid);
  const std::vector<sv::Point> source = scattered_points(test.grid.shape(), 1, 1);
  const std::vector<sv::Point> receivers = scattered_points(test.grid.shape(), 64, 2);
  const auto wavelet = sv::generate(sv::Grid(MPI_COMM_WORLD, {test.steps}), Speckled());
  const sv::Array<double> traces(sv::Grid(MPI_COMM_WORLD, {test.steps, receivers.size()}));
  sv::Program program;
  const auto next = sv::add_at(wave::next_pressure(program, arrays), source,
                               sv::slice_at(program.input(wavelet), 0, program.step()));
  program.output(arrays[0], next);
  program.record(traces, sv::take(next, receivers));

  wave::ByHand hand(test.grid.owned());
  const auto field = [&](int f) {
    return [&hand, f](sv::Index r, sv::Index j) -> double& { return hand.row(f, r)[j]; };
  };
  for (int f = 0; f < 4; ++f) load(arrays[f], field(f));
  const std::vector<OwnedPoint> own_source = owned_points(test.grid, source);
  const std::vector<double> kicks = sv::gather(wavelet);
  HandTraces heard(test.grid, receivers, test.steps);
  const auto by_hand = [&] {
    for (int step = 0; step < test.steps; ++step) {
      hand.step(false);
      for (const OwnedPoint& point : own_source) field(0)(point.row, point.column) += kicks[step];
      heard.record(step, field(0));
    }
    heard.collect();
  };
  test.compare(program, by_hand, [&] { return heard.equals(traces) && agrees(arrays[0], field(0)); });
}
