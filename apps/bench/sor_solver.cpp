// Red-black successive over-relaxation for Poisson's equation. The outermost cells are fixed walls.
#include "slab.hpp"
#include "steps.hpp"

namespace bench::sor {

namespace {

namespace sv = selvage;
using sv::Index;

template <class T>
T relax(const T& u, const T& north, const T& south, const T& west, const T& east, const T& b) {
  constexpr double omega = 1.8;
  return u + omega / 4 * (north + south + west + east + b - 4.0 * u);
}

/// Each colour is two lattices of stride 2.
sv::Program in_operators(const sv::Array<double>& solution, const sv::Array<double>& sources) {
  sv::Program program;
  auto u = program.input(solution);
  const sv::Shape& n = solution.shape();
  for (const sv::Point& first : {sv::Point{1, 1}, sv::Point{2, 2}, sv::Point{1, 2}, sv::Point{2, 1}}) {
    const auto cells = [&](Index di, Index dj) {
      return sv::Ranges{{first[0] + di, n[0] - 1 + di, 2}, {first[1] + dj, n[1] - 1 + dj, 2}};
    };
    const auto at = [&](Index di, Index dj) { return sv::slice(u, cells(di, dj)); };
    const auto b = sv::slice(program.input(sources), cells(0, 0));
    u = sv::update_slice(u, relax(at(0, 0), at(-1, 0), at(1, 0), at(0, -1), at(0, 1), b), cells(0, 0));
  }
  program.output(solution, u);
  return program;
}

/// One pass in place, with the black cells a row behind the red, and one exchange of two rows. Even and odd
/// columns are stored apart, so that every loop has stride 1.
class ByHand {
 public:
  ByHand(const sv::Array<double>& u, const sv::Array<double>& b)
      : shape_(u.shape()),
        first_(u.grid().owned().lo[0]),
        rows_(u.grid().owned().extent(0)),
        slab_(4, rows_, (shape_[1] + 1) / 2, 2),
        trade_(rows_, (shape_[1] + 1) / 2, false, 2, 2) {
    load(u, [&](Index i, Index j) -> double& { return cell(0, i, j); });
    load(b, [&](Index i, Index j) -> double& { return cell(1, i, j); });
    trade_.run(slab_, {2, 3}, {2, 3});
  }

  /// Array 0 is the solution, and array 1 the sources.
  [[nodiscard]] double& cell(int array, Index i, Index j) {
    return slab_.row(2 * array + static_cast<int>(j % 2), i)[j / 2];
  }

  void step() {
    trade_.run(slab_, {0, 1}, {0, 1});
    for (Index i = -1; i <= rows_; ++i) {
      relax_row(i, 0);
      if (i > 0) relax_row(i - 1, 1);
    }
  }

 private:
  void relax_row(Index i, int colour) {
    if (first_ + i < 1 || first_ + i >= shape_[0] - 1) return;
    const auto odd = static_cast<int>((first_ + i + colour) % 2);
    double* const u = slab_.row(odd, i);
    const double* const north = slab_.row(odd, i - 1);
    const double* const south = slab_.row(odd, i + 1);
    const double* const east = slab_.row(1 - odd, i) + odd;
    const double* const b = slab_.row(2 + odd, i);
    const Index past = (shape_[1] - odd) / 2;
    // Starting at 0 keeps the loop on cache lines. For even columns that is the wall, which is put back.
    const double wall = u[0];
    SELVAGE_BENCH_INDEPENDENT
    for (Index j = 0; j < past; ++j) u[j] = relax(u[j], north[j], south[j], east[j - 1], east[j], b[j]);
    if (odd == 0) u[0] = wall;
  }

  sv::Shape shape_;
  Index first_;
  Index rows_;
  Slab slab_;
  RowTrade trade_;
};

}  // namespace

}  // namespace bench::sor

void bench::measure_sor(const StepCase& test) {
  const auto u = selvage::generate(test.grid, Speckled{1});
  const auto b = selvage::generate(test.grid, Speckled{2});
  sor::ByHand hand(u, b);
  test.compare(sor::in_operators(u, b), test.repeated([&] { hand.step(); }), [&] {
    return agrees(u, [&](selvage::Index i, selvage::Index j) { return hand.cell(0, i, j); });
  });
}
