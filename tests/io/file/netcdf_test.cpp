// Files that netCDF-C writes, or reads.
#include <netcdf.h>

#include <complex>

#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class Netcdf : public InDirectory {
 protected:
  /// It has lat = 3, station = 4, and an unlimited time = 5; lat(station), time(time), and three steps of
  /// T(time).
  void prepare_stations(int format) const {
    on_first_rank([&] {
      int file = 0;
      std::array<int, 3> dimensions = {};
      std::array<int, 3> variables = {};
      ASSERT_EQ(nc_create(path.c_str(), format, &file), NC_NOERR);
      nc_def_dim(file, "lat", 3, &dimensions[0]);
      nc_def_dim(file, "station", 4, &dimensions[1]);
      nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[2]);
      nc_def_var(file, "lat", NC_DOUBLE, 1, &dimensions[1], &variables[0]);
      nc_def_var(file, "time", NC_DOUBLE, 1, &dimensions[2], &variables[1]);
      nc_def_var(file, "T", NC_DOUBLE, 1, &dimensions[2], &variables[2]);
      nc_enddef(file);
      const std::array<std::size_t, 3> counts = {4, 5, 3};
      const std::size_t start = 0;
      for (int v = 0; v < 3; ++v)
        nc_put_vara_double(file, variables[v], &start, &counts[v], counting(5, 10.0 * v).data());
      ASSERT_EQ(nc_close(file), NC_NOERR);
    });
  }

  /// A variable of the committed file, as netCDF-C reads it.
  template <class T = double>
  [[nodiscard]] std::vector<T> shown(const char* name, std::size_t count) const {
    std::vector<T> cells(count);
    int file = 0;
    int variable = 0;
    EXPECT_EQ(nc_open(path.c_str(), NC_NOWRITE, &file), NC_NOERR);
    EXPECT_EQ(nc_inq_varid(file, name, &variable), NC_NOERR) << name;
    EXPECT_EQ(nc_get_var(file, variable, cells.data()), NC_NOERR);
    nc_close(file);
    return cells;
  }
};

TEST_F(Netcdf, NamesShapesAndValuesAreItsOwn) {
  for (const int format : {NC_NETCDF4, NC_CLOBBER}) {
    prepare_stations(format);
    const File file(world, path);
    EXPECT_THAT(file.datasets(), ElementsAre("/T", "/lat", "/time"));
    EXPECT_THAT(file.dimensions("lat"), ElementsAre("station"));
    EXPECT_THAT(file.attributes("time"), IsEmpty());
    EXPECT_FALSE(file.contains("station"));
    EXPECT_ERROR("is a netCDF dimension that has no variable", file.read<double>("station"));
    EXPECT_EQ(gather(file.read<double>("lat")), counting(4));
    EXPECT_THAT(gather(file.read<double>("T", {.unpack = true})),
                ElementsAre(20, 21, 22, NC_FILL_DOUBLE, NC_FILL_DOUBLE));
    EXPECT_THAT(file.read<double>("T", {.step = -1, .default_fill = true}).item(), testing::IsNan());
  }
}

TEST_F(Netcdf, AnUpdateChangesTheVariablesThatItNames) {
  for (const int format : {NC_NETCDF4, NC_CLOBBER}) {
    prepare_stations(format);
    File file(world, path, File::update);
    file.write("lat", ramp({4}, 30));
    file.write("T", ramp({5}, 40));
    file.write_attribute("lat", "units", "degrees");
    EXPECT_ERROR(format == NC_NETCDF4 ? "has no variable" : "cannot make the variable",
                 file.write("station", ramp({4})));
    EXPECT_ERROR("has the shape 4, but the array is 3", file.write("lat", ramp({3})));
    file.commit();
    EXPECT_EQ(shown("lat", 4), counting(4, 30.0));
    EXPECT_EQ(shown("T", 5), counting(5, 40.0));
    EXPECT_EQ(file.read_attribute<std::string>("lat", "units"), "degrees");
  }
}

TEST_F(Netcdf, AClassicFileRefusesWhatItsFormatLacksAndCanStillBeCommitted) {
  prepare_stations(NC_CLOBBER);
  File file(world, path, File::update);
  EXPECT_ERROR("cannot remove a variable", file.remove("T"));
  EXPECT_ERROR("cannot shorten a series", file.truncate("T", 1));
  EXPECT_ERROR("has no unlimited dimension", file.append("lat", 1.0));
  EXPECT_ERROR("a list of strings", file.write_attribute("/", "names", {"a", "b"}));
  EXPECT_ERROR("does not allow the name", file.write_attribute("/", "m/s", 1));
  file.append("time", 15.0);
  EXPECT_EQ(file.steps("T"), 5);
  file.append("T", 25.0);
  file.commit();
  EXPECT_THAT(shown("T", 6), ElementsAre(20, 21, 22, NC_FILL_DOUBLE, NC_FILL_DOUBLE, 25));
}

TEST_F(Netcdf, ReadsEveryCellTypeAndTextThatAFileIsGiven) {
  using Cell = std::array<std::int16_t, 3>;
  const Grid grid(world, {2});
  File file(world, path, File::create);
  file.write("mask", scatter(grid, std::vector{true, false}));
  file.append("wave", scatter(grid, std::vector<std::complex<float>>{{1, 2}, {3, 4}}));
  file.write("cell", scatter(grid, std::vector<Cell>{{1, 2, 3}, {4, 5, 6}}));
  file.write_attribute("/", "units", "°C");
  file.commit();
  EXPECT_THAT(shown<char>("mask", 2), ElementsAre(1, 0));
  EXPECT_THAT(shown<float>("wave", 4), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(shown<std::int16_t>("cell", 6), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(file.datasets(), ElementsAre("/cell", "/mask", "/wave"));
  int id = 0;
  std::array<char, 8> units = {};
  ASSERT_EQ(nc_open(path.c_str(), NC_NOWRITE, &id), NC_NOERR);
  EXPECT_EQ(nc_get_att_text(id, NC_GLOBAL, "units", units.data()), NC_NOERR);
  EXPECT_STREQ(units.data(), "°C");
  nc_close(id);
}

}  // namespace
}  // namespace selvage::test
