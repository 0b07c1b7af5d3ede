#include "compiler/graph/tables.hpp"

#include <algorithm>

#include "base/thresholds.hpp"

namespace selvage::detail {

int Tables::place(const Decomposition& decomposition) {
  const std::uint64_t key = decomposition.digest(0);
  for (auto [entry, past] = by_digest_.equal_range(key); entry != past; ++entry) {
    const Decomposition& known = places_[entry->second];
    if (known.blocks() == decomposition.blocks() && known == decomposition) return entry->second;
  }
  places_.push_back(decomposition);
  samples_.emplace_back();
  return by_digest_.emplace(key, static_cast<int>(places_.size()) - 1)->second;
}

const std::vector<Box>& Tables::samples(int place) const {
  std::vector<Box>& shards = samples_[place];
  if (shards.empty()) {
    const Index ranks = places_[place].ranks();
    const Index count = std::min(ranks, thresholds.sampled_ranks);
    for (Index i = 0; i < count; ++i)
      shards.push_back(places_[place].shard(static_cast<int>(i * ranks / count)));
  }
  return shards;
}

int Tables::side(const Side& side) {
  const auto number = static_cast<int>(std::ranges::find(sides_, side) - sides_.begin());
  if (number == std::ssize(sides_)) sides_.push_back(side);
  return number;
}

}  // namespace selvage::detail
