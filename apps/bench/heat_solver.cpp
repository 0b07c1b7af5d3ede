// The 5-point heat step with zeros outside: bare, and with sources, walls or receivers.
#include "points.hpp"
#include "slab.hpp"
#include "steps.hpp"

namespace bench::heat {

namespace {

namespace sv = selvage;
using sv::Index;
using Value = sv::Value<double>;

constexpr int point_count = 1000;
constexpr double hot = 2;
constexpr double cold = 1;

template <class Window>
auto diffuse(const Window& w) {
  return w(0, 0) + heat_rate * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4.0 * w(0, 0));
}

Value bare_step(sv::Program& program, const sv::Array<double>& u) {
  return diffuse(sv::neighbors(program.input(u), sv::Stencil::star(1), sv::Boundary::constant(0)));
}

sv::Program bare_program(const sv::Array<double>& u) {
  sv::Program program;
  program.output(u, bare_step(program, u));
  return program;
}

/// The first row and column are held at a temperature, and the last are insulated.
Value with_walls(Value u) {
  u = sv::update_slice(u, cold, {{}, {0, 1}});
  u = sv::update_slice(u, sv::slice(u, {{}, {-2, -1}}), {{}, {-1, sv::to_end}});
  u = sv::update_slice(u, hot, {{0, 1}, {}});
  return sv::update_slice(u, sv::slice(u, {{-2, -1}, {}}), {{-1, sv::to_end}, {}});
}

class ByHand {
 public:
  explicit ByHand(const sv::Array<double>& u)
      : rows_(u.grid().owned().extent(0)),
        columns_(u.shape()[1]),
        now_(1, rows_, columns_),
        next_(1, rows_, columns_),
        trade_(rows_, columns_, false, 1) {
    load(u, cells());
  }

  struct Cells {
    Slab& slab;
    double& operator()(Index i, Index j) const { return slab.row(0, i)[j]; }
  };
  [[nodiscard]] Cells cells() { return {now_}; }

  void step(bool walls = false) {
    trade_.run(now_, {0}, {0});
    const Index stride = now_.row(0, 1) - now_.row(0, 0);
    const Index n = columns_;
    for (Index i = 0; i < rows_; ++i) {
      const double* const u = now_.row(0, i);
      double* const out = next_.row(0, i);
      SELVAGE_BENCH_INDEPENDENT
      for (Index j = 0; j < n; ++j)
        out[j] = diffuse([&](Index di, Index dj) { return u[j + di * stride + dj]; });
      if (walls) out[0] = cold, out[n - 1] = out[n - 2];
    }
    if (walls && trade_.below == MPI_PROC_NULL) std::fill_n(next_.row(0, 0), n, hot);
    if (walls && trade_.above == MPI_PROC_NULL)
      std::copy_n(next_.row(0, rows_ - 2), n, next_.row(0, rows_ - 1));
    std::swap(now_, next_);
  }

 private:
  Index rows_;
  Index columns_;
  Slab now_;
  Slab next_;
  RowTrade trade_;
};

/// The bare step runs on the same array, so that both meet the same pages of memory.
void compare_with_bare(const StepCase& test, const sv::Program& program, const sv::Array<double>& u,
                       const StepCase::Run& by_hand, const std::function<bool()>& agree) {
  const Compiled compiled = test.compile(program);
  const sv::Plan bare = bare_program(u).compile({.steps_per_exchange = test.options.steps_per_exchange});
  test.compare(compiled, test.run_of(compiled.plan), by_hand, agree, test.run_of(bare));
}

}  // namespace

}  // namespace bench::heat

void bench::measure_bare_heat(const StepCase& test) {
  const auto u = selvage::generate(test.grid, Speckled());
  heat::ByHand hand(u);
  test.compare(heat::bare_program(u), test.repeated([&] { hand.step(); }),
               [&] { return agrees(u, hand.cells()); });
}

void bench::measure_heat_sources(const StepCase& test) {
  namespace sv = selvage;
  const auto u = sv::generate(test.grid, Speckled());
  const auto points = scattered_points(u.shape(), heat::point_count, 1);
  const auto strengths = sv::generate(sv::Grid(MPI_COMM_WORLD, {heat::point_count}), Speckled());
  sv::Program program;
  const auto pulse = sv::cast<double>(program.step() % 8) - 3.5;
  program.output(u, sv::add_at(heat::bare_step(program, u), points, program.input(strengths) * pulse));

  heat::ByHand hand(u);
  const std::vector<OwnedPoint> own = owned_points(test.grid, points);
  const std::vector<double> strength = sv::gather(strengths);
  const auto by_hand = [&] {
    for (int step = 0; step < test.steps; ++step) {
      hand.step();
      for (const OwnedPoint& p : own) hand.cells()(p.row, p.column) += strength[p.number] * (step % 8 - 3.5);
    }
  };
  heat::compare_with_bare(test, program, u, by_hand, [&] { return agrees(u, hand.cells()); });
}

void bench::measure_heat_walls(const StepCase& test) {
  const auto u = selvage::generate(test.grid, Speckled());
  selvage::Program program;
  program.output(u, heat::with_walls(heat::bare_step(program, u)));
  heat::ByHand hand(u);
  heat::compare_with_bare(test, program, u, test.repeated([&] { hand.step(true); }),
                          [&] { return agrees(u, hand.cells()); });
}

void bench::measure_heat_receivers(const StepCase& test) {
  namespace sv = selvage;
  const auto u = sv::generate(test.grid, Speckled());
  const auto points = scattered_points(u.shape(), heat::point_count, 2);
  const sv::Array<double> traces(sv::Grid(MPI_COMM_WORLD, {test.steps, heat::point_count}));
  sv::Program program;
  const auto next = heat::bare_step(program, u);
  program.output(u, next);
  program.record(traces, sv::take(next, points));

  heat::ByHand hand(u);
  HandTraces heard(test.grid, points, test.steps);
  const auto by_hand = [&] {
    for (int step = 0; step < test.steps; ++step) {
      hand.step();
      heard.record(step, hand.cells());
    }
    heard.collect();
  };
  heat::compare_with_bare(test, program, u, by_hand,
                          [&] { return heard.equals(traces) && agrees(u, hand.cells()); });
}
