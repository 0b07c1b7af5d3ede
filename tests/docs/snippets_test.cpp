// The C++ that the manual shows outside the examples, with checks of what its text claims. Device lambdas
// cannot be in a test's body, so the snippets that have one are functions.
#include <cstdint>
#include <fstream>
#include <selvage/selvage.hpp>

#include "scenery.hpp"

namespace sv = selvage;

namespace selvage::test {
namespace {

using Manual = InNewFolder;
using Volume = Kokkos::View<double***>;
using testing::ElementsAre;

/// What a rank sends in one exchange with both of its peers on a periodic axis that all ranks cut.
void expect_one_message_per_peer(const Traffic& sent) {
  EXPECT_EQ(sent.exchanges, size_of() > 1 ? 1 : 0);
  EXPECT_EQ(sent.messages, std::min(size_of() - 1, 2));
}

TEST_F(Manual, ReadmeShiftsADatasetAndSmoothsIt) {
  Dense<float> expected = uneven<float>({3, 20});
  File input(MPI_COMM_WORLD, "in.nc", File::create);
  input.write("/T", spread(expected));
  input.commit();

  auto t = sv::read<float>(MPI_COMM_WORLD, "in.nc", "/T");
  std::vector<sv::Array<float>> shifted = sv::multi_rotate(t, -1, 2, 2);

  ASSERT_EQ(shifted.size(), 5U);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(gather(shifted[i]), rolled(expected, 1, 2 - i).cells);

  sv::Program program;
  auto x = program.input(t);
  program.output(t, 0.5 * x + 0.25 * (sv::rotate(x, -1, 1) + sv::rotate(x, -1, -1)));
  program.compile().run(1000);

  for (int step = 0; step < 1000; ++step) {
    const auto left = rolled(expected, 1, 1).cells;
    const auto right = rolled(expected, 1, -1).cells;
    for (std::size_t i = 0; i < left.size(); ++i)
      expected.cells[i] = 0.5F * expected.cells[i] + 0.25F * (left[i] + right[i]);
  }
  EXPECT_EQ(gather(t), expected.cells);
}

TEST_F(Manual, AnAdoptedGridExchangesViewsOfAnyLayoutAndType) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const Box own = own_split();
  const Index i0 = own.lo[0], j0 = own.lo[1], k0 = own.lo[2], i1 = own.hi[0], j1 = own.hi[1], k1 = own.hi[2];
  const auto u = view_of(ghosted_shard());
  const auto v = view_of<float, Kokkos::LayoutLeft>(ghosted_shard());
  const auto mask = view_of<std::int16_t>(ghosted_shard());
  const Traffic before = traffic(comm);

  sv::Grid grid = sv::Grid::adopt(comm, {.lo = {i0, j0, k0}, .hi = {i1, j1, k1}});
  sv::Halo halo(grid, sv::Stencil::star(2), sv::Boundary::periodic());
  halo.exchange(u, v, mask);

  expect_one_message_per_peer(traffic(comm) - before);
  const Dense<double> expected = ghosted_shard(star_offsets(2));
  EXPECT_EQ(Ints(halo.extents()), expected.shape);
  EXPECT_EQ(dense_of(u).cells, expected.cells);
  EXPECT_EQ(dense_of(v).cells, expected.cells);
  EXPECT_EQ(dense_of(mask).cells, expected.cells);
}

TEST_F(Manual, FieldsOfDifferentHalosShareTheirMessages) {
  const Grid grid = Grid::adopt(MPI_COMM_WORLD, own_split());
  const Halo halo(grid, Stencil::star(2), Boundary::periodic());
  const auto u = view_of(ghosted_shard());
  const auto v = view_of(ghosted_shard());
  const Traffic before = traffic(MPI_COMM_WORLD);

  sv::Halo upwind(grid, sv::Stencil::offsets({{-1, 0, 0}, {0, -2, 0}}),
                  {sv::Boundary::periodic(), sv::Boundary::open(), sv::Boundary::edge()}, {.ghosts = 2});
  sv::exchange(halo.of(u), upwind.of(v));

  expect_one_message_per_peer(traffic(MPI_COMM_WORLD) - before);
  EXPECT_EQ(dense_of(u).cells, ghosted_shard(star_offsets(2)).cells);
  EXPECT_EQ(dense_of(v).cells,
            ghosted_shard({{-1, 0, 0}, {0, -2, 0}}, {Pad::wrap, Pad::open, Pad::edge}).cells);
}

void sweep_with_overlap(const Halo& halo, const Volume& u, const Volume& v) {
  auto update = KOKKOS_LAMBDA(int i, int j, int k) { v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k); };
  sv::Pending pending = halo.start(u);
  sv::for_each(halo.interior(), update);
  pending.finish();
  for (const sv::Box& box : halo.rim()) sv::for_each(box, update);
}

