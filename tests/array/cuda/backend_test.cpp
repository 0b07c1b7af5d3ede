// The CUDA back end: what it chooses, what it launches, and what happens when that goes wrong. The random
// programs check its bits more widely.
#include <bit>
#include <selvage/selvage.hpp>

#include "array/cuda/every_kernel.hpp"
#include "array/plans/exact_sum.hpp"
#include "array/plans/planned.hpp"
#include "base/thresholds.hpp"
#include "support/errors.hpp"
#include "support/fiber_gpu.hpp"
#include "support/variable.hpp"

namespace selvage::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Halved {
  KOKKOS_FUNCTION double operator()(double x) const { return x / 2; }
};

Real diffused(const Real& x, const Boundary& wall = Boundary::periodic()) {
  return 0.25 * (shift(x, 0, 1, wall) + shift(x, 0, -1, wall) + shift(x, 1, 1, wall) + shift(x, 1, -1, wall));
}

/// Its communicators take the device's path, to a GPU of one small multiprocessor.
class OnFibers : public testing::Test {
 protected:
  void SetUp() override {
    for (auto [mine, of] : {std::pair(&comm, MPI_COMM_WORLD), std::pair(&alone, MPI_COMM_SELF)})
      MPI_Comm_dup(of, mine);
    gpu.limits.multiprocessors = 1;
    gpu.limits.block_threads = 64;
  }

  void TearDown() override {
    MPI_Comm_free(&comm);
    MPI_Comm_free(&alone);
    detail::thresholds = {};
  }

  /// The explanation of some steps of diffusion, which are checked against the interpreter's.
  std::string diffuse(const CompileOptions& options = {}, Index steps = 5) {
    Sketch s(comm, {24, 20});
    s.output(s.array, diffused(s.x));
    return checked(s, {s.array}, steps, options);
  }

  static std::string checked(const Program& program, const std::vector<Array<double>>& arrays, Index steps,
                             const CompileOptions& options = {}) {
    return beside_interpreter(program, {arrays.begin(), arrays.end()}, steps, options);
  }

  const ScopedVariable device{"SELVAGE_KERNELS", "device"};
  const ScopedVariable no_cache{"SELVAGE_KERNEL_CACHE", "off"};
  FiberGpu gpu;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm alone = MPI_COMM_NULL;
};

TEST_F(OnFibers, EveryOperatorAndCellTypeHasTheInterpretersBits) {
  const EveryKernel every(comm);
  EXPECT_THAT(beside_interpreter(every.program, every.results, 1),
              AllOf(HasSubstr("Kernels: generated as CUDA"), Not(HasSubstr("Kokkos"))));
}

TEST_F(OnFibers, WallsLayersPointsAndSumsStayInOneBlockedKernel) {
  detail::thresholds.streamed_shard_cells = 1;
  detail::thresholds.block_extent = 12;
  Sketch s(comm, {100, 90});
  Real u = diffused(s.x, Boundary::reflect().negated());
  u = update_slice(u, 2.0 * slice(u, {{1, 2}}) - slice(u, {{2, 3}}), {{0, 1}});
  const Ranges layer = {{}, {-6, to_end}};
  const Array<double> memory(Grid(comm, {100, 6}));
  const Real psi = 0.5 * s.input(memory) + slice(u, layer);
  s.output(memory, psi);
  const Real wavelet = slice_at(s.input(array_of(comm, counted({7, 3}))), 0, s.step());
  u = add_at(update_slice(u, psi, layer), {{50, 45}, {0, 89}, {50, 45}}, wavelet);
  const Array<double> traces(Grid(comm, {7, 2}));
  s.record(traces, take(u, {{51, 44}, {99, 0}}));
  const Array<double> energies(Grid(comm, {7}));
  s.record(energies, sum(u * u) + max(u));
  s.output(s.array, u);
  EXPECT_THAT(checked(s, {s.array, memory, traces, energies}, 7, {.steps_per_exchange = 3}),
              AllOf(HasSubstr("Blocking: 3 steps"), HasSubstr("streamed"), Not(HasSubstr("Kokkos"))));
  EXPECT_GT(gpu.launches["save"], 0);
}

