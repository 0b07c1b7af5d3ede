#include "comm/context/memory_limits.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

namespace selvage::test {
namespace {

class ControlGroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text << '\n';
  }

  [[nodiscard]] detail::GroupLimit limit_of(const std::string& membership) const {
    write("membership", membership);
    return detail::group_limit(folder_ / "membership", folder_);
  }

 private:
  std::filesystem::path folder_ = testing::TempDir() + "selvage-groups-" + std::to_string(getpid());
};

TEST_F(ControlGroups, TheTasksOfAJobShareItsLimit) {
  write("job/memory.max", "8000");
  write("job/task0/memory.max", "max");
  write("job/task1/memory.max", "8000");
  write("job/task2/memory.max", "500");
  EXPECT_EQ(limit_of("0::/job/task0").bytes, 8000);
  EXPECT_EQ(limit_of("0::/job/task0").group, limit_of("0::/job/task1").group);
  EXPECT_EQ(limit_of("0::/job/task2").bytes, 500);
  EXPECT_NE(limit_of("0::/job/task0").group, limit_of("0::/job/task2").group);
}

TEST_F(ControlGroups, AContainerHasItsLimitAtTheRoot) {
  EXPECT_TRUE(std::isinf(limit_of("0::/").bytes));
  write("memory/memory.limit_in_bytes", "67108864");
  EXPECT_EQ(limit_of("5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n0::/").bytes, 67108864);
}

}  // namespace
}  // namespace selvage::test