TEST_F(Manual, TheInteriorAndTheRimCoverTheShard) {
  const Halo halo(Grid::adopt(MPI_COMM_WORLD, own_split()), Stencil::star({{1, 1}, {0, 0}, {0, 0}}),
                  Boundary::periodic(), {.ghosts = 2});
  const Volume v = view_of(ghosted_shard());
  sweep_with_overlap(halo, view_of(ghosted_shard()), v);

  const Dense<double> owned = ghosted_shard();
  const Dense<double> u = ghosted_shard(star_offsets(1));
  const auto expected = Dense<double>::make(u.shape, [&](const Ints& at) {
    if (owned.at(at) == sentinel) return sentinel;
    return u.at({at[0] - 1, at[1], at[2]}) + u.at({at[0] + 1, at[1], at[2]});
  });
  EXPECT_EQ(dense_of(v).cells, expected.cells);
}

TEST_F(Manual, OwnedCellsReachAFileThroughAnArray) {
  const Grid grid = Grid::adopt(MPI_COMM_WORLD, own_split());
  const Halo halo(grid, Stencil::star(2), Boundary::periodic());
  const auto u = view_of(ghosted_shard());

  sv::Array<double> cells(grid);
  sv::copy(halo.of(u), cells);
  sv::File file(grid.comm(), "u.h5", sv::File::replace);
  file.write("/u", cells);
  file.commit();

  EXPECT_EQ(gather(read<double>(MPI_COMM_WORLD, "u.h5", "/u")),
            Dense<double>::make(split_shape, digits).cells);
}

TEST_F(Manual, AccumulateAddsEachGhostToItsCell) {
  const Halo halo(Grid::adopt(MPI_COMM_WORLD, own_split()), Stencil::star({{1, 1}, {0, 0}, {0, 0}}),
                  Boundary::periodic());
  const Shape shape = halo.extents();
  const Volume density = view_of(Dense<double>::make(shape, [](const Ints&) { return 1.0; }));

  halo.accumulate(density);

  const auto expected = Dense<double>::make(
      shape, [&](const Ints& at) { return at[0] == 1 || at[0] == shape[0] - 2 ? 2.0 : 1.0; });
  EXPECT_EQ(dense_of(density).cells, expected.cells);
}

void fill_and_copy_arrays(MPI_Comm comm) {
  sv::Grid grid(comm, {64, 48});
  sv::Grid rows(comm, {64, 48}, {.ranks = {0, 1}});
  sv::Box mine = rows.owned();

  EXPECT_EQ(mine.extent(0), 64 / size_of() + (rank_in() < 64 % size_of() ? 1 : 0));
  EXPECT_EQ(mine.extent(1), 48);

  auto x = sv::generate(grid, KOKKOS_LAMBDA(sv::Point p) { return 100.0 * p[0] + p[1]; });
  auto local = sv::view<2>(x);
  std::vector<double> all = sv::gather(x);
  auto y = sv::scatter(grid, all);
  sv::Array<double> z(rows);
  sv::copy(y, z);

  EXPECT_EQ(Shape(local.extent(0), local.extent(1)), grid.owned().shape());
  EXPECT_EQ(all, Dense<double>::make({64, 48}, [](const Ints& at) { return 100.0 * at[0] + at[1]; }).cells);
  EXPECT_EQ(gather(z), all);

  double total = sv::sum(x).item();
  sv::Array<double> column_peaks = sv::max(x, 0);

  EXPECT_EQ(total, 48 * 100 * (64 * 63 / 2) + 64 * (48 * 47 / 2));
  EXPECT_EQ(gather(column_peaks), Values(all.end() - 48, all.end()));
}

