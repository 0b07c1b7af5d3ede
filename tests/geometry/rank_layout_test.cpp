// The choice of a rank layout, beside counts made rank by rank and cell by cell.
#include <gtest/gtest.h>

#include <limits>

#include "geometry/decomposition.hpp"
#include "support/random.hpp"

namespace selvage::test {
namespace {

using detail::Decomposition;
using detail::NodeMap;

Ints next_along(Ints index, const Ints& shape, std::size_t axis) {
  index[axis] = (index[axis] + 1) % shape[axis];
  return index;
}

/// The node of each rank, when they are dealt `run` at a time.
Ints dealt_nodes(Index ranks, Index count, Index run) {
  Ints nodes;
  for (Index node = 0; std::ssize(nodes) < ranks; node = (node + 1) % count)
    nodes.insert(nodes.end(), run, node);
  nodes.resize(ranks);
  return nodes;
}

double counted_share(const Ints& layout, std::size_t axis, const Ints& nodes) {
  double crossings = 0;
  for (const Ints& block : indices_of(layout))
    crossings += nodes[flat(layout, block)] != nodes[flat(layout, next_along(block, layout, axis))] ? 1 : 0;
  return crossings / static_cast<double>(nodes.size());
}

/// The pairs of neighbouring cells of a periodic grid that lie on different nodes.
Index crossing_cells(const Decomposition& split, const Ints& nodes) {
  const Ints shape = split.shape();
  Index crossings = 0;
  for (const Ints& cell : indices_of(shape)) {
    for (std::size_t a = 0; a < shape.size(); ++a)
      crossings += nodes[split.owner(cell)] != nodes[split.owner(next_along(cell, shape, a))] ? 1 : 0;
  }
  return crossings;
}

/// Every layout of that many ranks, with the larger counts on earlier axes first.
std::vector<Ints> layouts_of(Index ranks, std::size_t axes) {
  if (axes == 1) return {{ranks}};
  std::vector<Ints> all;
  for (Index count = ranks; count > 0; --count) {
    if (ranks % count != 0) continue;
    for (Ints layout : layouts_of(ranks / count, axes - 1)) {
      layout.insert(layout.begin(), count);
      all.push_back(layout);
    }
  }
  return all;
}

/// The idle ranks, and the work of the largest shard: a face's cell counts 8, or 16 across the last axis, and
/// 64 more between nodes.
std::pair<Index, double> layout_cost(const Ints& shape, const Ints& layout, const Ints& nodes) {
  Index busy = 1;
  double cells = 1;
  double faces = 0;
  for (std::size_t a = 0; a < shape.size(); ++a) {
    const Index length = (shape[a] + layout[a] - 1) / layout[a];
    busy *= std::min(shape[a], layout[a]);
    cells *= static_cast<double>(length);
    const double weight = (a + 1 == shape.size() ? 16 : 8) + 64 * counted_share(layout, a, nodes);
    if (layout[a] > 1) faces += 2 * weight / static_cast<double>(length);
  }
  return {cell_count(layout) - busy, cells * (1 + faces)};
}

TEST(NodeMap, CountsTheNeighborsOnOtherNodes) {
  for (int seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const Ints layout = {random.between(1, 9), random.between(1, 9), random.between(1, 9)};
    const Index ranks = cell_count(layout);
    const Index run = random.between(1, 20);
    const NodeMap nodes = random.one_in(2) ? NodeMap::filled(ranks, run) : NodeMap{random.between(1, 6), run};
    const Ints strides = {layout[1] * layout[2], layout[2], 1};
    for (std::size_t a = 0; a < layout.size(); ++a) {
      ASSERT_DOUBLE_EQ(nodes.crossing_share(ranks, strides[a], layout[a]),
                       counted_share(layout, a, dealt_nodes(ranks, nodes.count, run)))
          << "seed " << seed;
    }
  }
}

TEST(NodeMap, EstimatesTheNeighborsOnUnevenNodes) {
  Random random(1);
  Ints nodes;
  for (Index node = 0; nodes.size() < 2400; ++node) nodes.insert(nodes.end(), random.between(20, 30), node);
  nodes.resize(2400);
  const NodeMap map{.count = nodes.back() + 1, .order = NodeMap::Order::uneven};
  const Ints layout = {40, 10, 6};
  const Ints strides = {60, 6, 1};
  for (std::size_t a = 0; a < layout.size(); ++a)
    EXPECT_NEAR(map.crossing_share(2400, strides[a], layout[a]), counted_share(layout, a, nodes), 0.03);
}

TEST(RankLayout, IsTheCheapestOfAll) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Index ranks = random.between(1, 8) * random.between(1, 9);
    Ints shape(random.between(1, 4));
    for (Index& extent : shape) extent = random.between(1, random.one_in(3) ? 6 : 3000);
    const NodeMap map = random.one_in(3) ? NodeMap() : NodeMap{random.between(2, 9), random.between(1, 8)};
    const Ints nodes = dealt_nodes(ranks, map.count, map.run);
    const auto [idle, work] =
        layout_cost(shape, Decomposition::choose(static_cast<int>(ranks), shape, {}, map).blocks(), nodes);
    for (const Ints& layout : layouts_of(ranks, shape.size()))
      ASSERT_LE(std::pair(idle, work * (1 - 1e-12)), layout_cost(shape, layout, nodes)) << "seed " << seed;
  }
}

