// Commit after commit, and what else lies beside a file.
#include <sys/stat.h>
#include <sys/xattr.h>

#include "io/fixture.hpp"

namespace selvage::test {
namespace {

class Twin : public InDirectory {
 protected:
  /// After these, it has a twin.
  [[nodiscard]] File after_three_commits() const {
    File file(world, path, File::replace);
    for (const double first : {0, 4, 8}) {
      file.append("u", ramp({4}, first));
      file.commit();
    }
    return file;
  }

  static void two_more_commits(File& file) {
    for (const double first : {12, 16}) {
      file.append("u", ramp({4}, first));
      file.commit();
    }
  }
};

TEST_F(Twin, ACommitCostsItsOwnChangesHoweverLongTheFile) {
  constexpr Index cells = 1 << 15;
  File file(world, path, File::create);
  Index most = 0;
  for (int step = 0; step < 8; ++step) {
    const Array<double> x = ramp({cells}, static_cast<double>(step * cells));
    const Index before = bytes_moved();
    file.append("u", x);
    file.commit();
    if (step >= 6) most = std::max(most, bytes_moved() - before);
  }
  EXPECT_LT(most, 5 * cells * Index{sizeof(double)});
  EXPECT_TRUE(load(path, "u").values == counting(8 * cells));
}

TEST_F(Twin, GetsChangesOfEveryKind) {
  std::mt19937 random(16);
  std::map<std::string, std::vector<double>> expected;
  std::map<std::string, int> marks;
  File file(world, path, File::create);
  for (int change = 0; change < (size_of() == 1 ? 60 : cases(60)); ++change) {
    const std::string name = random() % 2 == 0 ? "/series" : "/g/" + std::to_string(random() % 3);
    const std::vector<double> values = counting(3, 10.0 * change);
    const bool exists = expected.contains(name);
    if (const auto kind = random() % 8; kind == 0 && exists) {
      file.remove(name);
      expected.erase(name);
      marks.erase(name);
    } else if (kind == 1 && exists) {
      file.write_attribute(name, "mark", marks[name] = change);
    } else if (name != "/series") {
      file.write(name, ramp({3}, values[0]));
      expected[name] = values;
    } else if (kind == 2 && exists) {
      expected[name].resize(expected[name].size() / 6 * 3);
      file.truncate(name, std::ssize(expected[name]) / 3);
    } else {
      file.append(name, ramp({3}, values[0]));
      expected[name].insert(expected[name].end(), values.begin(), values.end());
    }
    if (random() % 2 == 0) continue;
    file.commit();
    ASSERT_EQ(file.datasets().size(), expected.size());
    for (const auto& [each, cells] : expected) EXPECT_EQ(load(path, each.c_str()).values, cells) << change;
    for (const auto& [each, mark] : marks) EXPECT_EQ(file.read_attribute<int>(each, "mark"), mark);
  }
}

TEST_F(Twin, IsTheTemporaryFileAndGoesWithTheFile) {
  {
    const File file = after_three_commits();
    EXPECT_THAT(listing(), ElementsAre(file.temporary_path().filename(), "a.h5"));
  }
  EXPECT_THAT(listing(), ElementsAre("a.h5"));
}

TEST_F(Twin, IsNeverAVersionThatSomeoneStillHas) {
  for (const std::string holder : {"a reader", "a descriptor", "a link"}) {
    File file = after_three_commits();
    const std::string before = bytes_of(path);
    std::unique_ptr<File> reader;
    std::ifstream stream;
    if (holder == "a reader") reader = std::make_unique<File>(world, path);
    if (holder == "a descriptor") stream.open(path, std::ios::binary);
    if (holder == "a link")
      on_first_rank([&] { std::filesystem::create_hard_link(path, directory / "link"); });
    two_more_commits(file);
    EXPECT_EQ(load(path, "u").values, counting(20));
    if (reader) {
      EXPECT_EQ(gather(reader->read<double>("u")), counting(12));
    } else {
      if (!stream.is_open()) stream.open(directory / "link", std::ios::binary);
      EXPECT_TRUE(std::string(std::istreambuf_iterator<char>(stream), {}) == before) << holder;
    }
  }
}

TEST_F(Twin, IsGivenUpIfItIsRemovedOrAnotherProgramChangesTheFile) {
  File file = after_three_commits();
  on_first_rank([&] { std::filesystem::remove(file.temporary_path()); });
  two_more_commits(file);
  File other(world, path, File::update);
  other.write("v", ramp({2}));
  other.commit();
  file.append("u", ramp({4}, 20));
  file.commit();
  EXPECT_EQ(load(path, "u").values, counting(24));
  EXPECT_EQ(load(path, "v").values, counting(2));
}

using Beside = InDirectory;

TEST_F(Beside, TheNextWriteRemovesOnlyTheHiddenFilesOfJobsThatHaveEnded) {
  const File alive(world, path, File::create);
  const std::filesystem::path dead = File(world, directory / "b.h5", File::create).temporary_path();
  const std::string elsewhere = alive.temporary_path().filename().string().substr(0, 17) + "00000000";
  on_first_rank([&] {
    for (const auto& file : {dead, directory / (elsewhere + "1.tmp"), directory / (elsewhere + "2.tmp")})
      std::ofstream(file) << "cells";
    std::filesystem::last_write_time(directory / (elsewhere + "2.tmp"),
                                     std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  });
  File(world, path, File::create).commit();
  EXPECT_THAT(listing(),
              testing::UnorderedElementsAre("a.h5", alive.temporary_path().filename(), elsewhere + "1.tmp"));
}

TEST_F(Beside, AReplacedFileKeepsItsAccessListAndGetsNoOther) {
  // Version 2; then a tag, rights and a user each for the owner, user 4242, the group, the mask and others.
  const std::array<std::uint16_t, 22> list = {2,      0,      1,  6, 0xFFFF, 0xFFFF, 2,  6,
                                              4242,   0,      4,  0, 0xFFFF, 0xFFFF, 16, 6,
                                              0xFFFF, 0xFFFF, 32, 0, 0xFFFF, 0xFFFF};
  const auto list_of = [](const std::filesystem::path& file) {
    std::array<std::uint16_t, 22> found = {};
    ::getxattr(file.c_str(), "system.posix_acl_access", found.data(), sizeof(found));
    return found;
  };
  prepare_x();
  on_first_rank([&] { ::setxattr(path.c_str(), "system.posix_acl_access", list.data(), sizeof(list), 0); });
  if (list_of(path) != list) GTEST_SKIP() << "this file system has no access lists";
  for (const File::Mode mode : {File::update, File::replace}) {
    File file(world, path, mode);
    EXPECT_TRUE(mode == File::replace || list_of(file.temporary_path()) == list);
    file.commit();
    EXPECT_EQ(list_of(path), list);
  }
  on_first_rank([&] {
    ::removexattr(path.c_str(), "system.posix_acl_access");
    ::setxattr(directory.c_str(), "system.posix_acl_default", list.data(), sizeof(list), 0);
  });
  File(world, path, File::replace).commit();
  EXPECT_THAT(list_of(path), testing::Each(0));
}

}  // namespace
}  // namespace selvage::test
