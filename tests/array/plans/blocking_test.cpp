// Several steps of local stencils share one deeper exchange.
#include <malloc.h>

#include <selvage/array/map.hpp>

#include "array/plans/cache_size.hpp"
#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

Real diffused(const Real& u, const Boundaries& walls = {}) {
  Real next = 0.3 * u;
  for (int axis = 0; axis < u.axes(); ++axis) {
    next += 0.11 * shift(u, axis, 1, walls);
    next += 0.13 * shift(u, axis, -1, walls);
  }
  return next;
}

TEST(Blocking, TenStepsInFoursTakeThreeExchanges) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {64});
    const auto run = s.looping(diffused(s.x), 10, {.steps_per_exchange = 4});
    EXPECT_EQ(run.sent.exchanges, 3);
    EXPECT_TRUE(run.within(3, 24, 96));
    EXPECT_EQ(run.fired("block_steps"), 1) << run.text;
  });
}

TEST(Blocking, AHaloMayBeDeeperThanAShardOrTheAxis) {
  on_ranks(4, [](MPI_Comm comm) {
    for (const Index k : {3, 8, 20}) {
      Sketch s(comm, {7});
      EXPECT_EQ(s.looping(diffused(s.x), 2 * k, {.steps_per_exchange = k}).sent.exchanges, 2);
    }
  });
}

TEST(Blocking, WallsApplyInEveryStep) {
  const Boundary walls[] = {
      Boundary::constant(5),           Boundary::edge(),
      Boundary::symmetric(),           Boundary::reflect(),
      Boundary::symmetric().negated(), Boundary::sides(Boundary::edge(), Boundary::constant(-1))};
  for (const Boundary& wall : walls) {
    Sketch s(MPI_COMM_WORLD, {14, 12});
    const auto run = s.looping(diffused(s.x, wall), 7, {.steps_per_exchange = 3});
    EXPECT_LE(run.sent.exchanges, 3) << run.text;
  }
}

TEST(Blocking, TakesAnInteriorThatIsWrittenWithSlices) {
  Sketch s(MPI_COMM_WORLD, {20, 18});
  const Reals rows = multi_slice(s.x, {{0, 20}, {1, 17}}, 0, 1, 1);
  const Reals columns = multi_slice(s.x, {{1, 19}, {0, 18}}, 1, 1, 1);
  const Real inside = 0.3 * rows[1] + 0.11 * rows[0] + 0.13 * rows[2] + 0.17 * columns[0] + 0.19 * columns[2];
  const auto run = s.looping(update_slice(s.x, inside, {{1, 19}, {1, 17}}), 8, {.steps_per_exchange = 4});
  EXPECT_LE(run.sent.exchanges, 2) << run.text;
}

TEST(Blocking, EachStepOfABlockHasItsOwnNumber) {
  Sketch s(MPI_COMM_WORLD, {20});
  const auto run = s.looping(rotate(s.x, 0, 1) + cast<double>(s.step()), 10, {.steps_per_exchange = 4});
  EXPECT_EQ(run.cells[0], rolled(counted({20}, 45), 0, 10).cells);
  EXPECT_LE(run.sent.exchanges, 3) << run.text;
}

TEST(Blocking, TilesOfAnySizeGiveTheSameBits) {
  for (const Ints& shape : {Ints{3000}, Ints{70, 150}, Ints{18, 20, 40}, Ints{12, 3, 5, 30}}) {
    for (const Index bytes : {256, 8192, 65536, 0}) {
      for (const Index k : {0, 3}) {
        SCOPED_TRACE(testing::Message() << Shape(shape) << ", cache of " << bytes << ", k = " << k);
        const CacheSize cache(bytes);
        Sketch s(MPI_COMM_WORLD, shape);
        static_cast<void>(s.looping(diffused(s.x), 7, {.steps_per_exchange = k}));
      }
    }
  }
}

struct TimesTwo {
  KOKKOS_FUNCTION double operator()(double cell) const { return 2 * cell; }
};

