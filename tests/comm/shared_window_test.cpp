// Shared memory on a tmpfs whose allocations are interrupted, or run out of room.
#include "comm/transport/shared_window.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cerrno>
#include <limits>

namespace {

/// What `posix_fallocate` is like in this program.
struct Tmpfs {
  off_t bytes_between_signals = std::numeric_limits<off_t>::max();
  off_t room = std::numeric_limits<off_t>::max();
  int interruptions = 0;
  int file = -1;

  [[nodiscard]] off_t allocated() const {
    struct stat status{};
    fstat(file, &status);
    return status.st_blocks * 512;
  }
} tmpfs;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int posix_fallocate(int file, off_t offset, off_t bytes) {
  tmpfs.file = file;
  if (bytes > tmpfs.bytes_between_signals) return ++tmpfs.interruptions < 100 ? EINTR : EIO;
  if (bytes > tmpfs.room) return ENOSPC;
  tmpfs.room -= bytes;
  return fallocate(file, 0, offset, bytes) == 0 ? 0 : errno;
}

namespace selvage::test {
namespace {

class SharedWindowUnderSignals : public testing::Test {
 protected:
  static constexpr off_t bytes = 21 << 16;

  void SetUp() override {
    std::string why_not;
    window = detail::SharedWindow::open(MPI_COMM_SELF, 100, bytes, why_not);
    ASSERT_NE(window, nullptr) << why_not;
    before = tmpfs.allocated();
    tmpfs.bytes_between_signals = 20'000;
  }

  void TearDown() override { tmpfs = {}; }

  std::unique_ptr<detail::SharedWindow> window;
  off_t before = 0;
};

TEST_F(SharedWindowUnderSignals, ABlockGetsAllItsPages) {
  EXPECT_NE(window->allocate(bytes).data(), nullptr);
  EXPECT_EQ(tmpfs.allocated() - before, bytes);
  EXPECT_LE(tmpfs.interruptions, 7);  // 2^7 steps between signals are more than the block
}

TEST_F(SharedWindowUnderSignals, ABlockThatGetsOnlySomeKeepsNone) {
  tmpfs.room = bytes / 2;
  EXPECT_EQ(window->allocate(bytes).data(), nullptr);
  EXPECT_EQ(tmpfs.allocated(), before);
  tmpfs.room = bytes;
  EXPECT_NE(window->allocate(bytes).data(), nullptr);
}

}  // namespace
}  // namespace selvage::test
