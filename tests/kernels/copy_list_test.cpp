#include "kernels/copy/copy_list.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "base/thresholds.hpp"
#include "support/random.hpp"

namespace selvage::test {
namespace {

using namespace detail;
using Bytes = std::vector<std::byte>;

Bytes noise(Index size, std::uint64_t seed) {
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>((seed = seed * 6364136223846793005U + 1) >> 56);
  return bytes;
}

/// Copies rows that lie `gap` apart, at odd addresses, and checks every byte in and around them.
void expect_rows_moved(Index row_bytes, const Ints& counts, Index gap, bool may_stream) {
  std::vector<Loop> loops = {{row_bytes, 1, 1}};
  Index to_size = row_bytes;
  Index from_size = row_bytes;
  for (const Index count : counts) {
    loops.push_back({count, to_size + gap, from_size + 2 * gap});
    to_size = count * loops.back().to_stride;
    from_size = count * loops.back().from_stride;
  }
  Bytes from = noise(from_size + 128, 1);
  Bytes to = noise(to_size + 128, 2);
  Bytes expected = to;
  for (const Ints& row : indices_of(counts)) {
    Index target = 67;
    Index source = 5;
    for (std::size_t i = 0; i < row.size(); ++i) {
      target += row[i] * loops[i + 1].to_stride;
      source += row[i] * loops[i + 1].from_stride;
    }
    std::memcpy(&expected[target], &from[source], row_bytes);
  }
  std::byte* const slots[] = {to.data(), from.data()};
  CopyList("test", {make_copy({0, 67}, {1, 5}, loops, {1})}, Space::host, {.stream = may_stream})
      .run(Queue(), slots, [] {});
  ASSERT_TRUE(to == expected) << row_bytes << "-byte rows";
}

/// Copies both ends of five rows, which a list may take as twins.
void expect_ends_moved(Index end_bytes) {
  const Index stride = 2 * end_bytes + 7;
  Bytes from = noise(5 * stride, 1);
  Bytes to = noise(5 * stride, 2);
  Bytes expected = to;
  const Index last = stride - end_bytes - 1;
  for (Index at = 0; at < 5 * stride; at += stride) {
    std::memcpy(&expected[at + 1], &from[at + last], end_bytes);
    std::memcpy(&expected[at + last], &from[at], end_bytes);
  }
  const Loop loops[] = {{end_bytes, 1, 1}, {5, stride, stride}};
  std::byte* const slots[] = {to.data(), from.data()};
  CopyList("test", {make_copy({0, 1}, {1, last}, loops, {1}), make_copy({0, last}, {1, 0}, loops, {1})},
           Space::host, {})
      .run(Queue(), slots);
  ASSERT_TRUE(to == expected) << end_bytes << "-byte ends";
}

TEST(CopyList, MovesRowsOfEveryLengthWithEveryWidthOfVector) {
  for (const Index width : {16, 32, 64}) {
    SCOPED_TRACE(testing::Message() << "vectors of up to " << width);
    thresholds.vector_bytes = width;
    for (Index bytes = 1; bytes < thresholds.long_row_bytes + 130; ++bytes)
      expect_rows_moved(bytes, {3, 2}, 3, false);
    for (Index bytes = 1; bytes < 2 * thresholds.twin_bytes; ++bytes) expect_ends_moved(bytes);
  }
  thresholds = {};
}

TEST(CopyList, MovesRowsAroundTheLengthAtWhichSlabsDivideThem) {
  for (const Index grains : {0, 1}) {
    for (const Index more : {-1, 0, 1}) {
      const Index bytes = thresholds.divided_row_bytes + grains * thresholds.row_grain_bytes + more;
      expect_rows_moved(bytes, {2 * thresholds.slab_bytes / bytes + 1}, 5, false);
      // Rows are divided only if a slab would get fewer than four.
      for (const Index rows : {7, 8, 9})
        expect_rows_moved(2 * thresholds.slab_bytes / 7 + more, {rows}, 5, false);
    }
  }
}

TEST(CopyList, MovesDeepAndLongCopiesInSlabs) {
  expect_rows_moved(24, {7, 11, 13, 17, 3}, 1, false);
  expect_rows_moved(8, {100'003}, 5, false);
  expect_rows_moved(3'000'001, {}, 0, false);
  expect_rows_moved(700'001, {3, 2}, 9, false);
}

TEST(CopyList, StreamsCopiesLargerThanTheCaches) {
  for (const Index more : {-1, 0}) {
    expect_rows_moved(thresholds.streaming_bytes + more, {}, 0, true);
    const Index row = thresholds.streaming_row_bytes + more;
    expect_rows_moved(row, {thresholds.streaming_bytes / row + 1}, 3, true);
  }
}

TEST(CopyList, RunsAnOrderedCopyAfterThoseBeforeIt) {
  constexpr Index size = 4'000'000;
  Bytes first(size, std::byte{1});
  Bytes second(size / 2, std::byte{2});
  Bytes to(size);
  const Loop whole[] = {{size, 1, 1}};
  const Loop half[] = {{size / 2, 1, 1}};
  std::vector copies = {make_copy({0, 0}, {1, 0}, whole, {1}), make_copy({0, size / 2}, {2, 0}, half, {1})};
  copies.back().ordered = true;
  std::byte* const slots[] = {to.data(), first.data(), second.data()};
  CopyList("test", copies, Space::host, {}).run(Queue(), slots);
  EXPECT_EQ(std::count(to.begin(), to.begin() + size / 2, std::byte{1}), size / 2);
  EXPECT_EQ(std::count(to.begin() + size / 2, to.end(), std::byte{2}), size / 2);
}

}  // namespace
}  // namespace selvage::test
