// The cost of a plan follows its work: what stays in a block, what is computed, and what is stored.
#include <atomic>
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::test {
namespace {

const CompileOptions four_steps = {.steps_per_exchange = 4};

Real smoothed(const Real& x) {
  const Boundary wall = Boundary::edge();
  return 0.25 * (shift(x, 0, 1, wall) + shift(x, 0, -1, wall) + shift(x, 1, 1, wall) + shift(x, 1, -1, wall));
}

bool runs_on_host() { return detail::default_space() == detail::Space::host; }

/// The memory that a plan takes beside the caller's arrays.
Index own_bytes(const Program& program, const CompileOptions& options = {}) {
  const std::string text = program.compile(options).explain();
  const std::string lead = "Memory: ";
  return std::stoll(text.substr(text.find(lead) + lead.size()));
}

TEST(Work, WallsLayersSourcesAndReceiversStayInTheBlock) {
  Sketch s(MPI_COMM_WORLD, {60, 50});
  Real u = smoothed(s.x);
  u = update_slice(u, 2.0 * slice(u, {{1, 2}}) - slice(u, {{2, 3}}), {{0, 1}});
  u = update_slice(u, s.input(array_of(MPI_COMM_WORLD, counted({50}))) * sin(cast<double>(s.step())),
                   {{-1, to_end}});
  const Ranges layer = {{}, {-6, to_end}};
  const Array<double> memory(Grid(MPI_COMM_WORLD, {60, 6}));
  const Real psi = 0.5 * s.input(memory) + slice(u, layer);
  s.output(memory, psi);
  u = update_slice(u, psi, layer);
  for (Index i = 0; i < 20; ++i) {
    const Ranges cell = {{3 * i, 3 * i + 1}, {i, i + 1}};
    u = update_slice(u, slice(u, cell) + 1.0, cell);
  }
  const Array<double> traces(Grid(MPI_COMM_WORLD, {9, 2}));
  s.record(traces, take(u, {{1, 2}, {59, 49}}));
  const Array<double> energies(Grid(MPI_COMM_WORLD, {9}));
  if (runs_on_host()) s.record(energies, sum(u * u));
  s.output(s.array, u);
  const Planned<double> plan = planned<double>(s, {s.array, memory, traces, energies}, 9, four_steps);
  EXPECT_THAT(plan.text, testing::HasSubstr("Blocking: 4 steps per exchange, as asked"));
  EXPECT_EQ(plan.fired("merge_point_updates"), 1);
}

TEST(Work, ReductionsOfARoundShareAnAllReduce) {
  if (!runs_on_host()) GTEST_SKIP() << "a device stores the operands of reductions";
  Sketch s(MPI_COMM_WORLD, {40, 30});
  const Real square = s.x * s.x;
  const Planned<double> plan = s.giving({s.x / sqrt(sum(square)) + max(square) - min(s.x)});
  EXPECT_EQ(plan.sent.exchanges, size_of() > 1 ? 1 : 0) << plan.text;
}

TEST(Work, StepsThatCannotBeBlockedAsAskedSayWhy) {
  Sketch s(MPI_COMM_WORLD, {40, 30});
  s.output(s.array, smoothed(s.x) / max(s.x));
  testing::internal::CaptureStderr();
  s.compile(four_steps).run(8);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            rank_in() > 0 ? ""
                          : "selvage: steps_per_exchange is 4, but the plan takes 1, because a field depends "
                            "on a reduction in each step\n");
}

struct CountedCentre {
  std::atomic<Index>* calls;

  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& w) const {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
    ++*calls;
#endif
    return w(0, 0, 0) + w(1, -1, 0);
  }
};

TEST(Work, AMapUnderASliceWithStepsSkipsPlanesAndRows) {
  if (!runs_on_host()) GTEST_SKIP() << "a device computes all cells";
  Sketch s(MPI_COMM_WORLD, {21, 20, 32}, {.ranks = {0, 1, 1}});
  std::atomic<Index> calls = 0;
  const Real sums = map(CountedCentre{&calls}, neighbors(s.x, Stencil::box(1), Boundary::periodic()));
  static_cast<void>(s.giving({slice(sums, {{1, 21, 3}, {1, 20, 2}, {0, 32, 2}}) * 2.0}));
  calls = 0;
  const Plan plan = s.compile();
  plan.run();
  EXPECT_LE(calls, s.grid.owned().size() / 3) << plan.explain();
}

TEST(Work, StridesAndShortAxesAreBlocked) {
  Sketch red_black(MPI_COMM_WORLD, {61, 40});
  Real u = red_black.x;
  for (const auto& [i, j] : {std::pair{0, 0}, {1, 1}, {0, 1}, {1, 0}}) {
    const Ranges cells = {{i, to_end, 2}, {j, to_end, 2}};
    u = update_slice(u, slice(smoothed(u), cells), cells);
  }
  EXPECT_THAT(red_black.looping(u, 9, four_steps).text, testing::HasSubstr("Blocking: 4 steps"));
  if (!runs_on_host()) return;

  Sketch lanes(MPI_COMM_WORLD, {40, 30, 3}, {.ranks = {0, 0, 1}});
  EXPECT_THAT(lanes.looping(smoothed(lanes.x) - 0.1 * expand_dims(sum(lanes.x, 2), 2), 9, four_steps).text,
              testing::HasSubstr("Blocking: 4 steps"));

  Sketch outlet(MPI_COMM_WORLD, {40, 30, 3}, {.ranks = {0, 0, 1}});
  const Ranges wall = {{}, {-1, to_end}};
  const Real cells = slice(smoothed(outlet.x), wall);
  u = update_slice(smoothed(outlet.x), cells - 0.1 * expand_dims(sum(cells, 2), 2), wall);
  EXPECT_THAT(outlet.looping(u * expand_dims(max(u, 2), 2), 5, four_steps).text,
              testing::HasSubstr("Blocking: 4 steps"));
}

