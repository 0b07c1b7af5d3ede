// Stencils and shifts that reach across many images of a small array.
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

/// A weighted sum of every cell of a box, which `read(offset)` gives.
struct WeightedBox {
  int axes;
  Index radius;

  template <class Read>
  KOKKOS_FUNCTION double operator()(const Read& read) const {
    Point offset;
    for (int a = 0; a < axes; ++a) offset.push_back(-radius);
    double total = 0;
    for (Index i = 0; offset[0] <= radius; ++i) {
      total += static_cast<double>(i % 11 + 1) * read(offset);
      for (int a = axes - 1; ++offset[a] > radius && a > 0; --a) offset[a] = -radius;
    }
    return total;
  }
};

/// Checks every cell, and returns how often compiling allocated.
Index expect_weighted_box(const Ints& shape, Index radius, const Side& side) {
  SCOPED_TRACE(testing::Message() << Shape(shape) << " with radius " << radius << " and pad "
                                  << static_cast<int>(side.pad));
  const WeightedBox weighted{static_cast<int>(shape.size()), radius};
  const Dense<double> x = counted(shape, 1);
  Program program;
  const Real input = program.input(array_of(MPI_COMM_WORLD, x));
  const Array<double> result =
      program.output(map(weighted, neighbors(input, Stencil::box(radius), boundary_of(side))));
  const Index before = allocations();
  const Plan plan = program.compile();
  const Index allocated = allocations() - before;
  plan.run();

  std::vector<std::vector<Landing>> landings(shape.size());
  for (std::size_t a = 0; a < shape.size(); ++a) {
    for (Index i = -radius; i < shape[a] + radius; ++i) landings[a].push_back(land(i, shape[a], side));
  }
  Values expected;
  for (const Ints& cell : indices_of(shape)) {
    std::vector<double> window = {1};  // signed positions in x, counted from 1
    for (std::size_t a = 0; a < shape.size(); ++a) {
      for (const double outer : std::exchange(window, {})) {
        for (const auto& [index, negate] : std::span(landings[a]).subspan(cell[a], 2 * radius + 1)) {
          const double position =
              (std::abs(outer) - 1) * static_cast<double>(shape[a]) + static_cast<double>(*index + 1);
          window.push_back((outer < 0) != negate ? -position : position);
        }
      }
    }
    double& total = expected.emplace_back();
    for (std::size_t i = 0; i < window.size(); ++i) total += static_cast<double>(i % 11 + 1) * window[i];
  }
  EXPECT_EQ(gather(result), expected);
  return allocated;
}

TEST(FarReach, OfAWindowGivesEveryImage) {
  for (const Side& side : {Side{Pad::wrap}, Side{Pad::reflect}, Side{Pad::symmetric, true}}) {
    expect_weighted_box({3}, 2047, side);
    expect_weighted_box({3, 2}, 9, side);
    expect_weighted_box({3, 2}, 70, side);
  }
  expect_weighted_box({2, 2, 2, 2, 2}, 4, {Pad::wrap});
}

TEST(FarReach, OfAWindowCostsNothingForEachImage) {
  EXPECT_LT(expect_weighted_box({2, 2, 2}, 25, {Pad::reflect}), 52 * 52 * 52 / 2);
}

TEST(FarReach, OfAWindowThatCannotFitInMemoryIsRefusedBeforePlanning) {
  for (const int axes : {4, 6}) {
    Program program;
    const Real x = program.input(array_of(MPI_COMM_WORLD, counted(Ints(axes, 2))));
    program.output(map(WeightedBox{axes, 2047}, neighbors(x, Stencil::box(2047), Boundary::reflect())));
    const Index before = allocations();
    EXPECT_ERROR("program.compile: a stencil spans 4095x4095x4095x4095", program.compile());
    EXPECT_LT(allocations() - before, 1000);
  }
}

TEST(FarReach, OfAShiftOfOneCellInANegatedReflectionGivesItsNegative) {
  const Array<double> x = array_of(MPI_COMM_WORLD, counted({1, 3}, 1));
  const Boundary wall = Boundary::reflect().negated();
  for (const Index amount : {Index{1}, Index{2}, Index{-1}, Index{-4}, Index{1} << 62}) {
    EXPECT_EQ(gather(shift(x, 0, amount, wall)), (Values{-1, -2, -3}));
    Program program;
    const Real once = shift(program.input(x), 0, amount, wall);
    const std::vector results = {program.output(once + 1.0), program.output(shift(once, 0, amount, wall))};
    EXPECT_EQ(planned(program, results).cells, (std::vector<Values>{{0, -1, -2}, {1, 2, 3}}));
  }
}

}  // namespace
}  // namespace selvage::test
