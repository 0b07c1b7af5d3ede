// Maxwell's equations in 2-D on Yee's grid, for Ez, Hx and Hy, with a permittivity for each cell, a point
// source, and a convolutional PML on all four sides. Its eight memory variables live on slabs.
#include "points.hpp"
#include "slab.hpp"
#include "steps.hpp"

namespace bench::fdtd {

namespace {

namespace sv = selvage;
using sv::Index;
using Value = sv::Value<double>;

constexpr Index layer = 10;
constexpr double courant = 0.5;

/// In the layer, a difference d feeds a memory variable: psi = decay * psi + gain * d.
struct Profile {
  std::vector<double> decay;
  std::vector<double> gain;

  /// For the low or the high side, at points that lie `offset` above the cells' indices.
  Profile(bool high, double offset) {
    for (Index k = 0; k < layer; ++k) {
      const double place = static_cast<double>(k) + offset + 0.25;
      const double depth = (high ? place : layer - place) / layer;
      decay.push_back(std::exp(-3.2 * courant * depth * depth * depth));
      gain.push_back(decay.back() - 1);
    }
  }
};

/// `field`, with `factor` times the memory variables of `difference` added at both ends of `axis`.
template <class Factor>
Value absorbed(sv::Program& program, Value field, const Factor& factor, const Value& difference, int axis,
               double offset) {
  const sv::Grid across(MPI_COMM_WORLD, axis == 0 ? sv::Shape{layer, 1} : sv::Shape{1, layer});
  for (const bool high : {false, true}) {
    const sv::Range range = high ? sv::Range(-layer, sv::to_end) : sv::Range(0, layer);
    const sv::Ranges slab = axis == 0 ? sv::Ranges{range, {}} : sv::Ranges{{}, range};
    const Profile profile(high, offset);
    const Value d = sv::slice(difference, slab);
    const sv::Array<double> memory(d.grid());
    const Value psi = program.input(memory) * program.constant(across, profile.decay) +
                      d * program.constant(across, profile.gain);
    program.output(memory, psi);
    field = sv::update_slice(field, sv::slice(field, slab) + factor(slab) * psi, slab);
  }
  return field;
}

/// `arrays` are Ez, Hx, Hy, and the Courant number over the permittivity. Axis 0 is x.
sv::Program in_operators(Arrays arrays, const std::vector<sv::Point>& source) {
  sv::Program program;
  const auto zero = sv::Boundary::constant(0);
  Value ez = program.input(arrays[0]);
  const Value ez_x = sv::shift(ez, 0, 1, zero) - ez;
  const Value ez_y = sv::shift(ez, 1, 1, zero) - ez;
  Value hx = program.input(arrays[1]) - courant * ez_y;
  Value hy = program.input(arrays[2]) + courant * ez_x;
  hx = absorbed(program, hx, [](const sv::Ranges&) { return -courant; }, ez_y, 1, 0.5);
  hy = absorbed(program, hy, [](const sv::Ranges&) { return courant; }, ez_x, 0, 0.5);

  const Value c = program.input(arrays[3]);
  const Value hy_x = hy - sv::shift(hy, 0, -1, zero);
  const Value hx_y = hx - sv::shift(hx, 1, -1, zero);
  ez = ez + c * (hy_x - hx_y);
  ez = absorbed(program, ez, [&](const sv::Ranges& slab) { return sv::slice(c, slab); }, hy_x, 0, 0);
  ez = absorbed(program, ez, [&](const sv::Ranges& slab) { return -sv::slice(c, slab); }, hx_y, 1, 0);
  program.output(arrays[0], sv::add_at(ez, source, sv::cast<double>(program.step() % 16) - 7.5));
  program.output(arrays[1], hx);
  program.output(arrays[2], hy);
  return program;
}

/// One pass in place: each row gets H and then E, with their layers, while it is in cache. Only Ez travels,
/// since each rank also computes Hy on the row below its own.
class ByHand {
 public:
  explicit ByHand(const sv::Grid& grid)
      : shape_(grid.shape()),
        first_(grid.owned().lo[0]),
        rows_(grid.owned().extent(0)),
        fields_(4, rows_, shape_[1]),
        row_memory_(4, layer, shape_[1]),
        column_memory_(4, rows_, layer),
        trade_(rows_, shape_[1], false, 1) {}

  [[nodiscard]] double* row(int field, Index i) { return fields_.row(field, i); }

  void step() {
    trade_.run(fields_, {0}, {0});
    if (first_ > 0) magnetic_row(-1);
    for (Index i = 0; i < rows_; ++i) {
      magnetic_row(i);
      electric_row(i);
    }
  }