TEST_F(Manual, ArraysAreFilledCopiedAndReduced) { fill_and_copy_arrays(MPI_COMM_WORLD); }

TEST_F(Manual, MovementsGiveTheCellsInTheComments) {
  MPI_Comm comm = MPI_COMM_WORLD;

  auto x = sv::scatter(sv::Grid(comm, {6}), std::vector{0, 1, 2, 3, 4, 5});
  auto a = sv::rotate(x, 0, 2);
  auto b = sv::shift(x, 0, 2, sv::Boundary::constant(9));
  auto c = sv::slice(x, {{1, 6, 2}});
  auto r = sv::multi_rotate(x, 0, 1, 1);
  auto s = sv::multi_slice(x, {{0, 6}}, 0, 1, 1);

  using Lists = std::vector<std::vector<int>>;
  const auto cells = [](const std::vector<Array<int>>& arrays) {
    Lists lists;
    for (const Array<int>& array : arrays) lists.push_back(gather(array));
    return lists;
  };
  EXPECT_EQ(cells({a, b, c}), (Lists{{2, 3, 4, 5, 0, 1}, {2, 3, 4, 5, 9, 9}, {1, 3, 5}}));
  EXPECT_EQ(cells(r), (Lists{{1, 2, 3, 4, 5, 0}, {0, 1, 2, 3, 4, 5}, {5, 0, 1, 2, 3, 4}}));
  EXPECT_EQ(cells(s), (Lists{{0, 1, 2, 3}, {1, 2, 3, 4}, {2, 3, 4, 5}}));
}

TEST_F(Manual, AParameterChangesBetweenRunsAndTheStepCountsOn) {
  const Array<double> x(Grid(MPI_COMM_WORLD, {3}));
  const double dt = 0.25;
  Program program;

  sv::Parameter<double> rate = program.parameter(1.0);
  auto time = dt * sv::cast<double>(program.step());
  program.output(x, program.input(x) + rate * time);

  sv::Plan plan = program.compile();
  plan.run(10);
  rate.set(0.5);
  plan.run(10);

  // Steps 0 to 9 add up to 45, and steps 10 to 19 to 145.
  EXPECT_EQ(gather(x), Values(3, dt * (45 + 0.5 * 145)));
}

void open_on_first_rank(MPI_Comm comm, const std::string& path) {
  const int rank = rank_in(comm);

  std::ifstream input;
  sv::collectively(comm, [&] {
    if (rank == 0) input.open(path);
    if (input.fail()) throw std::runtime_error("cannot open " + path);
  });
}

TEST_F(Manual, AnErrorOfOneRankReachesAll) {
  EXPECT_THAT([] { open_on_first_rank(MPI_COMM_WORLD, "missing.txt"); },
              testing::ThrowsMessage<Error>(testing::StrEq("cannot open missing.txt")));
  if (rank_in() == 0) std::ofstream("present.txt") << "text";
  EXPECT_NO_THROW(open_on_first_rank(MPI_COMM_WORLD, "present.txt"));
}