/// The next `x` is computed a plane ahead of its reader, and so of the kernel that reads the old one.
TEST(Blocking, OldStateOutlastsAResultThatRunsAhead) {
  const CacheSize cache(2048);
  for (const bool reads_first : {false, true}) {
    Sketch s(MPI_COMM_SELF, {12, 8});
    Real old;
    if (reads_first) old = map(TimesTwo(), s.x);
    const Real next = map(TimesTwo(), s.other(100));
    if (!reads_first) old = map(TimesTwo(), s.x);
    s.output(s.array, next);
    const Array<double> both = s.output(old + shift(next, 0, 1, Boundary::edge()));
    const auto run = planned<double>(s, {s.array, both});
    EXPECT_EQ(run.cells[0],
              cellwise<double>({12, 8}, [](Index i) { return static_cast<double>(2 * (100 + i)); }).cells);
    EXPECT_EQ(run.cells[1], cellwise<double>({12, 8}, [](Index i) {
                              return static_cast<double>(2 * i + 2 * (100 + (i < 88 ? i + 8 : i)));
                            }).cells);
  }
}

TEST(Blocking, OneStepPerExchangeTurnsItOff) {
  on_ranks(2, [](MPI_Comm comm) {
    for (const CompileOptions& options : {single_steps, CompileOptions{.disable = {"block_steps"}}}) {
      Sketch s(comm, {64});
      const auto run = s.looping(diffused(s.x), 10, options);
      EXPECT_EQ(run.sent.exchanges, 10);
      EXPECT_EQ(run.fired("block_steps"), 0) << run.text;
    }
  });
}

TEST(Blocking, ExplainNamesTheStepsPerExchange) {
  Sketch s(MPI_COMM_WORLD, {64});
  EXPECT_THAT(s.looping(diffused(s.x), 7, {.steps_per_exchange = 7}).text, testing::HasSubstr("7 steps"));
}

TEST(Blocking, ExplainSaysWhyAReductionInTheLoopPreventsIt) {
  Sketch s(MPI_COMM_WORLD, {64});
  const auto run = s.looping(diffused(s.x) / max(s.x), 5, {.steps_per_exchange = 4});
  EXPECT_EQ(run.fired("block_steps"), 0) << run.text;
  EXPECT_THAT(run.text, testing::HasSubstr("reduction"));
}

struct FivePoints {
  KOKKOS_FUNCTION double operator()(const selvage::Window<double>& u) const {
    return 0.5 * u(0, 0) + 0.125 * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1));
  }
};

/// Rows long enough for aligned loops and prefetching, and tiles enough for every thread.
TEST(Blocking, WideTilesGiveTheBitsOfAPlainLoop) {
  const Index rows = 150;
  const Index columns = 2501;
  std::vector<double> expected(rows * columns);
  for (Index i = 0; i < rows * columns; ++i) expected[i] = static_cast<double>(i * i % 1013) / 7;
  const std::vector<double> start = expected;
  for (int step = 0; step < 5; ++step) {
    const std::vector<double> old = expected;
    const auto at = [&](Index i, Index j) {
      return old[(i + rows) % rows * columns + std::clamp<Index>(j, 0, columns - 1)];
    };
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) {
        expected[i * columns + j] =
            0.5 * at(i, j) + 0.125 * (at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1));
      }
    }
  }
  const CacheSize cache(65536);
  for (const Index steps : {1, 3}) {
    const Array<double> u = scatter(Grid(MPI_COMM_WORLD, {rows, columns}), start);
    Program program;
    program.output(u, map(FivePoints(), neighbors(program.input(u), Stencil::star(1),
                                                  {Boundary::periodic(), Boundary::edge()})));
    program.compile({.steps_per_exchange = steps}).run(5);
    EXPECT_TRUE(gather(u) == expected) << steps << " steps per exchange";
  }
}

TEST(Blocking, APlanForALongAxisTakesLessMemoryThanHalfOfItsArray) {
  const auto heap = [] { return static_cast<Index>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const Index cells = Index{1} << 22;
  const Index cache_bytes = 1 << 20;
  const CacheSize cache(cache_bytes);
  const Array<double> u(Grid(MPI_COMM_WORLD, {cells * size_of()}));
  Program program;
  program.output(u, diffused(program.input(u)));
  const Index before = heap();
  Plan plan = program.compile();
  plan.run(1);
  const Index rings = cache_bytes * Kokkos::DefaultHostExecutionSpace().concurrency();
  EXPECT_LT(heap() - before, cells * Index{sizeof(double)} / 2 + rings);
}

}  // namespace
}  // namespace selvage::test
