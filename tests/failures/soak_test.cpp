#include <gtest/gtest-spi.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <list>
#include <thread>

#include "failures/ring.hpp"
#include "support/allocations.hpp"

namespace selvage::test {
namespace {

/// SELVAGE_TEST_SOAK, or few.
Index soak_exchanges() {
  const char* given = std::getenv("SELVAGE_TEST_SOAK");
  return given != nullptr ? std::stoll(given) : 1000;
}

/// Shared pages count too.
Index resident_bytes() {
  Index all = 0;
  Index resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// Mostly none, often microseconds, and seldom long enough for the peers to send notes.
void dawdle(Random& own) {
  if (own.one_in(2000)) return std::this_thread::sleep_for(std::chrono::milliseconds(own.between(1, 8)));
  if (!own.one_in(4)) return;
  const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(own.between(0, 10'000));
  while (std::chrono::steady_clock::now() < end) continue;
}

void soak(MPI_Comm comm, const char* path, Index exchanges, const std::function<void()>& after_round = {}) {
  const Grid grid(comm, {700 * size_of(comm) + 1});
  // One-way and two-way messages, below and above the sizes that MPI sends eagerly.
  const std::array rings = {Ring(grid, {1, 1}), Ring(grid, {3, 0}), Ring(grid, {0, 600}),
                            Ring(grid, {900, 20})};
  Random common(1);
  Random own(100 + rank_in(comm));
  Index wrong = 0;
  Index settled = 0;
  Index halfway_bytes = 0;
  Index halfway_blocks = 0;
  std::array<Pending, rings.size()> pending;
  for (Index done = 0; done < exchanges;) {
    const Index first = common.between(0, 3);
    const Index count = common.between(1, 4);
    for (Index i = 0; i < count; ++i) {
      const Ring& ring = rings[(first + i) % 4];
      ring.fill(done + i);
      dawdle(own);
      pending[i] = ring.halo.start(ring.cells);
    }
    for (const Index i : own.permutation(count)) {
      dawdle(own);
      pending[i].finish();
      wrong += rings[(first + i) % 4].wrong(done + i);
    }
    done += count;
    if (settled == 0 && done > exchanges / 10) settled = resident_bytes();
    if (done <= exchanges / 2) {
      halfway_bytes = live_bytes();
      halfway_blocks = live_blocks();
    }
    if (after_round) after_round();
  }
  // The allowance is for the notes that are in flight. A block in every tenth of 1000 exchanges is more.
  const Index bytes = live_bytes() - halfway_bytes;
  const Index blocks = live_blocks() - halfway_blocks;
  EXPECT_TRUE(blocks < 40 && bytes < (64 << 10))
      << "the heap grew by " << blocks << " blocks and " << bytes << " bytes in the second half";
  const Index growth = resident_bytes() - settled;
  EXPECT_EQ(wrong, 0);
  if (exchanges < 100'000) return;
  // This also sees MPI's memory and shared pages, but only a long run is steady enough.
  // A leak of the smallest block in every tenth exchange is more than this in a million.
  EXPECT_LT(growth, 2 << 20);
  std::printf("%s, rank %d: %ld exchanges, %ld wrong cells, %ld KiB more memory than after a tenth\n", path,
              rank_in(comm), static_cast<long>(exchanges), static_cast<long>(wrong),
              static_cast<long>(growth / 1024));
}

TEST(Soak, RandomDelaysGiveNoWrongCellAndNoGrowth) {
  for (const auto& [name, change] : paths()) {
    const std::string_view path = name;
    if (path == "messages in pieces" || path == "notes at every wait") continue;
    SCOPED_TRACE(name);
    const auto impatient = [&](detail::Settings& settings) {
      change(settings);
      settings.stall_seconds = 0.004;
    };
    with_settings(impatient, [&](MPI_Comm comm) { soak(comm, name, soak_exchanges()); });
  }
}

TEST(Soak, NoticesMemoryThatPilesUp) {
  std::list<char> pile;
  EXPECT_NONFATAL_FAILURE(soak(MPI_COMM_WORLD, "planted", 400, [&] { pile.push_back(0); }), "the heap grew");
}

}  // namespace
}  // namespace selvage::test
