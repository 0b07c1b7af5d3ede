#include <bit>
#include <complex>
#include <limits>
#include <selvage/array/operations.hpp>

#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class Write : public InDirectory {
 protected:
  void save(const detail::AnyArray& x, const std::string& name = "/x") const {
    File file(x.grid().comm(), path, File::replace);
    file.write(name, x);
    file.commit();
  }

  template <class T>
  void expect_stored_as(hid_t type, const std::vector<T>& values) const {
    save(scatter(Grid(world, {values.size()}), values));
    EXPECT_GT(H5Tequal(own(H5Dget_type(own(H5Dopen2(open_plainly(path), "x", H5P_DEFAULT)))), type), 0);
    using Held = std::conditional_t<std::is_same_v<T, bool>, char, T>;
    EXPECT_EQ(load<Held>(path, "x", type).values, std::vector<Held>(values.begin(), values.end()));
    EXPECT_EQ(gather(read<T>(world, path, "x")), values);
  }

  template <class T>
  void expect_extremes_stored_as(hid_t type) const {
    expect_stored_as<T>(type, {std::numeric_limits<T>::lowest(), 1, std::numeric_limits<T>::max()});
  }
};

TEST_F(Write, ASliceThatLeavesARankNothingReadsBackOnAllRanks) {
  on_ranks(std::min(2, size_of()), [&](MPI_Comm comm) {
    save(slice(ramp_on(Grid(comm, {4, 3}, {.ranks = {0, 1}})), {{0, 1}, {0, 3}}));
  });
  MPI_Barrier(world);
  EXPECT_THAT(load(path, "x").shape, ElementsAre(1, 3));
  EXPECT_THAT(load(path, "x").values, ElementsAre(0, 1, 2));
  EXPECT_THAT(gather(read<double>(world, path, "x")), ElementsAre(0, 1, 2));
}

TEST_F(Write, AnEmptyArrayBecomesADatasetOfItsShape) {
  save(ramp({0, 3}));
  EXPECT_THAT(load(path, "x").shape, ElementsAre(0, 3));
  EXPECT_EQ(read<double>(world, path, "x").shape(), Shape(0, 3));
}

TEST_F(Write, AnArrayWithNoAxesReachesEveryRankAgain) {
  save(ramp(Shape(), 2.5));
  EXPECT_THAT(load(path, "x").shape, IsEmpty());
  EXPECT_EQ(read<double>(world, path, "x").item(), 2.5);
}

TEST_F(Write, AnyShapeOnAnyGridIsStoredRowMajor) {
  std::mt19937 random(11);
  std::vector<Lengths> shapes(cases(25));
  File file(world, path, File::create);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const RandomThresholds drawn(i);
    shapes[i] = random_shape(random);
    file.write(std::to_string(i), ramp_on(random_grid(random, shapes[i]), static_cast<double>(i)));
  }
  file.commit();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Stored<> stored = load(path, std::to_string(i).c_str());
    EXPECT_EQ(stored.shape, shapes[i]);
    EXPECT_EQ(stored.values, counting(cells_in(shapes[i]), static_cast<double>(i)));
  }
}

TEST_F(Write, AnAdoptedGridInReverseRankOrderLandsInPlace) {
  const int block = size_of() - 1 - rank_in();
  const Grid grid = Grid::adopt(world, {.lo = {0, 2 * block}, .hi = {3, 2 * block + 2}});
  save(ramp_on(grid));
  EXPECT_EQ(load(path, "x").values, counting(grid.size()));
  EXPECT_EQ(gather(read<double>(grid, path, "x")), counting(grid.size()));
}

TEST_F(Write, EveryNumberTypeIsStoredAsH5pyStoresIt) {
  expect_extremes_stored_as<std::int8_t>(H5T_NATIVE_INT8);
  expect_extremes_stored_as<std::uint16_t>(H5T_NATIVE_UINT16);
  expect_extremes_stored_as<std::int32_t>(H5T_NATIVE_INT32);
  expect_extremes_stored_as<std::uint64_t>(H5T_NATIVE_UINT64);
  expect_extremes_stored_as<float>(H5T_NATIVE_FLOAT);
  expect_stored_as<bool>(h5py_bool_type(), {true, false, true});
  expect_stored_as<std::complex<double>>(pair_type(H5T_NATIVE_DOUBLE, "r", "i"), {{1, -2}, {0.5, 3}});
}

TEST_F(Write, AStructIsStoredAsItsBytes) {
  using Cell = std::array<std::int16_t, 3>;
  expect_stored_as<Cell>(own(H5Tcreate(H5T_OPAQUE, sizeof(Cell))), {{1, 2, 3}, {-4, 5, 6}});
}