TEST_F(Manual, APlanCarriesItsStateAndGivesTheLastPeak) {
  Dense<double> expected = uneven({10, 6});
  const Array<double> temperature = spread(expected);
  const Array<double> conductivity = scatter(temperature.grid(), Values(60, 0.125));

  sv::Program program;
  sv::Value<double> u = program.input(temperature);
  auto c = program.input(conductivity);
  auto lap =
      sv::rotate(u, 0, 1) + sv::rotate(u, 0, -1) + sv::rotate(u, 1, 1) + sv::rotate(u, 1, -1) - 4.0 * u;
  auto next = u + c * lap;
  program.output(temperature, next);
  sv::Array<double> peak = program.output(sv::max(next));

  sv::Plan plan = program.compile();
  plan.run(100);

  for (int step = 0; step < 100; ++step) {
    const Values near[] = {rolled(expected, 0, 1).cells, rolled(expected, 0, -1).cells,
                           rolled(expected, 1, 1).cells, rolled(expected, 1, -1).cells};
    for (std::size_t i = 0; i < 60; ++i)
      expected.cells[i] +=
          0.125 * (near[0][i] + near[1][i] + near[2][i] + near[3][i] - 4 * expected.cells[i]);
  }
  EXPECT_EQ(gather(temperature), expected.cells);
  EXPECT_EQ(peak.item(), std::ranges::max(expected.cells));
}

TEST_F(Manual, APlanStepsTheOwnedCellsOfAViewAndLeavesItsGhosts) {
  const Halo halo(Grid::adopt(MPI_COMM_WORLD, own_split()), Stencil::star(2), Boundary::periodic());
  const auto u = view_of<double, Kokkos::LayoutLeft>(ghosted_shard());

  sv::Program program;
  sv::Value<double> x = program.input<double>(halo.of(u));
  program.output(halo.of(u), 0.5 * x + 0.25 * (sv::rotate(x, 0, 1) + sv::rotate(x, 0, -1)));
  program.compile().run(10);

  Dense<double> whole = Dense<double>::make(split_shape, digits);
  for (int step = 0; step < 10; ++step) {
    const Values left = rolled(whole, 0, 1).cells;
    const Values right = rolled(whole, 0, -1).cells;
    for (std::size_t i = 0; i < left.size(); ++i)
      whole.cells[i] = 0.5 * whole.cells[i] + 0.25 * (left[i] + right[i]);
  }
  const Box own = own_split();
  const auto expected = Dense<double>::make(halo.extents(), [&](Ints at) {
    for (int a = 0; a < 3; ++a) at[a] += own.lo[a] - 2;
    return own.contains(at) ? whole.at(at) : sentinel;
  });
  EXPECT_EQ(dense_of(u).cells, expected.cells);
}

TEST_F(Manual, NeighborsAndIndicesAreValues) {
  const Dense<double> x = uneven({7, 5});
  Program program;
  const Value<double> u = program.input(spread(x));
  const double c = 0.25;
  auto w = sv::neighbors(u, sv::Stencil::star(1), sv::Boundary::edge());
  auto next = w(0, 0) + c * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4.0 * w(0, 0));
  auto heated = sv::select(program.index(u.grid(), 0) == 0, 1.0, next);
  const Array<double> result = program.output(heated);
  program.compile().run();

  const auto expected = Dense<double>::make(x.shape, [&](const Ints& at) {
    const auto near = [&](Index di, Index dj) {
      return x.at({std::clamp<Index>(at[0] + di, 0, 6), std::clamp<Index>(at[1] + dj, 0, 4)});
    };
    return at[0] == 0 ? 1 : (near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1)) / 4;
  });
  EXPECT_EQ(gather(result), expected.cells);
}

Value<double> diffuse_between_walls(const Value<double>& u, const Value<double>& c) {
  auto next = sv::map(
      KOKKOS_LAMBDA(sv::Window<double> w, double k) {
        return w(0, 0) + k * (w(-1, 0) + w(1, 0) - 2 * w(0, 0));
      },
      sv::neighbors(u, sv::Stencil::star({{1, 1}, {0, 0}}), sv::Boundary::edge()), c);
  return next;
}

TEST_F(Manual, AFunctorGetsAWindowAndACell) {
  const Dense<double> x = uneven({7, 5});
  Program program;
  const Value<double> u = program.input(spread(x));
  const Array<double> next = program.output(diffuse_between_walls(u, program.parameter(0.25)));
  program.compile().run();

  const Side edge{Pad::edge};
  const Values above = shifted(x, 0, 1, edge, edge).cells;
  Values expected = shifted(x, 0, -1, edge, edge).cells;
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = (expected[i] + above[i] + 2 * x.cells[i]) / 4;
  EXPECT_EQ(gather(next), expected);
}