TEST_F(OnFibers, ALargeShardHasAnInteriorAndARim) {
  detail::thresholds.block_extent = 8;
  Sketch s(comm, {50 * size_of(), 40}, {.ranks = {0, 1}});
  s.output(s.array, diffused(s.x, Boundary::symmetric()));
  EXPECT_THAT(checked(s, {s.array}, 9, {.steps_per_exchange = 3}), HasSubstr("into a twin"));
  EXPECT_EQ(gpu.launches, (std::map<std::string, Index>{{"interior", 3}, {"rim", 3}}));
}

TEST_F(OnFibers, ASmallShardIsOneLaunchForEachBlockOfStepsInAGraph) {
  Sketch s(alone, {8, 6});
  s.output(s.array, diffused(s.x));
  checked(s, {s.array}, 2 * 35, {.steps_per_exchange = 2});
  EXPECT_EQ(gpu.launches, (std::map<std::string, Index>{{"graph", 2}, {"rim", 35}}));
}

TEST_F(OnFibers, StateThatOnlyItsOwnCellReadsHasNoTwin) {
  Sketch s(comm, {24, 20});
  s.output(s.array, s.x + diffused(s.other(3)) * s.x);
  EXPECT_THAT(checked(s, {s.array}, 3, single_steps),
              AllOf(HasSubstr(", generated\n"), Not(HasSubstr("twin"))));
}

TEST_F(OnFibers, AFieldsTwinLeavesItsGhostsAlone) {
  const Halo halo(Grid(comm, {12, 10}), Stencil::star(2), Boundary::periodic());
  const Shape extents = halo.extents();
  Values cells = counted({extents[0], extents[1]}).cells;
  Values expected = cells;
  for (auto [memory, kernels] :
       {std::pair(&cells, Kernels::generated), std::pair(&expected, Kernels::interpreted)}) {
    Program program;
    const auto field = halo.of(memory->data(), extents);
    program.output(field, diffused(program.input<double>(field)));
    program.compile({.steps_per_exchange = 1, .kernels = kernels}).run(3);
  }
  EXPECT_EQ(cells, expected);
}

/// A double that is made odd if it is not exact then rounds to a float as the exact sum does.
template <class T>
T rounded_sum(const std::vector<T>& cells) {
  Values terms(cells.begin(), cells.end());
  const double sum = exact_sum(terms);
  if (sizeof(T) == sizeof(double) || !std::isfinite(sum)) return static_cast<T>(sum);
  terms.push_back(-sum);
  const double rest = exact_sum(terms);
  return static_cast<T>(
      rest != 0 && std::bit_cast<std::uint64_t>(sum) % 2 == 0 ? std::nextafter(sum, rest * HUGE_VAL) : sum);
}

template <class T>
void expect_exact_sums(MPI_Comm comm, Random& random) {
  using Limits = std::numeric_limits<T>;
  const Grid grid(comm, {90, 5});
  const Array<T> x(grid);
  Program program;
  const Array<T> total = program.output(sum(-program.input(x)));
  const Array<T> lanes = program.output(sum(-program.input(x), 1));
  const Plan plan = program.compile({.kernels = Kernels::generated});
  EXPECT_THAT(plan.source(), AllOf(HasSubstr("= SUM("), HasSubstr("add_term(total")));
  const T odd[] = {0,
                   -T{0},
                   Limits::max(),
                   Limits::denorm_min(),
                   Limits::infinity(),
                   -Limits::infinity(),
                   Limits::quiet_NaN()};
  for (int round = 0; round < 28; ++round) {
    const Index top = random.between(Limits::min_exponent - Limits::digits, Limits::max_exponent - 24);
    const Index spread = Index{1} << random.between(0, 10);
    std::vector<T> cells(grid.size());
    for (T& cell : cells) {
      cell = std::ldexp(static_cast<T>(random.between(-9999999, 9999999)),
                        static_cast<int>(top - random.between(0, spread)));
      if (round < 7 || (round < 21 && random.one_in(9)))
        cell = odd[round % 7] * (round >= 14 && random.one_in(2) ? -1 : 1);
    }
    copy(scatter(grid, cells), x);
    plan.run();
    for (T& cell : cells) cell = -cell;
    EXPECT_EQ(mismatch(total, Dense<T>{{}, {rounded_sum<T>(cells)}}), "") << round;
    const auto of_row = [&](Index i) {
      return rounded_sum<T>({cells.begin() + 5 * i, cells.begin() + 5 * i + 5});
    };
    EXPECT_EQ(mismatch(lanes, cellwise<T>({90}, of_row)), "") << round;
  }
}