template <class T>
void expect_exact_sums(Kernels kernels) {
  using Limits = std::numeric_limits<T>;
  const T inf = Limits::infinity();
  const T big = std::ldexp(T{1}, Limits::digits);
  const std::vector<std::array<T, 4>> cases = {{big, 1, Limits::denorm_min(), big + 2},
                                               {big, 1, -big, 1},
                                               {big, 1, 0, big},
                                               {-0.0F, -0.0F, -0.0F, -0.0F},
                                               {-1, 1, -0.0F, 0},
                                               {Limits::max(), Limits::max(), -Limits::max(), Limits::max()},
                                               {inf, 1, 2, inf},
                                               {inf, -inf, 2, Limits::quiet_NaN()},
                                               {1, Limits::quiet_NaN(), 2, Limits::quiet_NaN()},
                                               {big, 1, 0x1p-30F, big + 2},
                                               {3, 4, 5, 12}};
  Dense<T> terms{{30, 40, 3}, {}};
  Dense<T> sums{{30, 40}, {}};
  for (std::size_t i = 0; i < 1200; ++i) {
    const std::array<T, 4>& some = cases[i < 600 ? i % cases.size() : cases.size() - 1];
    terms.cells.insert(terms.cells.end(), some.begin(), some.end() - 1);
    sums.cells.push_back(some.back());
  }
  Sketch<T> s(array_of(MPI_COMM_WORLD, terms, {.ranks = {0, 1, 1}}));
  const Array<T> result = s.output(sum(s.x, 2));
  const Plan plan = s.compile({.kernels = kernels});
  plan.run();
  EXPECT_EQ(mismatch(result, sums), "");
  EXPECT_EQ(times_fired(plan.explain(), "unroll_axes"), 1);
}

TEST(Work, ASumOverAShortAxisIsRoundedOnce) {
  if (!runs_on_host()) GTEST_SKIP() << "a device does not unroll axes";
  for (const Kernels kernels : {Kernels::interpreted, Kernels::generated}) {
    expect_exact_sums<double>(kernels);
    expect_exact_sums<float>(kernels);
  }
}

/// The rows of the first half grow or shrink through the whole range of sizes, and the second half cancels
/// all but their first cells.
TEST(Work, ASumInASweepIsExactHoweverItsTermsDiffer) {
  constexpr Index half = 60;
  constexpr Index columns = 300;
  for (const auto& [orders, last] :
       {std::pair{0, 0.0}, {1, 0.0}, {16, 0.0}, {-17, 0.0}, {3, 1.0 * NAN}, {3, 1.0 * INFINITY}}) {
    Dense<double> x = cellwise<double>({2 * half, columns}, [&, orders = orders](Index i) {
      const Index row = i / columns % half;
      const double size =
          std::ldexp(1.0 / static_cast<double>(3 + i % columns), static_cast<int>(orders * row));
      return i % columns == 0 ? 0.25 : i < half * columns ? size : -size;
    });
    x.cells.back() += last;
    Sketch s(array_of(MPI_COMM_WORLD, x));
    const Array<double> totals(Grid(MPI_COMM_WORLD, {3}));
    s.record(totals, sum(s.x * 2.0));
    s.output(s.array, -s.x);
    s.compile().run(3);
    const double total = 1.0 * half + last;
    EXPECT_THAT(gather(totals),
                testing::Pointwise(testing::NanSensitiveDoubleNear(0), {total, -total, total}));
  }
}

TEST(Work, MomentsProfilesAndProductsTakeLittleMemory) {
  if (!runs_on_host()) GTEST_SKIP() << "a device holds the values between kernels whole";
  const Ints shape = {Index{600} * size_of(), 1000};
  const Index shard = 600 * 1000 * sizeof(double);
  const Grid grid(MPI_COMM_WORLD, shape, {.ranks = {0, 1}});
  Sketch moments{Array<double>(grid)};
  Real power = moments.x;
  for (int i = 0; i < 16; ++i) static_cast<void>(moments.output(sum(power = power * moments.x)));
  EXPECT_LT(own_bytes(moments), shard);

  Sketch profiles{Array<double>(grid)};
  Real u = smoothed(profiles.x);
  for (int i = 0; i < 8; ++i)
    u = u * exp(broadcast(profiles.input(Array<double>(
                              Grid(MPI_COMM_WORLD, {i % 2 == 0 ? shape[0] : 1, i % 2 == 0 ? 1 : shape[1]}))),
                          grid));
  profiles.output(profiles.array, u + cast<double>(profiles.index(grid, 1)));
  EXPECT_LT(own_bytes(profiles), shard);

  Sketch products{Array<double>(grid)};
  const Real k = products.input(Array<double>(grid));
  u = products.x;
  for (int i = 0; i < 32; ++i) u = u * (k / (1.0 + i));
  products.output(products.array, u);
  EXPECT_LT(own_bytes(products), 4 * shard);
}

}  // namespace
}  // namespace selvage::test