TEST(RankLayout, SendsFewerCellsBetweenNodesThanThatOfOneNode) {
  struct Job {
    Ints shape;
    int ranks;
    NodeMap nodes;
  };
  for (const auto& [shape, ranks, map] : {Job{{128, 128}, 256, {16, 16}}, Job{{32, 64}, 4, {2, 2}},
                                          Job{{16, 16, 16}, 512, {8, 64}}, Job{{64, 64}, 8, {2, 1}}}) {
    SCOPED_TRACE(ranks);
    const Ints nodes = dealt_nodes(ranks, map.count, map.run);
    Index least = std::numeric_limits<Index>::max();
    for (const Ints& layout : layouts_of(ranks, shape.size())) {
      if (layout_cost(shape, layout, nodes).first == 0)
        least =
            std::min(least, crossing_cells(Decomposition::choose(ranks, shape, {.ranks = layout}), nodes));
    }
    const Index chosen = crossing_cells(Decomposition::choose(ranks, shape, {}, map), nodes);
    EXPECT_LT(chosen, crossing_cells(Decomposition::choose(ranks, shape), nodes));
    EXPECT_LE(chosen, least * 5 / 4);
  }
}

TEST(RankLayout, ForColumnMajorArraysSparesTheFirstAxisAndStillHeedsNodes) {
  EXPECT_EQ(Decomposition::choose(2, {64, 64}, {}, {}, true).blocks(), (Shape{1, 2}));
  EXPECT_EQ(Decomposition::choose(16, {64, 64, 64}, {}, {}, true).blocks(), (Shape{1, 4, 4}));
  const Ints nodes = dealt_nodes(4, 2, 2);
  EXPECT_LT(crossing_cells(Decomposition::choose(4, {64, 48}, {}, {2, 2}, true), nodes),
            crossing_cells(Decomposition::choose(4, {64, 48}, {}, {}, true), nodes));
}

TEST(RankLayout, OfScatteredRanksIsThatOfOneNode) {
  const NodeMap scattered{.count = 16, .run = 16, .order = NodeMap::Order::scattered};
  EXPECT_EQ(Decomposition::choose(256, {128, 128}, {}, scattered), Decomposition::choose(256, {128, 128}));
}

TEST(RankLayout, KeepsTheCountsThatAreGiven) {
  EXPECT_EQ(Decomposition::choose(256, {128, 128}, {.ranks = {64, 0}}, {16, 16}).blocks(), (Shape{64, 4}));
}

}  // namespace
}  // namespace selvage::test
