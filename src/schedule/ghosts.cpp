#include "schedule/ghosts.hpp"

#include <algorithm>

#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

std::vector<Box> ghosts_around(const Box& owned, const Box& held, const std::vector<Box>& offsets) {
  std::vector<Box> ghosts = difference(held, owned);
  for (const Box& offset : offsets) {
    for (const Box& part : difference(dilated(held, offset), owned)) ghosts.push_back(part);
  }
  return disjoint_union(std::move(ghosts));
}

}  // namespace

PerAxis<Width> reach_of(std::span<const Box> offsets, int axes) {
  PerAxis<Width> reach;
  for (int a = 0; a < axes; ++a) {
    reach.push_back({});
    for (const Box& offset : offsets) {
      reach[a] = {std::max(reach[a].below, -offset.lo[a]), std::max(reach[a].above, offset.hi[a] - 1)};
    }
  }
  return reach;
}

Schedule ghost_schedule(const Decomposition& cells, const std::vector<Box>& offsets,
                        const Boundaries& boundaries, unsigned staggered, int rank) {
  const PerAxis<Width> reach = reach_of(offsets, cells.axes());
  Decomposition points = cells;
  Need need{cells, {}};
  for (int a = 0; a < cells.axes(); ++a) {
    const bool faces = is_staggered(staggered, a);
    if (faces && boundaries[a].wall(0).kind != Wall::Kind::periodic) {
      points = points.with_cuts(a, cells.cuts(a).with_last_face());
    }
    need.maps.push_back(AxisMap::shifted(points.shape()[a], 0, boundaries[a]));
    need.below.push_back(reach[a].below);
    need.above.push_back(reach[a].above + (faces ? 1 : 0));
  }
  need.wanted = [&](const Box& shard) {
    Box owned = shard;
    Box held = shard;
    for (int a = 0; a < shard.axes(); ++a) {
      if (is_staggered(staggered, a)) ++held.hi[a];
      if (shard.hi[a] == cells.shape()[a]) owned.hi[a] = points.shape()[a];
    }
    return ghosts_around(owned, held, offsets);
  };
  return make_schedule(points, {&need, 1}, rank);
}

}  // namespace selvage::detail
