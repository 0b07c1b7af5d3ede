#include "geometry/box_set.hpp"

#include <gtest/gtest.h>

#include <array>

#include "support/errors.hpp"
#include "support/random.hpp"

namespace selvage::test {
namespace {

constexpr Index side = 6;

Box random_box(Random& random, int axes) {
  Box box;
  for (int a = 0; a < axes; ++a) {
    box.lo.push_back(random.between(0, side - 1));
    box.hi.push_back(random.between(box.lo[a], side));
  }
  return box;
}

std::ptrdiff_t covering(const std::vector<Box>& boxes, const Ints& cell) {
  return std::count_if(boxes.begin(), boxes.end(), [&](const Box& box) { return box.contains(cell); });
}

TEST(Shape, IsMadeFromAnyIntegers) {
  const std::vector<Index> expected = {3, 4};
  EXPECT_EQ(Ints(Shape{std::size_t{3}, short{4}}), expected);
  EXPECT_EQ(Ints(Shape(std::array<unsigned, 2>{3, 4})), expected);
  EXPECT_ERROR("7 axes were given, but the limit is 6", Shape{1, 1, 1, 1, 1, 1, 1});
  EXPECT_ERROR("9 axes", Shape(std::vector<int>(9, 1)));
}

TEST(Box, CountsItsCells) {
  const Box box{.lo = {1, 2}, .hi = {4, 7}};
  EXPECT_EQ(box.size(), 15);
  EXPECT_EQ(box.extent(-1), 5);
  EXPECT_EQ(Box{}.size(), 1);
  EXPECT_EQ((Box{.lo = {3, 3}, .hi = {1, 1}}).size(), 0);
}

TEST(BoxSet, AUnionCoversEachCellOnce) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const auto axes = static_cast<int>(random.between(1, 3));
    std::vector<Box> boxes(random.between(0, 8));
    for (Box& box : boxes) box = random_box(random, axes);
    const std::vector<Box> united = detail::disjoint_union(boxes);
    for (const Ints& cell : indices_of(Ints(axes, side))) {
      ASSERT_EQ(covering(united, cell), covering(boxes, cell) > 0 ? 1 : 0) << "seed " << seed;
    }
    std::reverse(boxes.begin(), boxes.end());
    boxes.insert(boxes.end(), united.begin(), united.end());
    ASSERT_EQ(detail::disjoint_union(boxes), united) << "seed " << seed;
  }
}

TEST(BoxSet, ADifferenceCoversWhatIsOutsideTheHole) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const auto axes = static_cast<int>(random.between(1, 3));
    const Box box = random_box(random, axes);
    const Box hole = random_box(random, axes);
    const std::vector<Box> rest = detail::difference(box, hole);
    for (const Ints& cell : indices_of(Ints(axes, side))) {
      ASSERT_EQ(covering(rest, cell), box.contains(cell) && !hole.contains(cell) ? 1 : 0) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace selvage::test
