#include "io/fixture.hpp"

namespace selvage::test {
namespace {

using Series = InDirectory;

TEST_F(Series, StepsOfAnyShapeOnAnyGridsLineUpAlongTheFirstAxis) {
  std::mt19937 random(13);
  for (int trial = 0; trial < 12; ++trial) {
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
