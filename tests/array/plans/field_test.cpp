// Plans that work on a caller's own ghosted views. The random programs use such views too.
#include "array/plans/ghosted.hpp"
#include "array/plans/planned.hpp"

#include "support/errors.hpp"

namespace selvage::test {
namespace {

const Ints field_shape = {11, 13};

Values cells_of(const Field& field, const Ints& extents = field_shape) {
  const Array<double> array(Grid(MPI_COMM_WORLD, extents));
  copy(field, array);
  return gather(array);
}

void fill(const Field& field, const Dense<double>& cells) { copy(array_of(MPI_COMM_WORLD, cells), field); }

Index count_of(const Ghosted<double>& u, double value) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u.memory);
  return std::count(host.data(), host.data() + host.size(), value);
}

TEST(PlanOnFields, StepsTheOwnedCellsInPlaceAndTouchesNothingElse) {
  const Grid grid(MPI_COMM_WORLD, field_shape);
  for (const Index steps_per_exchange : {1, 3}) {
    for (const Ghosted<double>& u : {Ghosted<double>(grid, 1, {1, 0}), Ghosted<double>(grid, 2, {0, 1}),
                                     Ghosted<double>(grid, 1, {1, 0}, 3)}) {
      Kokkos::deep_copy(u.memory, -7.0);
      Dense<double> expected = counted(field_shape);
      fill(u.field(), expected);
      Program program;
      const Real x = program.input<double>(u.field());
      program.output(u.field(), rotate(x, 0, 1) + rotate(x, 1, -2));
      program.compile({.steps_per_exchange = steps_per_exchange}).run(7);
      for (int step = 0; step < 7; ++step) {
        const Dense<double> down = rolled(expected, 0, 1);
        const Dense<double> right = rolled(expected, 1, -2);
        expected = cellwise<double>(field_shape, [&](Index i) { return down.cells[i] + right.cells[i]; });
      }
      EXPECT_EQ(cells_of(u.field()), expected.cells);
      EXPECT_EQ(count_of(u, -7.0), static_cast<Index>(u.memory.size()) - grid.owned().size());
    }
  }
}

TEST(PlanOnFields, ReducesAndReshapesThem) {
  const Ghosted<double> u(Grid(MPI_COMM_WORLD, field_shape), 1, {0, 1});
  const Ghosted<double> flat(Grid(MPI_COMM_WORLD, {11 * 13}), 1, {0}, 2);
  const Ghosted<double> sums(Grid(MPI_COMM_WORLD, {11}), 1, {0}, 2);
  fill(u.field(), counted(field_shape));
  Program program;
  const Real x = program.input<double>(u.field());
  program.output(flat.field(), reshape(x, {-1}));
  program.output(sums.field(), sum(x, 1));
  program.compile().run();
  EXPECT_EQ(cells_of(flat.field(), {11 * 13}), span_of(0, Index{11} * 13));
  EXPECT_EQ(cells_of(sums.field(), {11}),
            cellwise<double>({11}, [](Index i) { return static_cast<double>(13 * 13 * i + 78); }).cells);
}

TEST(PlanOnFields, TheMembersOfAnArrayOfStructsAreSeparateFields) {
  const Ghosted<double> pairs(Grid(MPI_COMM_WORLD, field_shape), 1, {1, 0}, 2);
  fill(pairs.field(0), counted(field_shape));
  fill(pairs.field(1), counted(field_shape, 1000));
  Program program;
  program.output(pairs.field(0), program.input<double>(pairs.field(1)));
  program.output(pairs.field(1), rotate(program.input<double>(pairs.field(0)), 0, 1));
  program.compile().run(3);
  EXPECT_EQ(cells_of(pairs.field(0)), rolled(counted(field_shape, 1000), 0, 1).cells);
  EXPECT_EQ(cells_of(pairs.field(1)), rolled(counted(field_shape), 0, 2).cells);
}

TEST(PlanOnFields, OtherAxesAndTheLastFaceArePartOfTheValue) {
  const Halo halo(Grid(MPI_COMM_WORLD, {9}), Stencil::box(1), Boundary::edge());
  const View<double, 2> faces("faces", 3, halo.extents()[0] + 1);
  const Field field = halo.of(faces).axes({1}).staggered(0);
  fill(field, counted({3, 10}));
  Program program;
  const Real x = program.input<double>(field);
  EXPECT_EQ(x.shape(), Shape({3, 10}));
  program.output(field, rotate(rotate(x, 0, 1), 1, 1));
  program.compile().run(2);
  EXPECT_EQ(cells_of(field, {3, 10}), rolled(rolled(counted({3, 10}), 0, 2), 1, 2).cells);
}

TEST(PlanOnFields, FacesMayBeSliced) {
  const Halo halo(Grid(MPI_COMM_WORLD, {9}), Stencil::box(1), Boundary::edge());
  const View<double, 1> faces("faces", halo.extents()[0] + 1);
  const Field field = halo.of(faces).staggered(0);
  fill(field, counted({10}));
  Program program;
  const Real x = program.input<double>(field);
  const Array<double> sums = program.output(slice(x, {{1, to_end}}) + slice(x, {{0, -1}}));
  program.compile().run();
  EXPECT_EQ(gather(sums), (Values{1, 3, 5, 7, 9, 11, 13, 15, 17}));
}

TEST(PlanOnFields, RanksWithNoCellsMayGiveNullViews) {
  Ints sizes(size_of(), 0);
  sizes.back() = 5;
  const Grid grid(MPI_COMM_WORLD, {5}, {.sizes = {sizes}});
  const Ghosted<double> u(grid, 1, {0});
  const Ghosted<double> v(grid, 1, {0});
  const auto field = [&](const Ghosted<double>& some) {
    return grid.owned().empty() ? some.halo.of(View<double, 1>()) : some.field();
  };
  fill(field(u), counted({5}));
  Program program;
  const Real x = program.input<double>(field(u));
  program.output(field(u), x + 1);
  program.output(field(v), x);
  program.compile().run(3);
  EXPECT_EQ(cells_of(field(u), {5}), span_of(3, 8));
  EXPECT_EQ(cells_of(field(v), {5}), span_of(2, 7));
}

TEST(PlanOnFields, MistakesAreErrorsOnEveryRank) {
  const Grid grid(MPI_COMM_WORLD, field_shape);
  const Ghosted<double> u(grid, 1, {1, 0});
  const auto compiled = [&](const Field& from, const std::vector<Field>& to) {
    Program program;
    for (const Field& field : to) program.output(field, program.input<double>(from) + 1);
    return program.compile();
  };
  const bool is_last = rank_in() == size_of() - 1;
  Ghosted<double> short_view = u;
  short_view.extents[0] -= is_last ? 1 : 0;
  EXPECT_ERROR("so it must be", compiled(short_view.field(), {u.field()}));
  EXPECT_ERROR("overlaps another field", compiled(u.field(), {u.field(is_last ? 1 : 0)}));
  EXPECT_ERROR("is an output twice", compiled(u.field(), {u.field(), u.field()}));
  EXPECT_ERROR(
      "is const",
      compiled(u.field(), {u.halo.of(static_cast<const double*>(u.memory.data()), u.extents).on_device()}));
  Program program;
  EXPECT_ERROR("the field holds float64, but the value is to hold float32", program.input<float>(u.field()));
  EXPECT_ERROR("convert the value with cast", program.output(u.field(), program.full(grid, 1)));
  EXPECT_ERROR("they need equal shapes", program.output(u.field(), transpose(program.full(grid, 1.0))));
}

}  // namespace
}  // namespace selvage::test
