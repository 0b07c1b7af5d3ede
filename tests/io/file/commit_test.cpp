#include <sys/stat.h>

#include "io/file_size_limit.hpp"
#include "io/fixture.hpp"

namespace selvage::test {
namespace {

namespace fs = std::filesystem;

class Commit : public InDirectory {
 protected:
  void replace(const fs::path& target) const {
    File file(world, target, File::replace);
    file.write("y", ramp({4}));
    file.commit();
  }
};

TEST_F(Commit, UntilThenTheOldFileIsUntouchedAndADroppedFileLeavesNothing) {
  prepare_x();
  const std::string before = bytes_of(path);
  for (const File::Mode mode : {File::update, File::replace}) {
    {
      File file(world, path, mode);
      file.write("x", ramp({3}, 50));
      file.append("u", ramp({3}));
      file.write_attribute("/", "n", 1);
      EXPECT_EQ(bytes_of(path), before);
    }
    EXPECT_THAT(listing(), ElementsAre("a.h5"));
    EXPECT_EQ(bytes_of(path), before);
  }
}

TEST_F(Commit, ACreatedFileAppearsOnlyThen) {
  File file(world, path, File::create);
  file.write("x", ramp({3}));
  EXPECT_THAT(listing(), testing::Not(testing::Contains("a.h5")));
  file.commit();
  EXPECT_THAT(listing(), ElementsAre("a.h5"));
}

TEST_F(Commit, ReplaceDropsTheOldDatasetsAndUpdateKeepsThem) {
  prepare_x();
  replace(path);
  File file(world, path, File::update);
  file.write("z", ramp({2}));
  file.commit();
  EXPECT_THAT(File(world, path).datasets(), ElementsAre("/y", "/z"));
}

TEST_F(Commit, CreateNeverReplacesAFileEvenOneThatAppearsLate) {
  File late(world, path, File::create);
  prepare_x();
  EXPECT_ERROR("exists", File(world, path, File::create));
  EXPECT_ERROR("exists", late.commit());
  EXPECT_EQ(load(path, "x").values, counting(3));
}

TEST_F(Commit, WritingOnAfterwardsNeedsAnotherOne) {
  File file(world, path, File::create);
  file.append("t", 1.0);
  file.commit();
  file.append("t", 2.0);
  EXPECT_THAT(load(path, "t").values, ElementsAre(1));
  file.commit();
  file.commit();
  EXPECT_THAT(load(path, "t").values, ElementsAre(1, 2));
}

TEST_F(Commit, ANewFileFollowsTheUmaskAndAReplacedOneKeepsItsPermissions) {
  const mode_t before = umask(027);
  replace(path);
  umask(before);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  on_first_rank([&] { fs::permissions(path, fs::perms(0604)); });
  replace(path);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0604));
}

TEST_F(Commit, ASymbolicLinkStaysAndWhatItPointsToIsWritten) {
  on_first_rank([&] {
    fs::create_directory(directory / "links");
    fs::create_symlink("../a.h5", directory / "links/first");
    fs::create_symlink("first", directory / "links/second");
  });
  replace(directory / "links/second");
  EXPECT_EQ(load(path, "y").values, counting(4));
  prepare_x();
  replace(directory / "links/second");
  EXPECT_EQ(load(path, "y").values, counting(4));
  EXPECT_TRUE(fs::is_symlink(directory / "links/first") && fs::is_symlink(directory / "links/second"));
}

TEST_F(Commit, AChangeOfDirectoryDoesNotMoveTheFile) {
  const fs::path before = fs::current_path();
  fs::current_path(directory);
  File file(world, "a.h5", File::create);
  fs::current_path(before);
  file.write("x", ramp({3}));
  file.commit();
  EXPECT_THAT(file.datasets(), ElementsAre("/x"));
  EXPECT_EQ(load(path, "x").values, counting(3));
}

TEST_F(Commit, IsRefusedAfterAFullDiskAndTheOldFileStays) {
  prepare_x();
  const std::string before = bytes_of(path);
  const Array<double> large = ramp({500, 500});
  for (const auto add : {&detail::AnyFile::write, &detail::AnyFile::append}) {
    File file(world, path, File::update);
    const FileSizeLimit limit(1 << 20);
    EXPECT_ERROR("make room", (file.*add)("large", large));
    EXPECT_ERROR("an earlier change failed", file.commit());
  }
  EXPECT_THAT(listing(), ElementsAre("a.h5"));
  EXPECT_EQ(bytes_of(path), before);
}

TEST_F(Commit, AFileIsDestroyedWithoutWaitingForOtherRanks) {
  {
    File file(world, path, File::create);
    file.write("x", ramp({9}));
    if (rank_in() == size_of() - 1) const File dropped_early = std::move(file);
    MPI_Barrier(world);
  }
  EXPECT_THAT(listing(), IsEmpty());
}

}  // namespace
}  // namespace selvage::test
