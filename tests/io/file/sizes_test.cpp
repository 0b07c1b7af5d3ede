// Files of real sizes on both sides of the thresholds, which keep their usual values here.
#include <zlib.h>

#include <selvage/io/checkpoint.hpp>

#include "array/sizes/sizes.hpp"
#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class FileSizes : public InDirectory {
  void SetUp() override {
    InDirectory::SetUp();
    if (size_of() > 2) GTEST_SKIP() << "more ranks only take longer";
  }
};

TEST_F(FileSizes, CheckpointsAroundOneBand) {
  for (const Index cells : around({usual.band_bytes / 8})) {
    const std::vector<double> values = counting(cells);
    const Array<double> x = ramp({cells});
    EXPECT_EQ(checksum(x), crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), 8 * cells));
    Checkpoint checkpoint(world);
    checkpoint.add("x", x);
    checkpoint.save(path);
    EXPECT_TRUE(load(path, "arrays/x").values == values);
    x.zero();
    checkpoint.load(path);
    EXPECT_TRUE(gather(x) == values);
  }
}

TEST_F(FileSizes, ShardsAroundOneSlab) {
  if (size_of() > 1) GTEST_SKIP() << "each rank cuts its own shard";
  for (const Index cells : {usual.file_slab_bytes / 8, usual.file_slab_bytes / 8 + 1}) {
    const std::vector<double> values = counting(cells);
    const Array<double> x = scatter(Grid(world, {cells}), values);
    File file(world, path, File::replace);
    file.write("x", x);
    file.commit();
    EXPECT_TRUE(load(path, "x").values == values);
    x.zero();
    file.read("x", x);
    EXPECT_TRUE(gather(x) == values);
  }
}

TEST_F(FileSizes, StepsAroundTheSmallestChunkAndTheLargest) {
  for (const Index cells : around({usual.least_chunk_bytes / 16, usual.most_chunk_bytes / 8})) {
    File file(world, path, File::replace);
    for (const Index step : {0, 1}) file.append("u", ramp({cells}, static_cast<double>(step * cells)));
    file.commit();
    EXPECT_TRUE(load(path, "u").values == counting(2 * cells)) << cells;
  }
}

}  // namespace
}  // namespace selvage::test
