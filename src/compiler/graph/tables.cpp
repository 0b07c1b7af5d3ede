#include "compiler/graph/tables.hpp"

#include <algorithm>

#include "base/thresholds.hpp"

namespace selvage::detail {

GridId Tables::intern(const Decomposition& grid) {
  const std::uint64_t key = grid.digest(0);
  for (auto [entry, past] = by_digest_.equal_range(key); entry != past; ++entry) {
    const Decomposition& known = (*this)[entry->second];
    if (known.blocks() == grid.blocks() && known == grid) return entry->second;
  }
  grids_.push_back(grid);
  samples_.emplace_back();
  return by_digest_.emplace(key, static_cast<GridId>(grids_.size() - 1))->second;
}

WallId Tables::intern(const TypedWall& wall) {
  const auto index = std::ranges::find(walls_, wall) - walls_.begin();
  if (index == std::ssize(walls_)) walls_.push_back(wall);
  return static_cast<WallId>(index);
}

const std::vector<Box>& Tables::samples(GridId id) const {
  std::vector<Box>& shards = samples_[index_of(id)];
  const Index ranks = (*this)[id].ranks();
  const Index count = shards.empty() ? std::min(ranks, thresholds.sampled_ranks) : 0;
  for (Index i = 0; i < count; ++i) shards.push_back((*this)[id].shard(static_cast<int>(i * ranks / count)));
  return shards;
}

}  // namespace selvage::detail
