#include <cmath>
#include <complex>

#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class Attributes : public InDirectory {
 protected:
  [[nodiscard]] File update_x() const {
    prepare_x();
    return {world, path, File::update};
  }
};

TEST_F(Attributes, AreStoredWhereHdf5FindsThem) {
  File file = update_x();
  file.write_attribute("/", "title", "50% {sure} é");
  file.write_attribute("x", "range", {1.5, 2.5});
  file.write_attribute("x", "rank", rank_in() + 7);
  file.commit();

  const auto plain = open_plainly(path);
  std::array<char, 32> title = {};
  std::array<double, 2> range = {};
  int rank = 0;
  H5LTget_attribute_string(plain, "/", "title", title.data());
  H5LTget_attribute_double(plain, "x", "range", range.data());
  H5LTget_attribute_int(plain, "x", "rank", &rank);
  EXPECT_STREQ(title.data(), "50% {sure} é");
  EXPECT_THAT(range, ElementsAre(1.5, 2.5));
  EXPECT_EQ(rank, 7);
}

TEST_F(Attributes, OfEveryKindComeBackAsTheyWent) {
  File file = update_x();
  const auto expect_kept = [&](const auto& value) {
    file.write_attribute("x", "a", value);
    EXPECT_EQ(file.read_attribute<std::decay_t<decltype(value)>>("x", "a"), value);
  };
  expect_kept(std::string());
  expect_kept(std::string(100000, 'a'));
  expect_kept(true);
  expect_kept(std::numeric_limits<std::uint64_t>::max());
  expect_kept(std::numeric_limits<std::int64_t>::min());
  expect_kept(std::numeric_limits<float>::infinity());
  expect_kept(std::complex<float>(1, -2));
  expect_kept(Names{"a", "", "long\nline"});
  expect_kept(std::vector<bool>{true, false});
  expect_kept(std::vector<int>());
  EXPECT_THAT(file.attributes("x"), ElementsAre("a"));
}

TEST_F(Attributes, MayBeLargerThanAnObjectHeader) {
  File file(world, path, File::create);
  file.write_attribute("/", "numbers", counting(100000));
  file.write_attribute("/", "shape", Shape(4, 5));
  file.commit();
  EXPECT_EQ(file.read_attribute<std::vector<double>>("/", "numbers"), counting(100000));
  EXPECT_THAT(file.read_attribute<std::vector<int>>("/", "shape"), ElementsAre(4, 5));
}

TEST_F(Attributes, OfNetcdfAreFixedStringsAndListsOfOne) {
  prepare([](hid_t file) {
    const short fill = -999;
    H5LTset_attribute_string(file, "/", "units", "m/s");
    H5LTset_attribute_short(file, "/", "fill", &fill, 1);
  });
  const File file(world, path);
  EXPECT_EQ(file.read_attribute<std::string>("/", "units"), "m/s");
  EXPECT_EQ(file.read_attribute<double>("/", "fill"), -999);
}

TEST_F(Attributes, AreConvertedOnlyIfNothingChanges) {
  File file = update_x();
  file.write_attribute("x", "whole", 300.0);
  file.write_attribute("x", "tenth", 0.1);
  file.write_attribute("x", "negative", -1);
  file.write_attribute("x", "nan", std::nan(""));
  file.write_attribute("x", "complex", std::complex(1.0, 2.0));
  EXPECT_EQ(file.read_attribute<int>("x", "whole"), 300);
  EXPECT_TRUE(std::isnan(file.read_attribute<float>("x", "nan")));
  EXPECT_ERROR("int8 cannot hold exactly; read it as float64",
               file.read_attribute<std::int8_t>("x", "whole"));
  EXPECT_ERROR("exactly", file.read_attribute<float>("x", "tenth"));
  EXPECT_ERROR("exactly", file.read_attribute<unsigned>("x", "negative"));
  EXPECT_ERROR("exactly", file.read_attribute<int>("x", "nan"));
  EXPECT_ERROR("exactly", file.read_attribute<double>("x", "complex"));
}

TEST_F(Attributes, ThatAreMissingOrOfAnotherKindAreErrors) {
  File file = update_x();
  file.write_attribute("x", "names", {"a", "b"});
  file.write_attribute("x", "n", 1);
  EXPECT_ERROR("has no attribute \"unit\"; it has names, n", file.read_attribute<int>("x", "unit"));
  EXPECT_ERROR("has 2 values; read it as a std::vector", file.read_attribute<std::string>("x", "names"));
  EXPECT_ERROR("not a number", file.read_attribute<std::vector<int>>("x", "names"));
  EXPECT_ERROR("is int32, not text", file.read_attribute<std::string>("x", "n"));
  EXPECT_ERROR("has no dataset \"y\"", file.write_attribute("y", "n", 1));
  EXPECT_ERROR("name is empty", file.write_attribute("x", "", 1));
  EXPECT_ERROR("null character", file.write_attribute("x", "n", std::string("a\0b", 3)));
}

}  // namespace
}  // namespace selvage::test
