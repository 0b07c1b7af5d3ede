#include <selvage/io/checkpoint.hpp>

#include "base/thresholds.hpp"
#include "io/file/bands.hpp"
#include "io/fixture.hpp"
#include "schedule/schedule.hpp"

namespace selvage::test {
namespace {

using detail::Decomposition;
using detail::io::aligned_with;
using detail::io::grain_of;

class Bands : public InDirectory {};

/// The ranks that one in the middle of the job trades cells with, for a contiguous dataset of doubles.
std::size_t peers_in_job(const Shape& ranks, const Shape& shard) {
  Shape shape = shard;
  int size = 1;
  for (int a = 0; a < shape.axes(); ++a) {
    shape[a] *= ranks[a];
    size *= static_cast<int>(ranks[a]);
  }
  const Decomposition array = Decomposition::choose(size, shape, {.ranks = ranks});
  const detail::Need need = {aligned_with(array, grain_of(shape, sizeof(double))),
                             std::vector<detail::AxisMap>(shape.axes())};
  EXPECT_LE(need.target.largest_shard(), 2 * array.largest_shard());
  const detail::Schedule schedule = detail::make_schedule(array, {&need, 1}, size / 2 + 1);
  return schedule.sends.size() + schedule.receives.size();
}

TEST_F(Bands, TheirPeersDoNotGrowWithTheJob) {
  EXPECT_EQ(peers_in_job({1000000, 1}, {512, 512}), 0);
  EXPECT_EQ(peers_in_job({1000, 1000}, {8, 1 << 20}), 0);
  // A run of 256 KiB is the rows of eight such shards.
  for (const Index ranks : {64, 1024, 1 << 20})
    EXPECT_LE(peers_in_job({1, ranks}, {4096, 4096}), 2 * 8) << ranks;
}

TEST_F(Bands, NeverDivideACompressedChunk) {
  std::mt19937 random(15);
  for (int trial = 0; trial < cases(40); ++trial) {
    const Lengths shape = {1 + random() % 30, 1 + random() % 9};
    const detail::io::Extents chunk = {Index(8 + random() % 5), Index(3 + random() % 5)};
    const detail::io::Extents origin = {Index(random() % 9), Index(random() % 9)};
    const Grid grid = random_grid(random, shape);
    detail::thresholds.band_bytes = Index(1 + random() % 500);
    Index cells = 0;
    detail::io::Bands(grid, 8, grain_of(grid.shape(), 8, origin, chunk, true))
        .for_each([&](const Box& band, auto) {
          cells += band.size();
          for (int a = 0; a < 2; ++a)
            EXPECT_TRUE(band.lo[a] == 0 || (origin[a] + band.lo[a]) % chunk[a] == 0);
        });
    MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPI_INT64_T, MPI_SUM, world);
    EXPECT_EQ(cells, grid.size());
  }
  detail::thresholds = {};
}

TEST_F(Bands, OfShortRowsInAnyChunksAreReadAndWrittenWhole) {
  const Stored<> stored = {{2, 70, 90, 3}, counting(std::size_t{2} * 70 * 90 * 3)};
  const Grid across(world, {2, 70, 90, 3}, {.ranks = {1, 1, 1, 0}});
  for (const Lengths& chunk :
       {Lengths(), Lengths{1, 32, 32, 1}, Lengths{2, 30, 40, 2}, Lengths{1, 64, 64, 5}}) {
    prepare([&](hid_t file) { store(file, "x", H5T_IEEE_F64BE, stored, H5T_NATIVE_DOUBLE, chunk); });
    File file(world, path, File::update);
    EXPECT_TRUE(gather(file.read<double>("x", {.step = 1})) == counting(18900, 18900.0));
    file.write("x", ramp_on(across, 7));
    file.commit();
    EXPECT_TRUE(load(path, "x").values == counting(stored.values.size(), 7.0));
  }
}

TEST_F(Bands, ServeAnArrayWhoseRanksAreInAnotherOrderThanTheFiles) {
  prepare(
      [](hid_t file) { store(file, "packed", H5T_IEEE_F64LE, Stored<>{{9}, {}}, H5T_NATIVE_DOUBLE, {4}); });
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(world, 0, -rank_in(), &reversed);
  File file(world, path, File::update);
  for (const char* const name : {"packed", "new"}) file.write(name, ramp_on(Grid(reversed, {9})));
  file.write("one", ramp_on(Grid(reversed, Shape()), 5));
  file.commit();
  MPI_Comm_free(&reversed);
  for (const char* const name : {"packed", "new"}) EXPECT_EQ(load(path, name).values, counting(9));
  EXPECT_THAT(load(path, "one").values, ElementsAre(5));
}

TEST_F(Bands, AreNoPartOfAProgramsTraffic) {
  const Array<double> x = ramp({6, 7});
  const Traffic before = traffic(world);
  std::ignore = checksum(x);
  EXPECT_EQ(traffic(world), before);
}

}  // namespace
}  // namespace selvage::test