TEST_F(Manual, AFileAppearsAtItsCommit) {
  const Dense<float> cells = uneven<float>({3, 7});
  const Array<float> t = spread(cells);

  sv::File file(MPI_COMM_WORLD, "out.h5", sv::File::replace);
  file.write("/run/T", t);
  file.write_attribute("/run/T", "units", "K");

  EXPECT_FALSE(std::filesystem::exists("out.h5"));
  MPI_Barrier(MPI_COMM_WORLD);

  file.commit();
  auto again = sv::read<double>(MPI_COMM_WORLD, "out.h5", "/run/T");

  EXPECT_EQ(gather(again), uneven({3, 7}).cells);
  EXPECT_EQ(File(MPI_COMM_WORLD, "out.h5").read_attribute<std::string>("/run/T", "units"), "K");
}

TEST_F(Manual, ASeriesGrowsByAStepAndTakesAttributes) {
  const Array<double> u = spread(uneven({3, 7}));
  File file(MPI_COMM_WORLD, "out.h5", File::create);
  file.append("/u", Array<double>(u.grid()));

  file.append("/time", 0.25);
  file.append("/u", u);
  file.read("/u", u, {.step = -1});

  EXPECT_EQ(file.steps("/u"), 2);
  EXPECT_EQ(gather(u), uneven({3, 7}).cells);
  EXPECT_THAT(gather(file.read<double>("/time")), ElementsAre(0.25));

  file.write_attribute("/", "title", "Cavity, Re = 100");
  file.write_attribute("/u", "spacing", {0.5, 0.25});
  auto spacing = file.read_attribute<std::vector<double>>("/u", "spacing");
  std::vector<std::string> names = file.attributes("/u");

  EXPECT_THAT(spacing, ElementsAre(0.5, 0.25));
  EXPECT_THAT(names, ElementsAre("spacing"));
}

TEST_F(Manual, ASeriesTakesARecordOfAllThatWasAdded) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const Array<double> pressure = spread(uneven({2, 3}));
  const Values ys = {0, 10};
  const Values xs = {0, 1, 2};
  const double time = 0.5;

  sv::Series series(comm, "run.nc", {.dimensions = {"y", "x"}, .coordinates = {ys, xs}});
  series.add("p", pressure, {.units = "Pa"});
  series.write(time);

  EXPECT_EQ(gather(read<double>(comm, "run.nc", "p", {.step = 0})), uneven({2, 3}).cells);
  EXPECT_EQ(gather(read<double>(comm, "run.nc", "y")), ys);
  EXPECT_TRUE(std::filesystem::exists("run.xdmf"));
}

/// Each step adds its own number to every cell.
Values count_steps(bool restarting, Index last, double dt) {
  const Array<double> temperature(Grid(MPI_COMM_WORLD, {3}));
  Program program;
  program.output(temperature, program.input(temperature) + cast<double>(program.step()));
  const Plan plan = program.compile();

  sv::Checkpoint checkpoint(MPI_COMM_WORLD);
  checkpoint.add("T", temperature);
  checkpoint.require("dt", dt);

  if (restarting) {
    checkpoint.load("state.h5");
    plan.set_steps(checkpoint.get<std::int64_t>("step"));
  }
  while (plan.steps() < last) {
    plan.run(std::min<std::int64_t>(1000, last - plan.steps()));
    checkpoint.set("step", plan.steps());
    checkpoint.save("state.h5");
  }
  return gather(temperature);
}

TEST_F(Manual, ARestartGoesOnFromTheSavedStep) {
  EXPECT_EQ(count_steps(false, 1500, 0.5), Values(3, 1500 * 1499 * 0.5));
  EXPECT_EQ(count_steps(true, 1600, 0.5), Values(3, 1600 * 1599 * 0.5));
  EXPECT_ERROR("does not match this run", count_steps(true, 1700, 0.25));
}

}  // namespace
}  // namespace selvage::test
