// The released spellings, argument orders and defaults. What compiles here must go on compiling, and keep its
// meaning, so add to this file but do not change it.
#include <functional>
#include <numeric>
#include <selvage/selvage.hpp>
#include <span>
#include <sstream>

#include "scenery.hpp"

namespace selvage::test {
namespace {

using Interface = InNewFolder;
using testing::ElementsAre;

static_assert(std::is_base_of_v<std::runtime_error, Error> && std::is_same_v<Index, std::int64_t>);
static_assert(std::is_same_v<decltype(view<2>(Array<float>()))::array_layout, Kokkos::LayoutRight>);

template <class X, class Scalar>
concept Scales = requires(X x, Scalar k) { k* x; };
static_assert(Scales<Value<float>, double> && Scales<Value<double>, int> && !Scales<Value<int>, double>);

static_assert(!Scales<Value<float>, Value<double>>);
static_assert(!std::is_constructible_v<Array<double>, Array<float>> &&
                  !std::is_constructible_v<Value<double>, Value<float>>,
              "a handle must not read cells as another type");

template <class X, class Axis>
concept SumsAlong = requires(X x, Axis axis) { selvage::sum(x, axis); };
static_assert(SumsAlong<Array<double>, std::size_t> && !SumsAlong<Array<double>, double>);

TEST_F(Interface, OptionsKeepTheirOrderAndDefaults) {
  const CompileOptions given{false, true, {"merge_rotates"}, 3};
  EXPECT_EQ(std::tuple(given.optimize, given.reassociate, given.disable.size(), given.steps_per_exchange),
            std::tuple(false, true, 1U, 3));
  const CompileOptions none;
  EXPECT_EQ(std::tuple(none.optimize, none.reassociate, none.disable.size(), none.steps_per_exchange),
            std::tuple(true, false, 0U, 0));
  const GridOptions cuts{{2}, {{3, 4}}};
  EXPECT_EQ(std::tuple(cuts.ranks[0], cuts.sizes[0][1]), std::tuple(2, 4));
  const ReadOptions reading{true, -1, cuts};
  EXPECT_EQ(std::tuple(reading.unpack, *reading.step, ReadOptions().unpack), std::tuple(true, -1, false));
  const Traffic sent{1, 2, 3};
  EXPECT_EQ(std::tuple(sent.exchanges, sent.messages, sent.bytes), std::tuple(1, 2, 3));
}

TEST_F(Interface, ShapesTakeAnyIntegersAndEarlierRanksTheRemainder) {
  const Grid rows(MPI_COMM_WORLD, {std::size_t{7}, short{4}}, {.ranks = {0, 1}});
  EXPECT_EQ(rows, Grid(MPI_COMM_WORLD, std::vector<unsigned>{7, 4}, {.ranks = {size_of(), 0}}));
  const Box own = rows.owned();
  EXPECT_EQ(own.extent(0), 7 / size_of() + (rank_in() < 7 % size_of() ? 1 : 0));
  EXPECT_EQ(own.size(), own.extent(-1) * (own.hi[0] - own.lo[0]));
  EXPECT_EQ(Grid::adopt(MPI_COMM_WORLD, Box{.lo = {own.lo[0], 0}, .hi = {own.hi[0], 4}}), rows);
  EXPECT_THAT((std::ostringstream() << own << rows.shape()).str(), testing::HasSubstr("7"));
}

/// Every movement and reduction, of an Array or a Value of 0 to 7.
template <class X>
std::vector<X> operations_on(const X& x) {
  const X rows = reshape(x, {2, 4});
  const auto [tall, wide] = reshape(std::tuple{x, rows}, {{8, 1}, {1, 8}});
  const std::vector<X> rotated = multi_rotate(x, 0, 2, 1);
  const std::vector<X> sliced = multi_slice(x, {{0, 8, 2}}, -1, 2, 1);
  return {rotate(x, -1, 11), rotated.front(), rotated.back(), sliced.front(), sliced.back(),
          slice(rows, {{}, {1, 4, 2}}), shift(x, 0, 2, Boundary::constant(9)),
          shift(x, 0, -2, Boundary::sides(Boundary::reflect().negated(), Boundary::edge())),
          update_slice(x, slice(x, {{6, 8}}), {{0, 4, 2}}), transpose(rows, {1, 0}), sum(tall, 0),
          prod(rows, -1), min(squeeze(wide, 0)), max(expand_dims(x, 0), 1),
          sum(broadcast(x, Grid(MPI_COMM_WORLD, {3, 8})), 0),
          // With the cell type given, an operand may be in braces, or of a type that converts.
          selvage::rotate<double>(std::cref(x), 0, 1), selvage::slice<double>({x}, {{0, 1}})};
}

TEST_F(Interface, OperationsMeanTheSameAtOnceAndRecorded) {
  const std::vector<Values> expected = {{3, 4, 5, 6, 7, 0, 1, 2},
                                        {2, 3, 4, 5, 6, 7, 0, 1},
                                        {7, 0, 1, 2, 3, 4, 5, 6},
                                        {0, 2, 4},
                                        {3, 5, 7},
                                        {1, 3, 5, 7},
                                        {2, 3, 4, 5, 6, 7, 9, 9},
                                        {-2, -1, 0, 1, 2, 3, 4, 5},
                                        {6, 1, 7, 3, 4, 5, 6, 7},
                                        {0, 4, 1, 5, 2, 6, 3, 7},
                                        {28},
                                        {0, 840},
                                        {0},
                                        {7},
                                        {0, 3, 6, 9, 12, 15, 18, 21},
                                        {1, 2, 3, 4, 5, 6, 7, 0},
                                        {0}};
  const Array<double> x = scatter(Grid(MPI_COMM_WORLD, {8}), Values{0, 1, 2, 3, 4, 5, 6, 7});
  std::vector<Values> cells;
  for (const Array<double>& result : operations_on(x)) cells.push_back(gather(result));
  EXPECT_EQ(cells, expected);

  Program program;
  std::vector<Array<double>> outputs;
  for (const Value<double>& result : operations_on(program.input(x)))
    outputs.push_back(program.output(result));
  program.compile().run();
  for (std::size_t i = 0; i < outputs.size(); ++i) EXPECT_EQ(gather(outputs[i]), expected.at(i)) << i;

  std::vector<Array<double>> r = multi_rotate(x, 0, 0, 1);
  multi_rotate(x, 0, 1, 0, r);
  EXPECT_EQ(gather(r[0]), (Values{1, 2, 3, 4, 5, 6, 7, 0}));
  copy(x, r[0]);
  EXPECT_EQ(gather(r[0]), gather(x));
}

TEST_F(Interface, EveryFormOfAnExchangeFillsTheSameGhosts) {
  const Grid grid = Grid::adopt(MPI_COMM_WORLD, own_split());
  const Halo halo(grid, Stencil::star({{1, 2}, {0, 1}, {0, 0}}), Boundary::periodic(),
                  {.ghosts = {{2, 2}, {2, 2}, {2, 2}}});
  const Values expected = ghosted_shard({{-1, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}}).cells;
  using Rows = View<double, 3>;
  const ExecutionSpace space;
  const std::function<void(const Rows&)> forms[] = {
      [&](const Rows& u) { halo.exchange(space, u); },
      [&](const Rows& u) { static_cast<void>(halo.start(space, u)); },
      [&](const Rows& u) { selvage::start(halo.of(u).axes({0, 1, 2})).finish(); },
      [&](const Rows& u) {
        for (auto pending = halo.start(u); !pending.test();) {
        }
      },
      [&](const Rows& u) {
        const std::vector<Field> fields = {halo.of(u).boundary(Boundary::periodic())};
        selvage::exchange(space, std::span(fields));
      },
      [&](const Rows& u) {
        selvage::exchange(
            halo.of(u.data(), halo.extents(), {u.stride(0), u.stride(1), u.stride(2)}).on_device());
      }};
  for (const auto& form : forms) {
    const Rows u = view_of<double, Kokkos::LayoutRight>(ghosted_shard());
    form(u);
    EXPECT_EQ(dense_of(u).cells, expected) << &form - forms;
  }
}

TEST_F(Interface, AccumulateAddsGhostsAndAStaggeredFieldHasOneMorePoint) {
  const Grid grid(MPI_COMM_WORLD, {10});
  const Halo halo(grid, Stencil::box(1), Boundary::periodic());
  Values u(halo.extents()[0], 1);
  halo.accumulate(halo.of(u.data(), {u.size()}, {1}));
  EXPECT_EQ(std::accumulate(u.begin() + 1, u.end() - 1, 0.0), grid.owned().size() + 2);

  Values faces(u.size() + 1, rank_in());
  halo.exchange(halo.of(faces.data(), {faces.size()}).staggered(0));
  EXPECT_EQ(faces[faces.size() - 2], (rank_in() + 1) % size_of());
}

struct PlaceAndNext {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(Point p, selvage::Window<double> w) const {
    return {static_cast<double>(p[0]), w(1)};
  }
};

TEST_F(Interface, ProgramsHaveConstantsParametersAndSeveralResults) {
  const Grid grid(MPI_COMM_WORLD, {3});
  Program program;
  const auto cells = program.constant(grid, Values{4, 9, 16});
  const std::array<Value<double>, 2> both =
      map(PlaceAndNext(), position(grid), neighbors(cells, Stencil::star(1), Boundary::symmetric()));
  const auto scale = program.parameter(1.0);
  const auto mixed =
      select(both[0] < 1, minimum(sqrt(both[1]), 5), maximum(both[1], program.full(grid, 20.0)));
  const Array<double> result = program.output(
      update_slice(program.empty<double>(grid), scale * mixed + cast<double>(program.step()), {{}}));
  const Plan plan = program.compile();

  plan.run(0);
  EXPECT_THAT(gather(result), ElementsAre(0, 0, 0));
  plan.run();
  EXPECT_THAT(gather(result), ElementsAre(3, 20, 20));
  scale.set(2);
  const Traffic before = traffic(MPI_COMM_WORLD);
  plan.run(ExecutionSpace(), 5);
  EXPECT_EQ(traffic(MPI_COMM_WORLD) - before, plan.traffic(5));
  EXPECT_THAT(gather(result), ElementsAre(11, 45, 45));
}

TEST_F(Interface, FilesHaveFourModesAndUnpackOnRequest) {
  const Grid grid(MPI_COMM_WORLD, {2});
  for (const auto mode : {File::create, File::replace, File::update}) {
    File file(MPI_COMM_WORLD, "a.h5", mode);
    EXPECT_EQ(file.contains("/T"), mode == File::update);
    file.write("/T", scatter(grid, std::vector<short>{1, 2}));
    file.write_attribute("/T", "scale_factor", 0.5);
    file.commit();
  }
  const Array<float> into(grid);
  File(MPI_COMM_WORLD, "a.h5", File::read_only).read("/T", into);
  EXPECT_THAT(gather(into), ElementsAre(1, 2));
  EXPECT_THAT(gather(read<float>(MPI_COMM_WORLD, "a.h5", "/T", {.unpack = true})), ElementsAre(0.5, 1));
}

}  // namespace
}  // namespace selvage::test
