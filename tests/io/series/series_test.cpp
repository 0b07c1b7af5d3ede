#include <complex>
#include <selvage/exchange/halo.hpp>
#include <selvage/io/series.hpp>

#include "io/file_size_limit.hpp"
#include "io/fixture.hpp"

namespace selvage::test {
namespace {

using testing::HasSubstr;

class Records : public InDirectory {
 protected:
  /// The variable "u" counts up from 0, through records at the times 0, 1, 2, ...
  static void write_up_to(Series& series, int records) {
    for (auto record = static_cast<int>(series.times().size()); record < records; ++record) {
      series.add("u", ramp({2, 3}, 6 * record));
      series.write(record);
    }
  }

  void prepare_records(int records) const {
    Series series(world, path, {.coordinates = {{}, {1, 2, 3}}});
    write_up_to(series, records);
  }
};

TEST_F(Records, OfAnyShapeOnAnyGridsAreInTheFileAfterEach) {
  std::mt19937 random(17);
  for (int trial = 0; trial < cases(6); ++trial) {
    const RandomThresholds drawn(trial);
    Lengths shape = random_shape(random);
    std::ranges::replace(shape, 0, 1);
    const std::size_t cells = cells_in(shape);
    Series series(world, path);
    for (int record = 0; record < 4; ++record) {
      series.add("u", ramp_on(random_grid(random, shape), static_cast<double>(record * cells)));
      series.write(record + 0.5 * rank_in());
      EXPECT_EQ(load(path, "u").values, counting((record + 1) * cells)) << trial;
      EXPECT_EQ(load(path, "time").values, counting(record + 1));
    }
  }
}

TEST_F(Records, CostTheirOwnSizeHoweverLongTheFile) {
  const Array<double> u = ramp({40, 50});
  Series series(world, path);
  series.add("u", u);
  std::vector<Index> costs;
  for (int record = 0; record < (size_of() == 1 ? 200 : 8); ++record) {
    const Index before = bytes_moved();
    series.write(record);
    costs.push_back(bytes_moved() - before);
  }
  EXPECT_LE(costs.back(), 2 * costs[3]);
}

TEST_F(Records, TakeViewsOtherDimensionsAndOtherCellTypes) {
  const Grid grid(world, {2, 5});
  const Halo halo(grid, Stencil::box(1), Boundary::edge());
  const Box own = grid.owned();
  std::vector<double> cells((own.extent(0) + 2) * (own.extent(1) + 2), -1);
  for (Index i = 0; i < own.size(); ++i) {
    const Index row = i / own.extent(1);
    const Index column = i % own.extent(1);
    cells[(row + 1) * (own.extent(1) + 2) + column + 1] =
        static_cast<double>(5 * (own.lo[0] + row) + own.lo[1] + column);
  }
  Series series(world, path, {.dimensions = {"lat", "lon"}});
  series.add("u", halo.of(cells.data(), {own.extent(0) + 2, own.extent(1) + 2}));
  series.add("faces", ramp({2, 6}), {.dimensions = {"lat", "face"}});
  series.set_coordinates("face", counting(6, -0.5), "m");
  series.add("land", scatter(grid, std::vector(10, true)));
  series.add("wave", scatter(grid, std::vector(10, std::complex<float>(1, 2))));
  series.write(0);
  const File file(world, path);
  EXPECT_EQ(load(path, "u").values, counting(10));
  EXPECT_EQ(load(path, "face").values, counting(6, -0.5));
  EXPECT_THAT(file.dimensions("faces"), ElementsAre("time", "lat", "face"));
  EXPECT_EQ(file.read_attribute<std::string>("face", "units"), "m");
  EXPECT_THAT(gather(file.read<bool>("land")), testing::Each(true));
  EXPECT_THAT(gather(file.read<std::complex<float>>("wave")), testing::Each(std::complex<float>(1, 2)));
}

TEST_F(Records, HaveTheHalosConstantOrZeroInAHole) {
  // Each rank owns two cells, with a hole after them.
  const Index first = Index{3} * rank_in();
  const Grid grid = Grid::adopt(world, {{first}, {first + 2}}, {.shape = {Index{3} * size_of()}});
  const Halo bare(grid, Stencil::box(1), Boundary::edge());
  const Halo marked(grid, Stencil::box(1), Boundary::edge(), {.holes = Boundary::constant(-9)});
  std::vector<double> cells = counting(4, static_cast<double>(first));
  Series series(world, path);
  series.add("bare", bare.of(cells.data(), {4}));
  series.add("marked", marked.of(cells.data(), {4}));
  series.write(0);
  for (const auto& [name, hole] : {std::pair("bare", 0.0), std::pair("marked", -9.0)}) {
    std::vector<double> expected = counting(std::size_t{3} * size_of(), 1.0);
    for (std::size_t at = 2; at < expected.size(); at += 3) expected[at] = hole;
    EXPECT_EQ(load(path, name).values, expected);
  }
}

TEST_F(Records, ThatComeAfterARestartsTimeGoOnlyWithTheNextRecordOrTheClose) {
  prepare_records(5);
  Series series(world, path, {.resume = 2});
  EXPECT_THAT(series.times(), ElementsAre(0, 1, 2));
  EXPECT_EQ(load(path, "time").values, counting(5));
  write_up_to(series, 4);
  EXPECT_EQ(load(path, "u").values, counting(24));
  write_up_to(series, 7);
  EXPECT_EQ(load(path, "u").values, counting(42));

  Series shorter(world, path, {.resume = 0.5});
  shorter.add("u", ramp({2, 3}));
  shorter.close();
  EXPECT_EQ(load(path, "u").values, counting(6));
  EXPECT_THAT(listing(), ElementsAre("a.h5", "a.xdmf"));
  EXPECT_ERROR("has been closed", shorter.write(9));
}

TEST_F(Records, GoOnInASeriesThatWasMadeByAppend) {
  File file(world, path, File::create);
  file.append("time", 0.0);
  file.write("y", ramp({2}));
  file.write("x", ramp({3}));
  file.append("u", ramp({2, 3}));
  file.set_dimensions("u", {"time", "y", "x"});
  file.commit();
  Series series(world, path, {.resume = 0});
  write_up_to(series, 4);
  EXPECT_EQ(load(path, "u").values, counting(24));
}

TEST_F(Records, OfAnotherSeriesAreLeftAsTheyAre) {
  prepare_records(3);
  const std::string before = bytes_of(path);
  const auto resume = [&](const std::string& name, const Shape& shape, SeriesOptions options = {}) {
    options.resume = 0;
    Series series(world, path, options);
    if (!name.empty()) series.add(name, ramp(shape));
    series.write(1);
  };
  EXPECT_ERROR("it has no variable \"v\"", resume("v", {2, 3}));
  EXPECT_ERROR("it also has the variable \"u\"", resume("", {}));
  EXPECT_ERROR("is 2x3 float64 along (y, x) there, but 3x3", resume("u", {3, 3}));
  EXPECT_ERROR("other coordinates along \"x\"", resume("u", {2, 3}, {.coordinates = {{}, {1, 2, 4}}}));
  EXPECT_ERROR("exists", Series(world, path, {.replace = false}));
  EXPECT_TRUE(bytes_of(path) == before);
  prepare_x();
  EXPECT_ERROR("is no series", resume("x", {}));
}

TEST_F(Records, StayWhenTheDiskIsFull) {
  Series series(world, path);
  series.add("u", ramp({400, 400}));
  series.write(0);
  const FileSizeLimit limit(2 << 20);
  EXPECT_ERROR("make room", series.write(1));
  EXPECT_EQ(load(path, "u").values, counting(160000));
}

TEST_F(Records, AreRefusedForAMistakeWhichChangesNothing) {
  EXPECT_ERROR("not UTF-8", Series(world, directory / "caf\xE9.nc"));
  EXPECT_ERROR("its own XDMF file", Series(world, directory / "a.xdmf"));
  EXPECT_ERROR("there is no directory", Series(world, directory / "none/a.nc"));
  EXPECT_ERROR(".coordinates is for 1 axis",
               Series(world, path, {.dimensions = {"y", "x"}, .coordinates = {{1}}}));
  EXPECT_ERROR("already names a dimension", Series(world, path, {.dimensions = {"x", "x"}}));
  Series(world, directory / "caf\xE9:.nc", {.xdmf = false}).close();

  Series series(world, path, {.coordinates = {{0, 1}, {}}});
  EXPECT_ERROR("has 3 cells along \"y\", but that dimension has 2", series.add("u", ramp({3, 4})));
  EXPECT_ERROR("give it a dimension for each axis", series.add("u", ramp({2})));
  EXPECT_ERROR("has no cells", series.add("u", ramp({2, 0})));
  EXPECT_ERROR("already names a dimension", series.add("time", ramp({2, 3})));
  EXPECT_ERROR("does not allow the name", series.add("m/s", ramp({2, 3})));
  EXPECT_ERROR("has a colon", series.add("a:b", ramp({2, 3})));
  EXPECT_ERROR("handle is empty", series.add("u", Array<double>()));
  EXPECT_ERROR("there is no variable \"u\"", series.set_attribute("u", "note", ""));
  write_up_to(series, 2);
  EXPECT_ERROR("is 2x3 float64, but the new array is 2x4", series.add("u", ramp({2, 4})));
  EXPECT_ERROR("too late for the variable \"v\"", series.add("v", ramp({2, 3})));
  EXPECT_ERROR("so 1 is too early", series.write(1));
  EXPECT_ERROR("give a finite one", series.write(std::nan("")));
  write_up_to(series, 3);
  EXPECT_EQ(load(path, "u").values, counting(18));
  EXPECT_THAT(bytes_of(directory / "a.xdmf"), HasSubstr("<!ENTITY records \"3\""));
}

TEST_F(Records, AreRefusedIfTheRanksDisagree) {
  if (size_of() == 1) GTEST_SKIP() << "one rank agrees with itself";
  EXPECT_ERROR("disagree", Series(world, path, {.coordinates = {{1.0 * rank_in()}}}));
  Series series(world, path);
  EXPECT_ERROR("disagree", series.add(rank_in() == 0 ? "u" : "v", ramp({2})));
  EXPECT_ERROR("other ranks", series.add("u", ramp_on(Grid(MPI_COMM_SELF, {4}))));
}

}  // namespace
}  // namespace selvage::test