 private:
  /// `kind` is 0 for the differences of E, and 2 for those of H.
  template <class Difference, class Add>
  void absorb_rows(int kind, Index i, const Difference& difference, const Add& add) {
    for (const int side : {0, 1}) {
      const Index k = first_ + i - side * (shape_[0] - layer);
      if (k < 0 || k >= layer) continue;
      double* const psi = row_memory_.row(kind + side, k);
      const double decay = profiles_[kind + side].decay[k];
      const double gain = profiles_[kind + side].gain[k];
      const Index n = shape_[1];
      SELVAGE_BENCH_INDEPENDENT
      for (Index j = 0; j < n; ++j) add(j, psi[j] = psi[j] * decay + difference(j) * gain);
    }
  }

  template <class Difference, class Add>
  void absorb_columns(int kind, Index i, const Difference& difference, const Add& add) {
    for (const int side : {0, 1}) {
      double* const psi = column_memory_.row(kind + side, i);
      const double* const decay = profiles_[kind + side].decay.data();
      const double* const gain = profiles_[kind + side].gain.data();
      const Index j = side * (shape_[1] - layer);
      SELVAGE_BENCH_INDEPENDENT
      for (Index k = 0; k < layer; ++k) add(j + k, psi[k] = psi[k] * decay[k] + difference(j + k) * gain[k]);
    }
  }

  [[gnu::flatten]] void magnetic_row(Index i) {
    const double* const ez = row(0, i);
    double* const hx = row(1, i);
    double* const hy = row(2, i);
    const auto ez_x = [ez, above = row(0, i + 1)](Index j) { return above[j] - ez[j]; };
    const auto ez_y = [ez](Index j) { return ez[j + 1] - ez[j]; };
    const Index n = shape_[1];
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j) {
      hx[j] -= courant * ez_y(j);
      hy[j] += courant * ez_x(j);
    }
    absorb_columns(0, i, ez_y, [hx](Index j, double psi) { hx[j] -= courant * psi; });
    absorb_rows(0, i, ez_x, [hy](Index j, double psi) { hy[j] += courant * psi; });
  }

  [[gnu::flatten]] void electric_row(Index i) {
    double* const ez = row(0, i);
    const double* const c = row(3, i);
    const auto hy_x = [hy = row(2, i), below = row(2, i - 1)](Index j) { return hy[j] - below[j]; };
    const auto hx_y = [hx = row(1, i)](Index j) { return hx[j] - hx[j - 1]; };
    const Index n = shape_[1];
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < n; ++j) ez[j] += c[j] * (hy_x(j) - hx_y(j));
    absorb_rows(2, i, hy_x, [ez, c](Index j, double psi) { ez[j] += c[j] * psi; });
    absorb_columns(2, i, hx_y, [ez, c](Index j, double psi) { ez[j] -= c[j] * psi; });
  }

  sv::Shape shape_;
  Index first_;
  Index rows_;
  Slab fields_;
  Slab row_memory_;
  Slab column_memory_;
  RowTrade trade_;
  std::array<Profile, 4> profiles_ = {Profile(false, 0.5), Profile(true, 0.5), Profile(false, 0),
                                      Profile(true, 0)};
};

}  // namespace

}  // namespace bench::fdtd

void bench::measure_fdtd(const StepCase& test) {
  namespace sv = selvage;
  const std::array arrays = {sv::generate(test.grid, Speckled{1}), sv::Array<double>(test.grid),
                             sv::Array<double>(test.grid),
                             fdtd::courant / sv::generate(test.grid, Speckled{2})};
  const std::vector<sv::Point> source = {{test.grid.shape()[0] / 2, test.grid.shape()[1] / 3}};
  fdtd::ByHand hand(test.grid);
  const auto field = [&](int f) {
    return [&hand, f](sv::Index i, sv::Index j) -> double& { return hand.row(f, i)[j]; };
  };
  for (int f = 0; f < 4; ++f) load(arrays[f], field(f));
  const std::vector<OwnedPoint> own_source = owned_points(test.grid, source);
  const auto by_hand = [&] {
    for (int step = 0; step < test.steps; ++step) {
      hand.step();
      for (const OwnedPoint& point : own_source) field(0)(point.row, point.column) += step % 16 - 7.5;
    }
  };
  test.compare(fdtd::in_operators(arrays, source), by_hand, [&] {
    return agrees(arrays[0], field(0)) && agrees(arrays[1], field(1)) && agrees(arrays[2], field(2));
  });
}
