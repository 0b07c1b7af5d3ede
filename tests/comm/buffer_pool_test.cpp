#include "comm/transport/buffer_pool.hpp"

#include <gtest/gtest.h>

#include <map>

#include "support/random.hpp"

namespace selvage::test {
namespace {

TEST(BufferPool, GivesTheSmallestSpareThatFitsOrElseEnlargesTheLargest) {
  Random random(1);
  detail::BufferPool pool;
  std::map<int, std::size_t> spare;  // capacities, by buffer
  std::map<int, std::size_t> busy;
  for (int step = 0; step < 5000; ++step) {
    if (!busy.empty() && (busy.size() == 30 || random.one_in(2))) {
      const auto some = std::next(busy.begin(), random.between(0, std::ssize(busy) - 1));
      pool.give_back(some->first);
      spare.insert(busy.extract(some));
      continue;
    }
    const auto bytes = static_cast<std::size_t>(64 * random.between(1, 3 + step / 500));
    std::size_t best = 0;
    for (const auto& [buffer, capacity] : spare) {
      if (best < bytes ? capacity > best : capacity >= bytes && capacity < best) best = capacity;
    }
    const int taken = pool.take(bytes, static_cast<int>(random.between(-1, 31)));
    ASSERT_FALSE(busy.contains(taken));
    ASSERT_EQ(spare[taken], best);
    spare.erase(taken);
    busy[taken] = std::max(best, bytes);
    std::fill_n(pool.data(taken) - 64, 64 + bytes, std::byte{1});
  }
}

TEST(BufferPool, ATakeLooksAtFewOfManyBuffers) {
  constexpr int count = 2000;
  Random random(2);
  detail::BufferPool pool;
  std::vector<int> taken(count, -1);
  for (int round = 0; round < 4; ++round) {
    for (int i = 0; i < count; ++i) taken[i] = pool.take(64 + 64 * (i % 9), random.one_in(2) ? taken[i] : -1);
    for (const Index i : random.permutation(count)) pool.give_back(taken[i]);
  }
  EXPECT_LE(pool.visits(), 4U * count);
  EXPECT_LT(*std::ranges::max_element(taken), count);
}

}  // namespace
}  // namespace selvage::test
