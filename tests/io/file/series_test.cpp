#include <hdf5_hl.h>

#include "io/fixture.hpp"

namespace selvage::test {
namespace {

using Series = InDirectory;

TEST_F(Series, StepsOfAnyShapeOnAnyGridsLineUpAlongTheFirstAxis) {
  std::mt19937 random(13);
  for (int trial = 0; trial < cases(12); ++trial) {
    const RandomThresholds drawn(trial);
    Lengths shape = random_shape(random);
    const std::size_t cells = cells_in(shape);
    File file(world, path, File::replace);
    for (int step = 0; step < 3; ++step) {
      file.append("/run/u", ramp_on(random_grid(random, shape), static_cast<double>(step * cells)));
    }
    file.commit();
    const Array<double> last(random_grid(random, shape));
    file.read("/run/u", last, {.step = -1});
    EXPECT_EQ(gather(last), counting(cells, static_cast<double>(2 * cells)));
    shape.insert(shape.begin(), 3);
    EXPECT_EQ(load(path, "/run/u").shape, shape);
    EXPECT_EQ(load(path, "/run/u").values, counting(3 * cells)) << "trial " << trial;
  }
}

TEST_F(Series, AStepLargerThanAChunkIsStoredWhole) {
  File file(world, path, File::create);
  constexpr std::size_t cells = std::size_t{2051} * 1030;
  file.append("u", ramp({2051, 1030}));
  file.append("u", ramp({2051, 1030}, cells));
  file.commit();
  on_first_rank([&] { EXPECT_TRUE(load(path, "u").values == counting(2 * cells)); });
  EXPECT_LT(std::filesystem::file_size(path), 2.01 * cells * sizeof(double));
}

TEST_F(Series, ALaterRunGoesOnWhereTheLastStopped) {
  for (const File::Mode mode : {File::create, File::update}) {
    File file(world, path, mode);
    const auto step = static_cast<double>(file.steps("time"));
    file.append("time", step / 2);
    file.append("u", ramp({4}, 4 * step));
    file.commit();
  }
  EXPECT_THAT(load(path, "time").values, ElementsAre(0, 0.5));
  EXPECT_EQ(load(path, "u").values, counting(8));
}

TEST_F(Series, ACompressedOneOfAnotherProgramGrows) {
  prepare([](hid_t file) {
    store(file, "u", H5T_IEEE_F64BE, Stored<>{{2, 7}, counting(14)}, H5T_NATIVE_DOUBLE, {3, 4});
  });
  File file(world, path, File::update);
  file.append("u", ramp({7}, 14));
  file.append("u", ramp({7}, 21));
  file.commit();
  EXPECT_EQ(load(path, "u").values, counting(28));
}

TEST_F(Series, ATruncatedOneGoesOnFromItsNewEnd) {
  prepare_x();
  File file(world, path, File::update);
  for (const double first : {0, 4, 100, 200}) file.append("u", ramp({4}, first));
  EXPECT_ERROR("has 4 steps, so it cannot keep 5", file.truncate("u", 5));
  EXPECT_ERROR("cannot keep -1", file.truncate("u", -1));
  EXPECT_ERROR("has a fixed shape", file.truncate("x", 1));
  EXPECT_ERROR("has no dataset", file.truncate("v", 1));
  file.truncate("u", 2);
  file.append("u", ramp({4}, 8));
  file.commit();
  EXPECT_EQ(load(path, "u").values, counting(12));
  file.truncate("u", 0);
  EXPECT_EQ(file.steps("u"), 0);
}

TEST_F(Series, ItsAxesGetNetcdfDimensionsThatCanBeReplaced) {
  File file(world, path, File::create);
  file.append("time", 0.5);
  for (const char* const name : {"x", "grid/y"}) file.write(name, ramp({3}));
  file.append("u", ramp({3, 3}));
  file.set_dimensions("u", {"time", "x", "x"});
  EXPECT_THAT(file.dimensions("u"), ElementsAre("time", "x", "x"));
  file.set_dimensions("u", {"time", "/grid/y", ""});
  file.commit();
  const auto plain = open_plainly(path);
  const auto is_attached = [&](const char* scale, unsigned axis) {
    return H5DSis_attached(own(H5Dopen2(plain, "u", H5P_DEFAULT)), own(H5Dopen2(plain, scale, H5P_DEFAULT)),
                           axis) > 0;
  };
  EXPECT_TRUE(is_attached("time", 0) && is_attached("grid/y", 1));
  EXPECT_FALSE(is_attached("x", 1) || is_attached("x", 2));
}

TEST_F(Series, DimensionsThatDoNotFitAreRefusedAndChangeNothing) {
  File file(world, path, File::create);
  for (const char* const name : {"x", "a", "b"}) file.write(name, ramp({3}));
  file.write("long", ramp({4}));
  file.set_dimensions("a", {"x"});
  EXPECT_ERROR("has 1 axis; give a name for each", file.set_dimensions("a", {"x", "x"}));
  EXPECT_ERROR("has the shape 4, but axis 0 of \"a\" needs 3", file.set_dimensions("a", {"long"}));
  EXPECT_ERROR("has no dataset", file.set_dimensions("a", {"y"}));
  EXPECT_ERROR("is a dimension itself", file.set_dimensions("x", {"b"}));
  EXPECT_ERROR("cannot both be a dimension and have one", file.set_dimensions("b", {"a"}));
  EXPECT_ERROR("cannot both be a dimension and have one", file.set_dimensions("b", {"b"}));
  file.commit();
  EXPECT_THAT(file.dimensions("a"), ElementsAre("x"));
}

TEST_F(Series, TheHiddenFileOfAKilledJobIsRemovedAndNoOther) {
  const File other(world, directory / "b.h5", File::create);
  File file(world, path, File::create);
  const std::filesystem::path hidden = file.temporary_path();
  EXPECT_THAT(listing(), testing::UnorderedElementsAre(hidden.filename(), other.temporary_path().filename()));
  file.commit();
  EXPECT_EQ(file.temporary_path(), "");
  on_first_rank([&] {
    std::filesystem::copy_file(path, hidden);
    File::remove_leftovers(path);
  });
  EXPECT_THAT(listing(), testing::UnorderedElementsAre("a.h5", other.temporary_path().filename()));
}

TEST_F(Series, AStepThatDoesNotFitIsRefusedAndAddsNothing) {
  prepare_x();
  File file(world, path, File::update);
  file.append("u", ramp({4}));
  EXPECT_ERROR("has the shape 1x4, which is no series of steps of 5", file.append("u", ramp({5})));
  EXPECT_ERROR("holds float64, but the array holds float32",
               file.append("u", Array<float>(Grid(world, {4}))));
  EXPECT_ERROR("cannot grow past 3 steps", file.append("x", 3.0));
  EXPECT_ERROR("there is no step 1", file.read<double>("u", {.step = 1}));
  file.commit();
  EXPECT_THAT(load(path, "u").shape, ElementsAre(1, 4));
}

}  // namespace
}  // namespace selvage::test
