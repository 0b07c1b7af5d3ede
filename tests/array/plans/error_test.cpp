// Mistakes are refused where they are written, and on every rank.
#include <selvage/array/map.hpp>

#include "array/plans/planned.hpp"

namespace selvage::test {
namespace {

struct Difference {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return a - b; }
};

TEST(RecordErrors, MismatchedOperandsNameBothShapes) {
  Sketch s(MPI_COMM_WORLD, {4, 6});
  const Real turned = transpose(s.x);
  const auto both = testing::AllOf(testing::HasSubstr("4x6"), testing::HasSubstr("6x4"));
  EXPECT_THAT(error_of([&] { static_cast<void>(s.x + turned); }), both);
  EXPECT_THAT(error_of([&] { static_cast<void>(s.x > turned); }), both);
  EXPECT_THAT(error_of([&] { static_cast<void>(select(s.x > 0.0, 1.0, turned)); }), both);
  EXPECT_THAT(error_of([&] { static_cast<void>(map(Difference(), s.x, turned)); }), both);
  EXPECT_THAT(error_of([&] { static_cast<void>(update_slice(s.x, turned, {})); }), both);
  EXPECT_THAT(error_of([&] { static_cast<void>(broadcast(turned, s.grid)); }), both);
  EXPECT_THAT(error_of([&] { s.output(s.array, turned); }), both);
}

TEST(RecordErrors, WindowsMustFitTheirAxis) {
  Sketch s(MPI_COMM_WORLD, {16});
  EXPECT_ERROR("range 0:17, but 16 cells", multi_slice(s.x, {{0, 17}}, 0, 1, 1));
  EXPECT_ERROR("neither may be negative", multi_slice(s.x, {{0, 16}}, 0, -1, 1));
  EXPECT_ERROR("neither may be negative", multi_rotate(s.x, 0, 1, -1));
  EXPECT_ERROR("step 0", multi_slice(s.x, {{0, 16, 0}}, 0, 1, 1));
  EXPECT_ERROR("axis 1", multi_slice(s.x, {{0, 16}}, 1, 1, 1));
  EXPECT_ERROR("too short for left 2 + right 2", multi_slice(s.x, {{0, 3}}, 0, 2, 2));
}

TEST(RecordErrors, ShapesAndPermutationsMustSuitTheValue) {
  Sketch s(MPI_COMM_WORLD, {4, 6});
  EXPECT_ERROR("no permutation", transpose(s.x, {0, 0}));
  EXPECT_ERROR("no permutation", transpose(s.x, {0, 2}));
  EXPECT_ERROR("no permutation", transpose(s.x, {2, 1, 0}));
  EXPECT_ERROR("4x6 array has 24 cells, which do not make the shape 5x5", reshape(s.x, {5, 5}));
  EXPECT_ERROR("do not make the shape", reshape(s.x, {5, -1}));
  EXPECT_ERROR("reshape", reshape(std::tuple{s.x, s.x}, {Shape{24}}));
  EXPECT_ERROR("do not make the shape", reshape(std::tuple{s.x, s.x}, {Shape{24}, Shape{25}}));
  EXPECT_ERROR("only an axis of one cell", squeeze(s.x, 0));
  EXPECT_ERROR("the limit", expand_dims(reshape(s.x, {1, 1, 1, 1, 4, 6}), 0));
  EXPECT_ERROR("axis 2", sum(s.x, 2));
  EXPECT_ERROR("no cells", max(slice(s.x, {{0, 0}})));
  EXPECT_ERROR("3 values, but the 4x6 grid has 24 cells", s.constant(s.grid, Values(3)));
}

TEST(RecordErrors, StencilsAndWallsMustSuitTheValue) {
  Sketch s(MPI_COMM_WORLD, {4, 6});
  EXPECT_ERROR("open() is for a Halo alone", shift(s.x, 0, 1, Boundary::open()));
  EXPECT_ERROR("open() is for a Halo alone", neighbors(s.x, Stencil::star(1), Boundary::open()));
  EXPECT_ERROR("neighbors", neighbors(s.x, Stencil::offsets({Point{1, 0, 0}}), Boundary::edge()));
  EXPECT_ERROR("no axes", neighbors(sum(s.x), Stencil::star(1), Boundary::edge()));
}

TEST(RecordErrors, ValuesOfTwoProgramsDoNotMix) {
  Sketch mine(MPI_COMM_WORLD, {8});
  Sketch theirs(mine.array);
  EXPECT_ERROR("program", mine.x + theirs.x);
  EXPECT_ERROR("program", update_slice(mine.x, theirs.x, {}));
  EXPECT_ERROR("program", map(Difference(), mine.x, theirs.x));
  EXPECT_ERROR("program", mine.output(theirs.x));
  EXPECT_ERROR("program", mine.output(mine.array, theirs.x));
}

TEST(RecordErrors, AProgramStaysOnOneCommunicator) {
  on_ranks(size_of(), [](MPI_Comm comm) {
    Sketch s(MPI_COMM_WORLD, {8});
    const Array<double> foreign = counting(comm, 8);
    EXPECT_ERROR("communicator", s.input(foreign));
    EXPECT_ERROR("communicator", s.output(foreign, s.x));
    EXPECT_ERROR("communicator", s.full(foreign.grid(), 1.0));
    EXPECT_ERROR("communicator", broadcast(s.x, foreign.grid()));
  });
}

TEST(RecordErrors, AnArrayTakesOneOutput) {
  Sketch s(MPI_COMM_WORLD, {8});
  s.output(s.array, s.x + 1.0);
  EXPECT_ERROR("output", s.output(s.array, s.x + 2.0));
}

TEST(RecordErrors, LeaveTheProgramAsItWas) {
  Sketch s(MPI_COMM_WORLD, {16});
  EXPECT_ERROR("17", multi_slice(s.x, {{0, 17}}, 0, 1, 1));
  EXPECT_ERROR("output", s.output(s.array, slice(s.x, {{0, 3}})));
  EXPECT_EQ(s.looping(rotate(s.x, 0, 1), 2).cells[0], rotated_by(2));
}

TEST(RecordErrors, HandlesToNothingAreRefused) {
  Sketch s(MPI_COMM_WORLD, {8});
  EXPECT_THROW(static_cast<void>(s.x + Real()), Error);
  EXPECT_THROW(static_cast<void>(s.input(Array<double>())), Error);
  EXPECT_THROW(Parameter<double>().set(1), Error);
  EXPECT_THROW(Plan().run(), Error);
}

TEST(CompileErrors, AnUnknownRuleListsTheKnownOnes) {
  Sketch s(MPI_COMM_WORLD, {8});
  s.output(s.array, s.x + 1.0);
  EXPECT_ERROR("\"merge_rotate\"", s.compile({.disable = {"merge_rotate"}}));
  EXPECT_THAT(known_rules(),
              testing::IsSupersetOf({"merge_rotates", "block_steps", "multi_rotate_opt", "multi_slice_opt",
                                     "multi_rotate_licm", "multi_slice_licm"}));
  EXPECT_NO_THROW(static_cast<void>(s.compile({.disable = known_rules()})));
}

TEST(CompileErrors, StepsMustBeInRange) {
  Sketch s(MPI_COMM_WORLD, {8});
  s.output(s.array, s.x + 1.0);
  EXPECT_ERROR("steps_per_exchange is -1", s.compile({.steps_per_exchange = -1}));
  EXPECT_ERROR("steps_per_exchange is 257", s.compile({.steps_per_exchange = 257}));
  EXPECT_ERROR("-1", s.compile().run(-1));
}

TEST(CompileErrors, RanksThatDisagreeAllGetOne) {
  if (size_of() == 1) GTEST_SKIP() << "one rank always agrees";
  const bool odd_one = rank_in() == size_of() - 1;
  Sketch different(MPI_COMM_WORLD, {16});
  different.output(different.array, rotate(different.x, 0, odd_one ? 2 : 1));
  EXPECT_ERROR("rank", different.compile());

  Sketch same(MPI_COMM_WORLD, {16});
  same.output(same.array, rotate(same.x, 0, 1));
  EXPECT_ERROR("rank", same.compile({.steps_per_exchange = odd_one ? 2 : 1}));
  EXPECT_ERROR("rank", same.compile({.optimize = odd_one}));
  same.compile().run();
  EXPECT_EQ(gather(same.array), rotated_by(1));
}

}  // namespace
}  // namespace selvage::test
