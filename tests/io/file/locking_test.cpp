#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <selvage/io/checkpoint.hpp>
#include <selvage/io/series.hpp>

#include "io/fixture.hpp"

namespace {

/// If it is not 0, every flock of this program and of HDF5 fails with it.
int flock_error = 0;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int flock(int file, int operation) noexcept {
  if (flock_error == 0) return static_cast<int>(::syscall(SYS_flock, file, operation));
  errno = flock_error;
  return -1;
}

namespace selvage::test {
namespace {

class Locking : public InDirectory {};

TEST_F(Locking, ByAWriterKeepsReadersOut) {
  prepare_x();
  const int writer = ::open(path.c_str(), O_RDWR);
  on_first_rank([&] { EXPECT_EQ(::flock(writer, LOCK_EX | LOCK_NB), 0); });
  EXPECT_ERROR("is open for writing in another program", File(world, path));
  ::close(writer);
}

class WithoutLocks : public InDirectory, public testing::WithParamInterface<int> {
 protected:
  void TearDown() override {
    flock_error = 0;
    InDirectory::TearDown();
  }
};

TEST_P(WithoutLocks, ACheckpointIsSavedAndLoaded) {
  flock_error = GetParam();
  const Array<double> x = ramp({5});
  const Array<double> y = ramp({5}, 9);
  Checkpoint saved(world);
  saved.add("x", x);
  saved.save(path);
  Checkpoint loaded(world);
  loaded.add("x", y);
  loaded.load(path);
  EXPECT_EQ(gather(y), gather(x));
}

TEST_P(WithoutLocks, AFileIsUpdatedAndOpenedTwice) {
  prepare_x();
  flock_error = GetParam();
  File file(world, path, File::update);
  file.write("y", ramp({2}, 7));
  file.commit();
  const File reader(world, path);
  EXPECT_THAT(reader.datasets(), ElementsAre("/x", "/y"));
  EXPECT_EQ(gather(read<double>(world, path, "y")), gather(ramp({2}, 7)));
}

TEST_P(WithoutLocks, ASeriesIsWrittenAndResumed) {
  flock_error = GetParam();
  for (const double first : {0, 3}) {
    selvage::Series series(world, path, {.resume = first});
    for (const double time : {first, first + 1, first + 2}) {
      series.add("u", ramp({2}, 2 * time));
      series.write(time);
    }
  }
  EXPECT_EQ(gather(read<double>(world, path, "u")), counting(12));
}

TEST_P(WithoutLocks, LinksAndVirtualDatasetsReachOtherFiles) {
  prepare_x();
  path = directory / "b.h5";
  prepare([](hid_t file) {
    H5Lcreate_external("a.h5", "/x", file, "linked", H5P_DEFAULT, H5P_DEFAULT);
    const hsize_t length = 3;
    const auto space = own(H5Screate_simple(1, &length, nullptr));
    const auto properties = own(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_virtual(properties, space, "a.h5", "/x", space);
    H5Dclose(H5Dcreate2(file, "virtual", H5T_IEEE_F64LE, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  });
  flock_error = GetParam();
  for (const char* name : {"linked", "virtual"}) {
    EXPECT_EQ(gather(read<double>(world, path, name)), gather(ramp({3}))) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Errors, WithoutLocks, testing::Values(524, ENOLCK, ENOSYS));

}  // namespace
}  // namespace selvage::test
