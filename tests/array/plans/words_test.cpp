// Padding, joining, lists of points, series and operators on arrays: examples with NumPy's results, and
// mistakes.
#include <selvage/array/generate.hpp>
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

/// 0 1 2 over 3 4 5.
Array<double> two_rows() { return array_of(MPI_COMM_WORLD, counted({2, 3})); }

struct CentrePlusCell {
  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& w, double x) const { return w(0) + x; }
};

struct ScaledSum {
  KOKKOS_FUNCTION double operator()(double a, double b, int scale) const { return (a + b) * scale; }
};

struct SumAndDifference {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double a, double b) const { return {{a + b, a - b}}; }
};

TEST(Words, NegativeBoundsCountFromTheEnd) {
  const Array<double> x = array_of(MPI_COMM_WORLD, counted({8}));
  EXPECT_EQ(gather(slice(x, {{1, -1, 2}})), (Values{1, 3, 5}));
  EXPECT_EQ(gather(slice(x, {{-3, to_end}})), (Values{5, 6, 7}));
  EXPECT_EQ(gather(update_slice(x, 9, {{-8, -5}})), (Values{9, 9, 9, 3, 4, 5, 6, 7}));
  EXPECT_ERROR("range -9:3, but 8 cells", slice(x, {{-9, 3}}));
  EXPECT_ERROR("range -2:-3, but 8 cells", slice(x, {{-2, -3}}));
}

TEST(Words, ArraysArePaddedJoinedAndFlipped) {
  const Array<double> x = two_rows();
  EXPECT_EQ(gather(pad(x, {{0, 1}, {2, 0}}, Boundary::reflect())),
            (Values{2, 1, 0, 1, 2, 5, 4, 3, 4, 5, 2, 1, 0, 1, 2}));
  EXPECT_EQ(gather(pad(slice(x, {{1, 2}}), {{0, 0}, {7, 1}}, Boundary::periodic())),
            (Values{5, 3, 4, 5, 3, 4, 5, 3, 4, 5, 3}));
  for (const double constant : {7, 8})
    EXPECT_EQ(gather(pad(sum(x, 1), 1, Boundary::constant(constant))), (Values{constant, 3, 12, constant}));
  EXPECT_EQ(gather(pad(slice(x, {{0, 0}}), {{1, 0}, {0, 0}}, Boundary::constant(7))), (Values{7, 7, 7}));
  EXPECT_EQ(gather(concatenate({slice(x, {{}, {2, 3}}), x}, -1)), (Values{2, 0, 1, 2, 5, 3, 4, 5}));
  EXPECT_EQ(gather(stack({x, flip(x, 0)}, 2)), (Values{0, 3, 1, 4, 2, 5, 3, 0, 4, 1, 5, 2}));
}

TEST(Words, PointsAreTakenAndAddedToInTheirOrder) {
  const Array<double> x = two_rows();
  EXPECT_EQ(gather(take(x, {{1, 2}, {0, 1}, {-1, 0}, {0, 1}})), (Values{5, 1, 3, 1}));
  EXPECT_EQ(gather(take(x, {{0, 2}, {0, 1}, {-1, 0}, {0, 1}})), (Values{2, 1, 3, 1}));
  EXPECT_EQ(gather(take(x, {})), Values());
  const Array<double> amounts = array_of(MPI_COMM_WORLD, Dense<double>{{3}, {0x1p53, -0x1p53, 0.5}});
  EXPECT_EQ(gather(add_at(x, {{0, 1}, {0, 1}, {0, 1}}, amounts)), (Values{0, 0.5, 2, 3, 4, 5}));
  EXPECT_EQ(gather(add_at(x, {{1, 0}, {0, 0}}, 10)), (Values{10, 1, 2, 13, 4, 5}));

  using Triple = std::array<char, 3>;
  const auto triples =
      scatter(Grid(MPI_COMM_WORLD, {3}), std::vector<Triple>{{1, -2, 3}, {4, 5, -6}, {-7, 8, 9}});
  EXPECT_EQ(gather(take(triples, {{2}, {0}})), (std::vector<Triple>{{-7, 8, 9}, {1, -2, 3}}));
}

TEST(Words, OperatorsOnArraysRunAtOnceAndBroadcast) {
  const Array<double> x = two_rows();
  const Array<double> column = slice(x, {{}, {1, 2}});
  const Array<double> row = sum(x, 0);
  EXPECT_EQ(sum(x * x).item(), 55);
  EXPECT_EQ(gather(column * row), (Values{3, 5, 7, 12, 20, 28}));
  for (const int bound : {1, 3}) EXPECT_EQ(sum(cast<int>(x > bound)).item(), 5 - bound);
  EXPECT_EQ(gather(select(~(x > 3.0), -sqrt(x * x), scalar(MPI_COMM_WORLD, 9.0))),
            (Values{0, -1, -2, -3, 9, 9}));
  EXPECT_EQ(gather(update_slice(x, column, {{}, {1, 3}})), (Values{0, 1, 1, 3, 4, 4}));
  EXPECT_EQ(gather(map(ScaledSum(), x, row, 2)), (Values{6, 12, 18, 12, 18, 24}));
  EXPECT_EQ(gather(map(SumAndDifference(), x, column)[1]), (Values{-1, 0, 1, -1, 0, 1}));

  const std::array handles = {x, x};
  handles[0] += row;
  EXPECT_EQ(gather(handles[1]), (Values{3, 6, 9, 6, 9, 12}));
  const Array<bool> none;
  EXPECT_TRUE(!none && !(none || none));
}

