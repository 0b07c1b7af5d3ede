// What a plan says of itself, what it needs to run, and how large it may be.
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

struct Smoother {
  double weight;

  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& w) const {
    return w(0, 0) + weight * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1));
  }
};

Real smoothed(const Real& x, double weight) {
  return map(Smoother{weight}, neighbors(x, Stencil::star(1), Boundary::periodic()));
}

TEST(Plan, TwoFunctorsOfOneTypeAreNeverShared) {
  Sketch s(array_of(MPI_COMM_WORLD, Dense<double>{{6, 6}, Values(36, 1)}));
  EXPECT_EQ(s.giving({smoothed(s.x, 1), smoothed(s.x, 2)}).cells,
            (std::vector{Values(36, 5), Values(36, 9)}));
}

struct SumAndProduct {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double a, double b) const { return {a + b, a * b}; }
};

TEST(Plan, AFunctorMayTakeValuesWithNoAxesAlone) {
  Sketch s(MPI_COMM_WORLD, {4});
  const auto [total, product] = map(SumAndProduct(), sum(s.x), s.full(Grid(MPI_COMM_WORLD, Shape{}), 5.0));
  EXPECT_EQ(s.giving({total, product}).cells, (std::vector{Values{11}, Values{30}}));
}

TEST(Plan, ARankMayNeedNothingOfAFunctorButAWallPastOneResult) {
  on_ranks(2, [](MPI_Comm comm) {
    Sketch s(comm, {4});
    const Real product = map(SumAndProduct(), s.x, s.parameter(5.0))[1];
    EXPECT_EQ(s.giving({shift(product, 0, 2, Boundary::constant(-7)) + s.x}).cells[0],
              (Values{10, 16, -5, -4}));
  });
}

TEST(Plan, ItsSmallestKernelsAreLabelledForATool) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> labels;
  Sketch s(MPI_COMM_SELF, {4});
  const Array<double> total = s.output(sum(s.x * s.x));
  const Plan plan = s.compile();
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { labels.emplace_back(name); });
  plan.run();
  tools::set_begin_parallel_for_callback(nullptr);
  EXPECT_EQ(total.item(), 14);
  if (detail::default_space() == detail::Space::device) return;
  EXPECT_THAT(labels, testing::IsSupersetOf({"selvage::sweep", "selvage::reduce"}));
}

TEST(Plan, AllocatesNothingWhileItRuns) {
  for (const Index k : {1, 3, 0}) {
    for (const bool global : {false, true}) {
      Sketch s(MPI_COMM_WORLD, {24, 24});
      const Real local =
          0.5 * smoothed(s.x, 0.1) + s.parameter(0.1) * shift(s.other(1), 0, 1, Boundary::edge());
      s.output(s.array, global ? reshape(reshape(transpose(local), {576}) / sum(local), {24, 24}) : local);
      static_cast<void>(s.output(max(local)));
      const Plan plan = s.compile({.steps_per_exchange = k});
      const auto run_some = [&] {
        for (const Index steps : {1, 7, 2}) plan.run(steps);
      };
      run_some();
      const std::int64_t before = allocations();
      run_some();
      EXPECT_EQ(allocations() - before, 0) << plan.explain();
    }
  }
}

TEST(Plan, KeepsItsArraysAlive) {
  Plan plan;
  Array<double> result;
  {
    Sketch s(MPI_COMM_WORLD, {16});
    result = s.output(rotate(s.x, 0, 1));
    plan = s.compile();
  }
  plan.run();
  EXPECT_EQ(gather(result), rotated_by(1));
}

TEST(Plan, RunsOnAnExecutionSpaceInstance) {
  Sketch s(MPI_COMM_WORLD, {16});
  s.output(s.array, rotate(s.x, 0, 1));
  const ExecutionSpace space;
  s.compile().run(space, 3);
  space.fence();
  EXPECT_EQ(gather(s.array), rotated_by(3));
}

TEST(Plan, ExplainsItselfWithoutTheOtherRanks) {
  Sketch s(MPI_COMM_WORLD, {16});
  s.output(s.array, rotate(rotate(s.x, 0, 3), 0, -1));
  const Plan plan = s.compile(single_steps);
  if (rank_in() != 0) return;
  EXPECT_THAT(plan.explain(), testing::HasSubstr("rotate"));
  EXPECT_EQ(times_fired(plan.explain(), "merge_rotates"), 1);
  EXPECT_EQ(plan.traffic(1000).bytes, size_of() > 1 ? 1000 * 2 * 8 : 0);
}

TEST(Plan, DrawsItsGraphBeforeAndAfterPlanning) {
  Sketch s(MPI_COMM_WORLD, {4, 6});
  static_cast<void>(s.output(sqrt(transpose(transpose(s.x)))));
  const std::string written = s.graphviz();
  const std::string simplified = s.compile().graphviz();
  for (const std::string& text : {written, simplified}) {
    EXPECT_THAT(text, testing::StartsWith("digraph"));
    EXPECT_THAT(text, testing::AllOf(testing::HasSubstr("->"), testing::HasSubstr("sqrt")));
    EXPECT_EQ(std::ranges::count(text, '{'), std::ranges::count(text, '}'));
    EXPECT_EQ(std::ranges::count(text, '"') % 2, 0);
  }
  EXPECT_THAT(written, testing::HasSubstr("transpose"));
  EXPECT_THAT(simplified, testing::Not(testing::HasSubstr("transpose")));
}

TEST(Plan, MayBeTenThousandOperatorsDeep) {
  Sketch<int> s(MPI_COMM_WORLD, {12});
  Value<int> x = s.x;
  for (int i = 0; i < 10'000; ++i) x = i % 2 == 0 ? x + s.x : x - 1;
  const auto expected = cellwise<int>({12}, [](Index i) { return static_cast<int>(5001 * i - 5000); });
  EXPECT_EQ(s.giving({x}).cells[0], expected.cells);
}

TEST(Plan, MayBeTenThousandOperationsDeepWithShiftsAmongThem) {
  Sketch<int> s(MPI_COMM_WORLD, {12});
  Value<int> x = s.x;
  Dense<int> expected = counted<int>({12});
  for (int i = 0; i < 5'000; ++i) {
    const Index k = i % 3 == 0 ? -1 : 1;
    x = x - rotate(x, 0, k) * 2;
    const Dense<int> moved = rolled(expected, 0, k);
    for (int j = 0; j < 12; ++j) {
      expected.cells[j] =
          meaning(Binary::subtract, expected.cells[j], meaning(Binary::multiply, moved.cells[j], 2));
    }
  }
  const Array<int> result = s.output(x);
  s.compile().run();
  EXPECT_EQ(gather(result), expected.cells);
}

}  // namespace
}  // namespace selvage::test