TEST_F(OnFibers, SumsAreExactForTermsOfAnySizes) {
  detail::thresholds.least_lane_cells = 1;
  Random random(1);
  expect_exact_sums<double>(alone, random);
  expect_exact_sums<float>(alone, random);
}

TEST_F(OnFibers, AMapRunsAsAKokkosKernelBesideGeneratedOnes) {
  Sketch s(comm, {24, 20});
  const Real halved = map(Halved(), diffused(s.x));
  s.output(s.array, diffused(halved / sum(halved * halved)));
  EXPECT_THAT(checked(s, {s.array}, 3),
              AllOf(HasSubstr("by Kokkos kernels, because it has a map"), HasSubstr(", generated\n")));
}

TEST_F(OnFibers, StepsAreBlockedOnlyAsFarAsTheyFitOnTheChip) {
  testing::internal::CaptureStderr();
  EXPECT_THAT(diffuse({.steps_per_exchange = 64}),
              HasSubstr("would not fit in the GPU's registers and shared memory"));
  EXPECT_EQ(testing::internal::GetCapturedStderr().empty(), rank_in() != 0);
}

TEST_F(OnFibers, KernelsThatSpillArePlannedAgainWithMoreRegisters) {
  const auto is_crowded = [](const std::string& source) {
    return source.find(",16) sweep") != std::string::npos;
  };
  gpu.limits.registers = 40000;
  int compiles = 0;
  gpu.judge = [&](const std::string& source) { return ++compiles > 0 && is_crowded(source); };
  Sketch s(comm, {24, 20});
  s.output(s.array, diffused(s.x));
  const Plan plan = s.compile(single_steps);
  EXPECT_FALSE(is_crowded(plan.source()));
  EXPECT_THAT(plan.explain(), Not(HasSubstr("spill")));
  EXPECT_EQ(compiles > 1, rank_in() == 0);
  gpu.judge = [](const std::string& /*source*/) { return true; };
  EXPECT_THAT(diffuse(), HasSubstr("some spill registers"));
}

TEST_F(OnFibers, IfAnyRankCannotCompileOrLoadAllRunKokkosKernels) {
  testing::internal::CaptureStderr();
  gpu.fails_to_load = rank_in() == size_of() - 1;
  EXPECT_THAT(diffuse(),
              AllOf(HasSubstr("Kernels: interpreted by Kokkos kernels"), HasSubstr("cannot be loaded")));
  gpu.judge = [](const std::string& /*source*/) -> bool { throw Error("the compiler is broken"); };
  EXPECT_THAT(diffuse(), HasSubstr("the compiler is broken"));
  EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), rank_in() == 0 ? 1 : 0);
  EXPECT_ERROR("generated kernels were asked for, but", diffuse({.kernels = Kernels::generated}));
  detail::codegen::open_cuda_device = nullptr;
  EXPECT_THAT(diffuse(), HasSubstr("needs a build with NVRTC"));
  EXPECT_TRUE(gpu.launches.empty());
}

}  // namespace
}  // namespace selvage::test
