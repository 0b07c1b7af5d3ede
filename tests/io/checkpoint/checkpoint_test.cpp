#include <complex>
#include <selvage/io/checkpoint.hpp>

#include "io/file_size_limit.hpp"
#include "io/fixture.hpp"

namespace selvage::test {
namespace {

/// CRC-32 from its polynomial.
template <class T>
std::uint32_t plain_crc(const std::vector<T>& values) {
  std::uint32_t table[256];
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    table[byte] = byte;
    for (int bit = 0; bit < 8; ++bit) table[byte] = (table[byte] >> 1) ^ (table[byte] % 2 * 0xEDB88320U);
  }
  std::uint32_t crc = ~0U;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); ++i)
    crc = (crc >> 8) ^ table[(crc ^ bytes[i]) % 256];
  return ~crc;
}

class Checkpoints : public InDirectory {
 protected:
  [[nodiscard]] static Checkpoint of(const Array<double>& x) {
    Checkpoint checkpoint(x.grid().comm());
    checkpoint.add("x", x);
    checkpoint.require("dt", 0.25);
    checkpoint.require("scheme", "upwind");
    checkpoint.set("step", 7);
    return checkpoint;
  }

  void overwrite(const std::string& bytes) const {
    on_first_rank([&] { std::ofstream(path, std::ios::binary) << bytes; });
  }

  void alter(const std::function<void(hid_t file)>& change) const {
    on_first_rank([&] { change(own(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT))); });
  }
};

TEST_F(Checkpoints, AnyGridLoadsWhatAnyOtherSavedAndTheBytesAreTheSame) {
  for (int seed = 0; seed < cases(12); ++seed) {
    const RandomThresholds drawn(seed);
    std::mt19937 random(seed);
    const Lengths shape = random_shape(random);
    const Array<double> x = ramp_on(random_grid(random, shape), 1);
    of(x).save(path);
    EXPECT_EQ(load(path, "arrays/x").values, counting(cells_in(shape), 1.0));
    EXPECT_EQ(checksum(x), plain_crc(counting(cells_in(shape), 1.0)));

    const Array<double> y(random_grid(random, shape));
    of(y).load(path);
    EXPECT_EQ(gather(y), counting(cells_in(shape), 1.0));
    on_first_rank([&] {
      const Array<double> alone(Grid(MPI_COMM_SELF, x.shape()));
      Checkpoint checkpoint = of(alone);
      checkpoint.load(path);
      checkpoint.save(directory / "alone.h5");
      EXPECT_TRUE(bytes_of(directory / "alone.h5") == bytes_of(path)) << "seed " << seed;
    });
  }
}

TEST_F(Checkpoints, TheChecksumIsTheCrcAtEveryLengthAroundItsBlocks) {
  std::mt19937 random(2);
  std::vector<std::uint8_t> bytes;
  while (bytes.size() < 200) {
    bytes.push_back(static_cast<std::uint8_t>(random()));
    EXPECT_EQ(checksum(scatter(Grid(world, {bytes.size()}), bytes)), plain_crc(bytes)) << bytes.size();
  }
}