TEST(Words, MistakesAreNamed) {
  Sketch s(MPI_COMM_WORLD, {4, 6});
  const Real row = sum(s.x, 0);
  EXPECT_ERROR("take: point 1 is (4, 0), which is no cell of the 4x6 array", take(s.x, {{0, 0}, {4, 0}}));
  EXPECT_ERROR("add_at: point 0 is (1), which is no cell", add_at(s.array, {Point{1}}, 1.0));
  EXPECT_ERROR("there are 2 points, but the values are 6", add_at(s.x, {{0, 0}, {1, 1}}, row));
  EXPECT_ERROR("no axes has no points", take(sum(s.x), {}));
  EXPECT_ERROR("part 0 is 4x6 and part 1 is 6; they may differ only on axis 0", concatenate({s.x, row}, 0));
  EXPECT_ERROR("they need equal shapes", stack({s.x, row}, 0));
  EXPECT_ERROR("concatenate: the list is empty", concatenate(Reals(), 0));
  EXPECT_ERROR("widths is -1", pad(s.x, -1, Boundary::edge()));
  EXPECT_ERROR("no cells to continue", pad(slice(s.x, {{0, 0}}), 1, Boundary::edge()));
  EXPECT_ERROR("it must have no axes", slice_at(s.x, 0, s.index(s.grid, 0)));
  EXPECT_ERROR("the value is 4x6, but the series is 4x6", s.record(Array<double>(s.grid), s.x));
  EXPECT_ERROR("given to neighbors is on a 6 grid",
               map(CentrePlusCell(), neighbors(row, Stencil::star(1), Boundary::edge()), s.x));
  if (size_of() > 1) {
    EXPECT_ERROR("take", take(s.array, {{rank_in() % 2, 0}}));
  }
}

TEST(Series, ARunThatWouldPassItsEndDoesNotStart) {
  Sketch s(MPI_COMM_WORLD, {8});
  const Array<double> series(Grid(MPI_COMM_WORLD, {5}));
  s.output(s.array, s.x + 1.0);
  s.record(series, max(s.x));
  EXPECT_ERROR("is an output already", s.record(series, min(s.x)));
  const Plan plan = s.compile();
  plan.run(3);
  EXPECT_ERROR("steps up to 6, but the 5 series has room for 5", plan.run(3));
  EXPECT_EQ(gather(series), (Values{7, 8, 9, 0, 0}));
  plan.run(2);
  EXPECT_EQ(gather(series), (Values{7, 8, 9, 10, 11}));
}

TEST(Series, AStepMayReadWhatEarlierOnesRecorded) {
  Sketch s(MPI_COMM_WORLD, {3});
  const Array<double> series(Grid(MPI_COMM_WORLD, {6, 3}));
  s.record(series, s.x);
  s.output(s.array, s.x + slice_at(s.input(series), 0, s.step() - 1));
  s.compile().run(6);
  EXPECT_EQ(gather(s.array), (Values{0, 13, 26}));  // Fibonacci's numbers
}

TEST(RunUntil, StopsAtAMultipleOrAtTheLimitAndHoistsOnce) {
  Sketch s(MPI_COMM_WORLD, {16});
  const Real next = s.x + rotate(s.other(1), 0, 5) * rotate(s.other(1), 0, 6) * 0.0 + 1.0;
  s.output(s.array, next);
  const Array<bool> done = s.output(min(next) >= 8.0);
  const Plan plan = s.compile();
  EXPECT_EQ(plan.run_until(done, {.every = 3, .at_most = 4}), 4);
  EXPECT_FALSE(done.item());
  const Traffic before = traffic(MPI_COMM_WORLD);
  EXPECT_EQ(plan.run_until(done, {.every = 3}), 6);
  EXPECT_EQ((traffic(MPI_COMM_WORLD) - before).exchanges,
            plan.traffic(3).exchanges + (size_of() > 1 ? 1 : 0));
  EXPECT_EQ(plan.run_until(done), 1);
  EXPECT_EQ(plan.run_until(done, {.at_most = 0}), 0);
  EXPECT_EQ(gather(s.array), span_of(11, 27));
  EXPECT_ERROR("every is 0", plan.run_until(done, {.every = 0}));
  EXPECT_ERROR("does not write that array", plan.run_until(scalar(MPI_COMM_WORLD, true)));
  EXPECT_ERROR("it needs an array with 0 axes", plan.run_until(Array<bool>(s.grid)));
}

}  // namespace
}  // namespace selvage::test
