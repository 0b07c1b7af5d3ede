// State, what leaves the loop, and transposes across its back edge.
#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

TEST(Loops, AnInvariantIsExchangedOncePerRun) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s{Array<double>(Grid(comm, {16}))};
    const Real c = s.other(0);
    const auto run = s.looping(s.x + rotate(c, 0, 1) + rotate(c, 0, -1), 10);
    EXPECT_EQ(run.cells[0],
              (Values{160, 20, 40, 60, 80, 100, 120, 140, 160, 180, 200, 220, 240, 260, 280, 140}));
    EXPECT_TRUE(run.within(1, 8, 8));
  });
}

TEST(Loops, NoStepsWriteAndSendNothing) {
  Sketch s(MPI_COMM_WORLD, {16});
  const Array<double> last = s.output(s.x + 1.0);
  s.output(s.array, s.x + rotate(s.other(100), 0, 1));
  const auto run = planned<double>(s, {s.array, last}, 0);
  EXPECT_EQ(run.cells, (std::vector{span_of(0, 16), Values(16, 0)}));
  EXPECT_TRUE(run.is_silent());
}

TEST(Loops, StateIsExchangedInEveryStep) {
  on_ranks(4, [](MPI_Comm comm) {
    Values pulse(16);
    pulse[0] = 1;
    Sketch s(scatter(Grid(comm, {16}), pulse));
    const auto run = s.looping(rotate(s.x, 0, 1) + rotate(s.x, 0, -1), 10);
    EXPECT_EQ(run.cells[0], (Values{252, 0, 210, 0, 120, 0, 46, 0, 20, 0, 46, 0, 120, 0, 210, 0}));
    EXPECT_EQ(run.sent, costing(10, 80, 80));
  });
}

TEST(Loops, AStepReadsAllItsInputsBeforeItWritesAny) {
  Sketch s(MPI_COMM_WORLD, {7});
  const Array<double> partner = array_of(MPI_COMM_WORLD, counted({7}, 100));
  s.output(s.array, s.input(partner));
  s.output(partner, s.x);
  EXPECT_EQ(planned<double>(s, {s.array, partner}, 3).cells, (std::vector{span_of(100, 107), span_of(0, 7)}));
}

TEST(Loops, OtherOutputsAreThoseOfTheLastStep) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {16});
    const Array<double> last = s.output(rotate(s.x, 0, 1));
    s.output(s.array, s.x + 1.0);
    const auto run = planned<double>(s, {s.array, last}, 10);
    EXPECT_EQ(run.cells, (std::vector{span_of(10, 26), rolled(counted({16}, 9), 0, 1).cells}));
    EXPECT_TRUE(run.within(1, 4, 4));
  });
}

TEST(Loops, EachRunSeesEditsAndNewParameters) {
  Sketch s(MPI_COMM_WORLD, {6});
  const Array<double> source(s.grid);
  const Parameter<double> gain = s.parameter(1.0);
  const Array<double> result = s.output(rotate(s.input(source), 0, 1) + gain);
  const Plan plan = s.compile();
  plan.run(2);
  EXPECT_EQ(gather(result), Values(6, 1));
  copy(s.array, source);
  gain.set(10);
  plan.run(2);
  EXPECT_EQ(gather(result), (Values{11, 12, 13, 14, 15, 10}));
}

TEST(Loops, TheStepCountGoesOnAcrossRunsAndCanBeSet) {
  const Array<Index> total(Grid(MPI_COMM_WORLD, {3}));
  Program program;
  program.output(total, program.input(total) + program.step());
  const Plan plan = program.compile();
  plan.run(3);
  plan.run(2);
  EXPECT_EQ(plan.steps(), 5);
  EXPECT_EQ(gather(total), Ints(3, 10));
  plan.set_steps(100);
  plan.run(2);
  EXPECT_EQ(plan.steps(), 102);
  EXPECT_EQ(gather(total), Ints(3, 211));
}

TEST(Loops, APlanIgnoresWhatIsRecordedAfterIt) {
  Sketch s(MPI_COMM_WORLD, {6});
  s.output(s.array, s.x + 1.0);
  const Plan early = s.compile();
  const Array<double> late = s.output(s.x + 10.0);
  early.run();
  EXPECT_EQ(gather(late), Values(6, 0));
  s.compile().run();
  EXPECT_EQ(gather(late), span_of(11, 17));
}

TEST(Transposes, AroundAStencilLeaveTheLoop) {
  on_ranks(4, [](MPI_Comm comm) {
    Sketch s(comm, {8, 8}, {.ranks = {2, 2}});
    const Real t = transpose(s.x);
    const Real f =
        rotate(t, 0, 1) + 2.0 * rotate(t, 0, -1) + 3.0 * rotate(t, 1, 1) + rotate(t, 1, -1) - 4.0 * t;
    const auto run = s.looping(transpose(f), 5);
    EXPECT_TRUE(run.within(5, 5 * 8, 5 * 64));
    EXPECT_EQ(run.fired("carry_transposes"), 1) << run.text;
  });
}

TEST(Transposes, OfThreeUnequalAxesLeaveTheLoop) {
  Sketch s(MPI_COMM_WORLD, {3, 4, 5});
  const auto run = s.looping(transpose(rotate(transpose(s.x, {1, 2, 0}), 0, 1) + 1.0, {2, 0, 1}), 3);
  EXPECT_EQ(run.cells[0], rolled(counted({3, 4, 5}, 3), 1, 3).cells);
  EXPECT_EQ(run.fired("carry_transposes"), 1) << run.text;
}

TEST(Transposes, OfAReshapeOfStateArePlannedAndCycle) {
  for (const Index steps : {1, 4}) {
    Sketch s(MPI_COMM_WORLD, {2, 3});
    const Array<double> turned = s.output(transpose(s.x));
    s.output(s.array, transpose(reshape(s.x, {3, 2})));
    const auto run = planned<double>(s, {s.array, turned}, steps);
    EXPECT_EQ(run.cells[0], (steps == 1 ? Values{0, 2, 4, 1, 3, 5} : span_of(0, 6)));
    EXPECT_EQ(run.cells[1], (steps == 1 ? Values{0, 3, 1, 4, 2, 5} : Values{0, 4, 3, 2, 1, 5}));
  }
}

TEST(Transposes, OfSquareStateAlternate) {
  for (Index steps = 0; steps < 5; ++steps) {
    Sketch s(MPI_COMM_WORLD, {5, 5});
    const Ints order = steps % 2 == 0 ? Ints{0, 1} : Ints{1, 0};
    EXPECT_EQ(s.looping(transpose(s.x), steps, {}).cells[0], permuted(counted({5, 5}), order).cells);
  }
}

TEST(Transposes, CommuteWithRotationsAtNoCost) {
  Sketch a(MPI_COMM_WORLD, {4, 6}, {.ranks = {0, 1}});
  Sketch b(a.array);
  const auto after = a.giving({transpose(rotate(a.x, 0, 1))});
  const auto before = b.giving({rotate(transpose(b.x), 1, 1)});
  EXPECT_EQ(after.cells[0], permuted(rolled(counted({4, 6}), 0, 1), {1, 0}).cells);
  EXPECT_EQ(before.cells, after.cells);
  EXPECT_EQ(before.sizes[0], shard_sizes(a.grid));
  EXPECT_EQ(before.sizes, after.sizes);
  EXPECT_EQ(before.sent, after.sent);
  EXPECT_TRUE(after.within(1, 4, 24));
}

}  // namespace
}  // namespace selvage::test
