#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class Depth : public InDirectory {
 protected:
  static std::string name_at(int levels) {
    std::string name;
    for (int level = 1; level < levels; ++level) name += "/g";
    return name + "/x";
  }
};

TEST_F(Depth, OfAThousandLevelsIsWrittenListedReadAndRemoved) {
  const std::string name = name_at(1000);
  File file(world, path, File::create);
  file.write(name, ramp({3}));
  file.write_attribute(name, "units", "K");
  file.commit();
  EXPECT_EQ(load(path, name.c_str()).values, counting(3));
  EXPECT_THAT(file.datasets(), ElementsAre(name));
  EXPECT_EQ(gather(file.read<double>(name)), gather(ramp({3})));
  EXPECT_ERROR("has no dataset", file.shape(name + "y"));
  file.remove("g");
  EXPECT_THAT(file.datasets(), IsEmpty());
}

TEST_F(Depth, PastTheLimitIsRefusedByEveryCallThatTakesAName) {
  const std::string name = name_at(1001);
  const std::string message = "is 1001 levels deep, but the limit is 1000";
  File file(world, path, File::create);
  EXPECT_ERROR(message, file.write(name, ramp({3})));
  EXPECT_ERROR(message, file.append(name, 1));
  EXPECT_ERROR(message, file.write_attribute(name, "units", "K"));
  EXPECT_ERROR(message, file.read<double>(name));
  EXPECT_ERROR(message, file.contains(name));
  EXPECT_ERROR(message, file.steps(name));
  EXPECT_ERROR(message, file.attributes(name));
  EXPECT_ERROR(message, file.remove(name));
  file.commit();
  EXPECT_THAT(file.datasets(), IsEmpty());
}

TEST_F(Depth, PastTheLimitInAFileStopsItsListingButNotItsOtherDatasets) {
  prepare([](hid_t file) {
    detail::io::Handle group = own(H5Gopen2(file, "/", H5P_DEFAULT));
    for (int level = 0; level < 3000; ++level) {
      group = own(H5Gcreate2(group, "g", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    }
    store(file, "x", H5T_IEEE_F64LE, {0, 1, 2});
    H5DSset_scale(own(H5Dopen2(file, "x", H5P_DEFAULT)), "x");
  });
  File file(world, path, File::update);
  EXPECT_ERROR("has names more than 1000 levels deep", file.datasets());
  EXPECT_ERROR("has names more than 1000 levels deep", file.remove("g"));
  EXPECT_THAT(file.dimensions("x"), ElementsAre("x"));
  EXPECT_EQ(gather(file.read<double>("x")), gather(ramp({3})));
}

}  // namespace
}  // namespace selvage::test
