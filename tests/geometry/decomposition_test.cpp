#include "geometry/decomposition.hpp"

#include <gtest/gtest.h>

#include "support/errors.hpp"
#include "support/random.hpp"

namespace selvage::test {
namespace {

using detail::Cuts;
using detail::Decomposition;

Ints positions(const Cuts& cuts) {
  Ints all;
  for (Index block = 0; block <= cuts.blocks(); ++block) all.push_back(cuts.at(block));
  return all;
}

Decomposition adopt(const std::vector<Box>& boxes) { return Decomposition::adopt(boxes); }

TEST(Cuts, EarlierBlocksTakeTheRemainder) {
  EXPECT_EQ(positions(Cuts::even(7, 3)), (Ints{0, 3, 5, 7}));
  EXPECT_EQ(positions(Cuts::even(2, 3)), (Ints{0, 1, 2, 2}));
  EXPECT_EQ(Cuts::even((Index{1} << 32) + 2, 2).at(1), 2'147'483'649);
}

TEST(Cuts, SlicesOfSlicesKeepEachCellInItsBlock) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Cuts cuts = Cuts::even(random.between(0, 60), random.between(1, 7));
    Ints block_of;
    for (Index b = 0; b < cuts.blocks(); ++b) block_of.insert(block_of.end(), cuts.at(b + 1) - cuts.at(b), b);
    for (int depth = 0; depth < 3; ++depth) {
      const auto windows = random.windows({std::ssize(block_of)});
      block_of = sliced(Dense<Index>{{std::ssize(block_of)}, block_of}, windows).cells;
      cuts = cuts.sliced({windows[0].start, windows[0].step, std::ssize(block_of)});
      ASSERT_EQ(cuts.extent(), std::ssize(block_of));
      for (Index i = 0; i < cuts.extent(); ++i) {
        ASSERT_EQ(cuts.block_of(i), block_of[i]) << "seed " << seed;
        ASSERT_GE(cuts.longest(), std::count(block_of.begin(), block_of.end(), block_of[i]));
      }
    }
  }
}

TEST(Decomposition, NumbersRanksRowMajor) {
  const auto split = Decomposition::choose(6, {4, 9}, {.ranks = {2, 0}});
  EXPECT_EQ(split.shard(1), (Box{{0, 3}, {2, 6}}));
  EXPECT_EQ(split.shard(3), (Box{{2, 0}, {4, 3}}));
}

TEST(Decomposition, ChoosesSmallFacesAndLeavesNoRankIdle) {
  EXPECT_EQ(Decomposition::choose(2, {64, 64}).blocks(), (Shape{2, 1}));
  EXPECT_EQ(Decomposition::choose(4, {8, 4096}).blocks(), (Shape{1, 4}));
  EXPECT_EQ(Decomposition::choose(6, {2, 3}).blocks(), (Shape{2, 3}));
  EXPECT_EQ(Decomposition::choose(5, {1, 14, 64, 128}).blocks()[0], 1);
  const Shape cube = Decomposition::choose(4096, {1024, 1024, 1024}).blocks();
  EXPECT_TRUE(std::all_of(cube.begin(), cube.end(), [](Index n) { return n >= 8 && n <= 32; })) << cube;
}

TEST(Decomposition, TakesGivenSizes) {
  const auto split = Decomposition::choose(6, {5, 4}, {.sizes = {{4, 0, 1}, {}}});
  EXPECT_EQ(split.blocks(), (Shape{3, 2}));
  EXPECT_TRUE(split.shard(2).empty());
  EXPECT_EQ(split.shard(5), (Box{{4, 2}, {5, 4}}));
}

TEST(Decomposition, RefusesImpossibleRequests) {
  EXPECT_ERROR("4x-1 has a negative extent", Decomposition::choose(1, {4, -1}));
  EXPECT_ERROR("the limit is 2^58 cells", Decomposition::choose(1, {Index{1} << 40, Index{1} << 40}));
  EXPECT_ERROR("layout 3x0 does not fit 4 ranks", Decomposition::choose(4, {8, 8}, {.ranks = {3, 0}}));
  EXPECT_ERROR("layout -2x-2 does not fit", Decomposition::choose(4, {8, 8}, {.ranks = {-2, -2}}));
  EXPECT_ERROR(".ranks is for 1 axis", Decomposition::choose(4, {8, 8}, {.ranks = {4}}));
  EXPECT_ERROR("add up to its 8 cells", Decomposition::choose(2, {8}, {.sizes = {{4, 3}}}));
  EXPECT_ERROR("sizes (9, -1)", Decomposition::choose(2, {8}, {.sizes = {{9, -1}}}));
  EXPECT_ERROR("has 2 sizes, but .ranks asks for 4",
               Decomposition::choose(4, {8}, {.ranks = {4}, .sizes = {{4, 4}}}));
}

TEST(Decomposition, AdoptsBoxesInAnyRankOrder) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const auto ranks = static_cast<int>(random.between(1, 24));
    const Ints shape = random.shape(static_cast<int>(random.between(1, 4)));
    const auto given = Decomposition::choose(ranks, shape, random.options(shape, ranks));
    std::vector<Box> boxes;
    for (const Index rank : random.permutation(ranks)) boxes.push_back(given.shard(static_cast<int>(rank)));
    const Decomposition adopted = adopt(boxes);
    ASSERT_EQ(Ints(adopted.shape()), shape) << "seed " << seed;
    for (int rank = 0; rank < ranks; ++rank) {
      ASSERT_TRUE(boxes[rank].empty() ? adopted.shard(rank).empty() : adopted.shard(rank) == boxes[rank])
          << seed;
    }
  }
}

TEST(Decomposition, EqualsAnotherIfEveryCellHasTheSameOwner) {
  int equal = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const auto ranks = static_cast<int>(random.between(1, 6));
    const Ints shape = {random.between(1, 3), random.between(1, 3)};
    const auto any = [&] {
      const Ints turned = {shape[1], 2, shape[0]};
      if (random.one_in(2)) return Decomposition::choose(ranks, shape, random.options(shape, ranks));
      const std::vector<Decomposition::Axis> swap = {{1}, {0}};
      return Decomposition::choose(ranks, turned, random.options(turned, ranks)).without(1).rearranged(swap);
    };
    const Decomposition a = any();
    const Decomposition b = any();
    const bool same = std::ranges::all_of(indices_of(shape),
                                          [&](const Ints& cell) { return a.owner(cell) == b.owner(cell); });
    ASSERT_EQ(a == b, same) << "seed " << seed;
    equal += same && ranks > 1 ? 1 : 0;
  }
  EXPECT_GT(equal, 100);
}

TEST(Decomposition, RefusesBoxesThatDoNotTile) {
  EXPECT_ERROR("no rank owns [3:4]", adopt({{{0}, {3}}, {{4}, {7}}}));
  EXPECT_ERROR("ranks 0 and 1 both own [0:4]", adopt({{{0}, {4}}, {{0}, {4}}}));
  EXPECT_ERROR("must not overlap", adopt({{{0}, {5}}, {{4}, {8}}}));
  EXPECT_ERROR("start at 1 on axis 0", adopt({{{1}, {5}}, {{5}, {9}}}));
  EXPECT_ERROR("rank 1 gave a box with 2 axes", adopt({{{0}, {5}}, {{5, 0}, {9, 1}}}));
  EXPECT_ERROR("rank 0 gave the box [4:2]", adopt({{{4}, {2}}}));
}

}  // namespace
}  // namespace selvage::test