TEST_F(Checkpoints, ArraysOfManyBandsAreRightHoweverTheyAreCut) {
  std::mt19937 random(1);
  const std::vector<double> values = counting(1'700'000);
  const std::uint32_t crc = plain_crc(values);
  for (const Grid& grid :
       {Grid(world, {1700, 1000}, {.ranks = {0, 1}}), Grid(world, {1700, 1000}, {.ranks = {1, 0}}),
        Grid(world, {2, 850'000}), random_grid(random, {10, 170, 1000})}) {
    const Array<double> x = scatter(grid, values);
    of(x).save(path);
    EXPECT_EQ(checksum(x), crc);
    on_first_rank([&] { EXPECT_TRUE(load(path, "arrays/x").values == values); });
    x.zero();
    of(x).load(path);
    EXPECT_EQ(checksum(x), crc);
  }
}

TEST_F(Checkpoints, KeepCellsOfAnyTypeAndValuesBitForBit) {
  const Grid grid(world, {3});
  const std::vector<std::complex<float>> waves = {{1, -2}, {-0.0F, 3}, {std::nanf("5"), 0}};
  const std::vector<std::array<char, 3>> triples = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  Checkpoint saved(world);
  saved.add("waves", scatter(grid, waves));
  saved.add("triples", scatter(grid, triples));
  saved.add("mask", scatter(grid, std::vector<bool>{true, false, true}));
  for (int i = 0; i < 20; ++i) saved.set("v" + std::to_string(i), 0.1 * i);
  saved.set("step", std::numeric_limits<std::int64_t>::min());
  saved.set("title", "naïve <run>\n");
  saved.set("nothing", "");
  saved.save(path);

  const Array<std::complex<float>> w(grid);
  const Array<std::array<char, 3>> t(grid);
  const Array<bool> m(grid);
  Checkpoint loaded(world);
  loaded.add("mask", m);
  loaded.add("triples", t);
  loaded.add("waves", w);
  loaded.set("stale", 1);
  loaded.load(path);
  EXPECT_EQ(plain_crc(gather(w)), plain_crc(waves));
  EXPECT_EQ(gather(t), triples);
  EXPECT_THAT(gather(m), ElementsAre(true, false, true));
  EXPECT_EQ(loaded.get<double>("v3"), 0.1 * 3);
  EXPECT_EQ(loaded.get<std::int64_t>("step"), std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(loaded.get<std::string>("title"), "naïve <run>\n");
  EXPECT_EQ(loaded.get<std::string>("nothing"), "");
  EXPECT_ERROR("there is no value \"stale\"", loaded.get<std::int64_t>("stale"));
  EXPECT_ERROR("get it as a double", loaded.get<std::int64_t>("v3"));
}

TEST_F(Checkpoints, TheStoredFileOfVersionOneLoads) {
  const Array<double> x(Grid(world, {3, 4}));
  Checkpoint checkpoint = of(x);
  checkpoint.load(STORED_CHECKPOINT);
  EXPECT_EQ(gather(x), counting(12));
  EXPECT_EQ(checkpoint.get<std::int64_t>("step"), 7);
}

TEST_F(Checkpoints, AMismatchIsRefusedByName) {
  of(ramp({3, 4})).save(path);
  const Array<double> x = ramp({3, 4}, 50);
  Checkpoint other = of(x);
  other.require("dt", 0.5);
  other.require("order", 2);
  EXPECT_ERROR(
      "a.h5\" does not match this run: dt is 0.25 there but 0.5 here, order is not set there but 2 here",
      other.load(path));
  other = of(x);
  other.add("y", x);
  EXPECT_ERROR("it has the arrays [x], but this run has [x, y]", other.load(path));
  EXPECT_ERROR("\"x\" is 3x4 float64 there but 4x3 float64 here", of(ramp({4, 3})).load(path));
  other = of(x);
  other.add("x", Array<std::int64_t>(x.grid()));
  EXPECT_ERROR("float64 there but 3x4 int64 here", other.load(path));

  alter([](hid_t file) {
    const int version = 2;
    H5LTset_attribute_int(file, "/", "selvage_checkpoint", &version, 1);
  });
  overwrite(bytes_of(path) + "SELVAGE2");
  EXPECT_ERROR("format version 2, but this release reads version 1", of(x).load(path));
  prepare_x();
  EXPECT_ERROR("not a Selvage checkpoint", of(x).load(path));
  EXPECT_ERROR("there is no file", of(x).load(directory / "b.h5"));
  EXPECT_EQ(gather(x), counting(12, 50.0));
}

TEST_F(Checkpoints, ATruncatedOrEditedFileIsRefusedAndChangesNothing) {
  of(ramp({30, 40})).save(path);
  const std::string whole = bytes_of(path);
  const Array<double> x = ramp({30, 40}, 50);
  for (const std::size_t length : {std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    overwrite(whole.substr(0, length));
    EXPECT_ERROR("a.h5\" is truncated", of(x).load(path));
  }
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  overwrite(flipped);
  EXPECT_ERROR("a.h5\" is corrupted: the cells of the array \"x\" do not match", of(x).load(path));
  overwrite(whole);
  alter([](hid_t file) {
    const long step = 8;
    H5LTset_attribute_long(file, "values", "step", &step, 1);
  });
  EXPECT_ERROR("a.h5\" is", of(x).load(path));
  EXPECT_EQ(gather(x), counting(1200, 50.0));
}

TEST_F(Checkpoints, AChangeToAnyByteIsRefused) {
  of(ramp({3, 4})).save(path);
  const std::string whole = bytes_of(path);
  const Array<double> x(Grid(world, {3, 4}));
  Checkpoint checkpoint = of(x);
  const auto put = [&](std::streamoff at, int byte) {
    on_first_rank([&] { std::fstream(path).seekp(at).put(static_cast<char>(byte)); });
  };
  for (std::streamoff at = 0; at < std::ssize(whole); at += size_of() == 1 ? 1 : 97) {
    put(at, whole[at] ^ (1 << at % 8));
    EXPECT_ERROR("a.h5\" is", checkpoint.load(path)) << "byte " << at;
    put(at, whole[at]);
  }
  EXPECT_EQ(gather(x), std::vector<double>(12));
}

TEST_F(Checkpoints, AFullDiskLeavesTheLastOneWhole) {
  of(ramp({3, 4})).save(path);
  const std::string before = bytes_of(path);
  const Array<double> large = ramp({1500, 1000});
  for (const rlim_t bytes : {rlim_t{1000}, rlim_t{1} << 20}) {
    const FileSizeLimit limit(bytes);
    EXPECT_ERROR("make room", of(large).save(path));
  }
  // A disk that fills after room was reserved, which one rank alone finds.
  const FileSizeLimit limit(rank_in() == std::min(size_of() - 1, 1) ? 1 << 20 : 1 << 30);
  EXPECT_ERROR("make room", of(large).save(path));
  EXPECT_THAT(listing(), ElementsAre("a.h5"));
  EXPECT_EQ(bytes_of(path), before);
}

TEST_F(Checkpoints, SavingRemovesTheUnfinishedFilesOfThatPathAlone) {
  File same(world, path, File::replace);
  File other(world, directory / "b.h5", File::replace);
  of(ramp({3})).save(path);
  other.commit();
  EXPECT_THAT(listing(), ElementsAre("a.h5", "b.h5"));
}

TEST_F(Checkpoints, BadEntriesAreRefusedOnEveryRank) {
  Checkpoint checkpoint = of(ramp({3}));
  EXPECT_ERROR("the handle for \"y\" is empty", checkpoint.add("y", Array<double>()));
  checkpoint.set("note", std::string(rank_in() == size_of() - 1 ? 10001 : 10000, 'a'));
  EXPECT_ERROR("has 10001 bytes, but the most is 10000", checkpoint.save(path));
  checkpoint = of(ramp({3}));
  checkpoint.add("a/b", ramp({3}));
  EXPECT_ERROR("\"a/b\" cannot name an entry", checkpoint.save(path));
  EXPECT_ERROR("there is no directory", of(ramp({3})).save(directory / "none/a.h5"));
  if (size_of() > 1) {
    checkpoint = of(ramp({3}));
    checkpoint.require("dt", rank_in());
    EXPECT_ERROR("ranks 0 and 1 disagree", checkpoint.save(path));
  }
  EXPECT_THAT(listing(), IsEmpty());
}

}  // namespace
}  // namespace selvage::test
