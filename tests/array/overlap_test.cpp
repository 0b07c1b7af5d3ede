#include "array/overlap.hpp"

#include <gtest/gtest.h>

#include <set>

#include "support/random.hpp"

namespace selvage::test {
namespace {

std::set<Index> bytes_of(const detail::Cells& view, const std::byte* origin) {
  const auto size = static_cast<Index>(view.type.size);
  std::set<Index> bytes;
  for (Index i = 0; i < size; ++i) bytes.insert(view.data - origin + i);
  for (int a = 0; a < view.extents.axes(); ++a) {
    for (const Index byte : std::exchange(bytes, {})) {
      for (Index i = 0; i < view.extents[a]; ++i) bytes.insert(byte + i * view.strides[a] * size);
    }
  }
  return bytes;
}

TEST(Overlap, TwoViewsOverlapExactlyIfTheyShareAByte) {
  Random random(1);
  std::vector<std::byte> memory(200);
  const auto any_view = [&] {
    detail::Cells view{memory.data() + random.between(0, 199),
                       {std::size_t{1} << random.between(0, 2), detail::CellType::Kind::signed_integer}};
    for (Index axes = random.between(0, 3); axes > 0; --axes) {
      view.extents.push_back(random.between(0, 5));
      view.strides.push_back(random.between(-12, 24));
    }
    return view;
  };
  int overlapping = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const detail::Cells a = any_view();
    const detail::Cells b = any_view();
    const std::set<Index> bytes = bytes_of(a, memory.data());
    const bool shared =
        std::ranges::any_of(bytes_of(b, memory.data()), [&](Index byte) { return bytes.contains(byte); });
    ASSERT_EQ(overlap(a, b), shared) << "trial " << trial;
    overlapping += shared ? 1 : 0;
  }
  EXPECT_GT(overlapping, 200);
}

}  // namespace
}  // namespace selvage::test
