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

/// The offsets from the shards of `own` that hold those of `theirs`, whose first cell lies at `origin`. There
/// are none unless the shards are nearly the same or, for a slab, nearly within.
std::optional<Box> offsets_to(const Decomposition& own, const Decomposition& theirs, const Point& origin,
                              bool is_slab) {
  if (own.blocks() != theirs.blocks()) return {};
  Box offsets = no_offset(own.axes());
  Decomposition recut = own;
  for (int a = 0; a < own.axes(); ++a) {
    const Cuts& cuts = own.cuts(a);
    const Cuts& other = theirs.cuts(a);
    for (Index block = 0; block < cuts.blocks(); ++block) {
      if (is_slab && other.at(block) == other.at(block + 1)) continue;
      const Index below = other.at(block) + origin[a] - cuts.at(block);
      const Index above = other.at(block + 1) + origin[a] - cuts.at(block + 1);
      if (cuts.at(block) == cuts.at(block + 1) ||
          (is_slab ? std::max(-below, above) : std::abs(above)) > thresholds.near_cells / 4)
        return {};
      offsets.lo[a] = std::min(offsets.lo[a], is_slab ? below : above);
      offsets.hi[a] = std::max(offsets.hi[a], above + 1);
    }
    offsets.lo[a] -= origin[a];
    offsets.hi[a] -= origin[a];
    recut = recut.with_cuts(a, other);
  }
  return recut == theirs ? std::optional(offsets) : std::nullopt;
}

}  // namespace

std::optional<Distance> Placing::pull(const Tables& tables, const Rules& rules, GridId reader,
                                      const Box& around, GridId home) {
  const Distance distance = distance_of(tables, reader, around, home);
  if (distance != Distance::local && !rules.allows(Rule::place_values)) return {};
  met_[static_cast<int>(distance)] = true;
  return distance <= limit_ ? std::optional(distance) : std::nullopt;
}

std::optional<Companion> companion_of(const Tables& tables, GridId grid, GridId other, const Anchor& anchor) {
  const Point zero = Point::filled(tables[grid].axes(), 0);
  if (grid == other) return Companion{no_offset(zero.axes()), zero};
  if (const std::optional<Box> around = offsets_to(tables[grid], tables[other], zero, false))
    return Companion{*around, zero};
  if (!anchor || !companion_of(tables, grid, anchor.grid, {})) return {};
  const std::optional<Box> around = offsets_to(tables[grid], tables[other], anchor.origin, true);
  return around ? std::optional(Companion{*around, anchor.origin}) : std::nullopt;
}

}  // namespace selvage::detail
