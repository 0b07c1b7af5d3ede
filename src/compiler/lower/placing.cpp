#include "compiler/lower/placing.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

Distance distance_of(const Tables& tables, GridId reader, const Box& around, GridId home) {
  if (reader == home && around == no_offset(around.axes())) return Distance::local;
  const Box whole = box_of(tables[home].shape());
  const std::vector<Box>& shards = tables.samples(reader);
  Index excess = 0;
  for (std::size_t rank = 0; rank < shards.size(); ++rank) {
    const Box wanted = intersection(dilated(shards[rank], around), whole);
    if (shards[rank].empty() || wanted.empty()) continue;
    const Box& owned = tables.samples(home)[rank];
    for (int a = 0; a < whole.axes(); ++a) {
      excess = std::max({excess, owned.lo[a] - wanted.lo[a], wanted.hi[a] - owned.hi[a]});
    }
  }
  return excess == 0 ? Distance::local : excess <= thresholds.near_cells ? Distance::near : Distance::far;
}

}  // namespace

std::optional<Distance> Placing::pull(const Tables& tables, const Rules& rules, GridId reader,
                                      const Box& around, GridId home) {
  const Distance distance = distance_of(tables, reader, around, home);
  if (distance != Distance::local && !rules.allows(Rule::place_values)) return {};
  met_[static_cast<int>(distance)] = true;
  return distance <= limit_ ? std::optional(distance) : std::nullopt;
}

std::optional<Box> companion_offsets(const Tables& tables, GridId grid, GridId other) {
  const Decomposition& own = tables[grid];
  const Decomposition& theirs = tables[other];
  Box offsets = no_offset(own.axes());
  if (grid == other) return offsets;
  if (own.blocks() != theirs.blocks()) return {};
  Decomposition recut = own;
  for (int a = 0; a < own.axes(); ++a) {
    const Cuts& cuts = own.cuts(a);
    for (Index block = 1; block <= cuts.blocks(); ++block) {
      const Index gap = theirs.cuts(a).at(block) - cuts.at(block);
      if (cuts.at(block) == cuts.at(block - 1) || std::abs(gap) > thresholds.near_cells / 4) return {};
      offsets.lo[a] = std::min(offsets.lo[a], gap);
      offsets.hi[a] = std::max(offsets.hi[a], gap + 1);
    }
    recut = recut.with_cuts(a, theirs.cuts(a));
  }
  return recut == theirs ? std::optional(offsets) : std::nullopt;
}

}  // namespace selvage::detail