TEST_F(Write, NanPayloadsAndNegativeZeroKeepTheirBits) {
  const std::vector<std::uint64_t> bits = {0x7FF0000000000001, 0xFFF8000000ABCDEF, 0x8000000000000000};
  std::vector<double> values(bits.size());
  std::transform(bits.begin(), bits.end(), values.begin(), [](auto b) { return std::bit_cast<double>(b); });
  save(scatter(Grid(world, {3}), values));
  EXPECT_EQ(load<std::uint64_t>(path, "x").values, bits);
}

TEST_F(Write, GroupsAboveADatasetAreMadeAndListed) {
  File file(world, path, File::create);
  file.write("run/1//u", ramp({2, 3}));
  file.write("/run/v", Array<float>(Grid(world, {4})));
  EXPECT_THAT(file.datasets(), ElementsAre("/run/1/u", "/run/v"));
  EXPECT_TRUE(file.contains("/run/1"));
  EXPECT_FALSE(file.contains("/run/2/u"));
  EXPECT_EQ(file.shape("run/1/u"), Shape(2, 3));
  EXPECT_EQ(file.cell_type("run/v"), "float32");
  EXPECT_EQ(gather(file.read<double>("run/1/u")), counting(6));
  file.commit();
  EXPECT_EQ(load(path, "/run/1/u").values, counting(6));
}

TEST_F(Write, AFileIsLittleLargerThanItsCells) {
  save(ramp({100, 100}));
  EXPECT_LT(std::filesystem::file_size(path), 80000 + 4096);
}

TEST_F(Write, OddAndLongPathsWork) {
  for (const std::string& folder : {std::string("ufs:a b%s{}\n"), std::string(250, 'd')}) {
    on_first_rank([&] { std::filesystem::create_directory(directory / folder); });
    path = directory / folder / ("12:00 é" + std::string(240, 'f'));
    save(ramp({5, 4}), "t {0}%n: é");
    EXPECT_EQ(load(path, "t {0}%n: é").values, counting(20));
    EXPECT_THAT(names_in(directory / folder), testing::SizeIs(1));
  }
}

TEST_F(Write, AnExistingDatasetKeepsItsAttributesByteOrderAndCompression) {
  prepare([](hid_t file) {
    store(file, "packed", H5T_IEEE_F64BE, Stored<>{{6, 5}, counting(30)}, H5T_NATIVE_DOUBLE, {4, 4});
    store(file, "plain", H5T_IEEE_F64BE, Stored<>{{6, 5}, counting(30)});
    store(file, "unwritten", H5T_IEEE_F64LE, Stored<>{{6, 5}, {}});
    H5LTset_attribute_string(file, "packed", "units", "K");
  });
  File file(world, path, File::update);
  for (const char* name : {"packed", "plain", "unwritten"}) file.write(name, ramp({6, 5}, 100));
  file.commit();
  for (const char* name : {"packed", "plain", "unwritten"})
    EXPECT_EQ(load(path, name).values, counting(30, 100.0));
  EXPECT_EQ(file.read_attribute<std::string>("packed", "units"), "K");
}

TEST_F(Write, AMatlabFileKeepsItsHeaderInAnUpdate) {
  const auto properties = own(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_userblock(properties, 512);
  prepare([](hid_t file) { store(file, "x", H5T_IEEE_F64LE, {0, 1, 2}); }, properties);
  on_first_rank([&] { std::fstream(path, std::ios::in | std::ios::out) << "MATLAB 7.3 MAT-file"; });
  File file(world, path, File::update);
  file.write("y", ramp({7, 9}));
  file.commit();
  EXPECT_THAT(bytes_of(path), testing::StartsWith("MATLAB 7.3"));
  EXPECT_EQ(load(path, "x").values, counting(3));
  EXPECT_EQ(load(path, "y").values, counting(63));
}

TEST_F(Write, ARemovedDatasetMakesWayForAnother) {
  prepare_x();
  File file(world, path, File::update);
  file.remove("x");
  EXPECT_FALSE(file.contains("x"));
  file.write("x", ramp({2, 2}));
  file.commit();
  EXPECT_THAT(load(path, "x").shape, ElementsAre(2, 2));
}

TEST_F(Write, RemovingAVariableFreesItsDimension) {
  prepare([](hid_t file) {
    store(file, "x", H5T_IEEE_F64LE, {0, 1, 2});
    store(file, "lon", H5T_IEEE_F64LE, {0, 120, 240});
    H5DSattach_scale(own(H5Dopen2(file, "x", H5P_DEFAULT)), own(H5Dopen2(file, "lon", H5P_DEFAULT)), 0);
  });
  File file(world, path, File::update);
  EXPECT_THAT(file.dimensions("x"), ElementsAre("lon"));
  EXPECT_ERROR("uses \"/lon\" as a netCDF dimension", file.remove("lon"));
  file.remove("x");
  EXPECT_THAT(file.attributes("lon"), ElementsAre("CLASS"));
  file.remove("lon");
  EXPECT_THAT(file.datasets(), IsEmpty());
}

}  // namespace
}  // namespace selvage::test
