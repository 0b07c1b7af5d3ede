// Without NDEBUG, windows check what a functor reads. This file is a program of its own.
#undef NDEBUG

#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

/// Reads the diagonal neighbour only at a cell that holds `trigger`.
struct Trespasser {
  double trigger;

  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& w) const {
    return w(0, 0) == trigger ? w(1, 1) : w(1, 0);
  }
};

Plan trespassing(Sketch<>& s, const Stencil& stencil, double trigger, const CompileOptions& options) {
  s.output(s.array, map(Trespasser{trigger}, neighbors(s.x, stencil, Boundary::periodic())));
  return s.compile(options);
}

TEST(Guard, OneReadOutsideTheStencilThrowsOnEveryRank) {
  for (const CompileOptions& options :
       {CompileOptions{.optimize = false}, single_steps, {.steps_per_exchange = 3}}) {
    Sketch s(MPI_COMM_WORLD, {10, 10});
    const Plan plan = trespassing(s, Stencil::star(1), 99, options);
    EXPECT_ERROR("stencil", plan.run(3));
  }
}

TEST(Guard, AGapInTheStencilIsOutsideIt) {
  Sketch s(MPI_COMM_WORLD, {10, 10});
  const Plan plan = trespassing(s, Stencil::offsets({Point{0, 0}, Point{2, 0}}), -1, {});
  EXPECT_ERROR("stencil", plan.run());
}

TEST(Guard, TooFewNumbersInAnOffsetAreNamed) {
  Sketch s(MPI_COMM_WORLD, {6, 6, 6});
  EXPECT_ERROR("its window has 3 axes", trespassing(s, Stencil::box(1), -1, {}).run());
}

TEST(Guard, ReadsInsideTheStencilPass) {
  Sketch s(MPI_COMM_WORLD, {10, 10});
  trespassing(s, Stencil::star(1), -1, {}).run(3);
  EXPECT_EQ(gather(s.array), rolled(counted({10, 10}), 0, 3).cells);
}

}  // namespace
}  // namespace selvage::test
