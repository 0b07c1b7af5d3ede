#include "schedule/ghosts.hpp"

#include <algorithm>

#include "geometry/box_set.hpp"
#include "schedule/reads.hpp"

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
  const FieldPart part{boundaries, {.both = staggered}};
  const Decomposition points = part.points(cells);
  Need need{cells, {}};
  for (int a = 0; a < cells.axes(); ++a) {
    need.maps.push_back(AxisMap::shifted(points.shape()[a], 0, boundaries[a]));
    need.below.push_back(reach[a].below);
    need.above.push_back(reach[a].above + (is_staggered(staggered, a) ? 1 : 0));
  }
  need.wanted = [&](const Box& shard) {
    return ghosts_around(part.owned(cells.shape(), shard), part.held(shard), offsets);
  };
  return make_schedule(points, {&need, 1}, rank);
}

std::vector<Schedule> ghost_schedules(const Decomposition& cells, const std::vector<Box>& offsets,
                                      const Topology& topology, bool fills_holes, int rank) {
  const std::vector<FieldPart>& parts = topology.parts();
  if (box_of(cells.shape()).empty()) return std::vector<Schedule>(parts.size());
  const auto pieces_of_parts = [&](const auto& wanted) {
    std::vector<Piece> pieces;
    for (int part = 0; part < std::ssize(parts); ++part) {
      for (const Box& box : wanted(part))
        std::ranges::copy(topology.pieces(box, part), std::back_inserter(pieces));
    }
    return pieces;
  };
  const auto pieces_of_shard = [&](const Box& shard) {
    return pieces_of_parts([&](int part) {
      const Box owned = intersection(parts[part].owned(cells.shape(), shard), topology.originals(part));
      return ghosts_around(owned, parts[part].held(shard), offsets);
    });
  };
  Reads reads{cells, pieces_of_shard, {}, fills_holes};
  for (const Width& width : reach_of(offsets, cells.axes()))
    reads.reach.push_back(std::max(width.below, width.above) + 1);
  const Box span = hull(hull(offsets), no_offset(cells.axes()));
  reads.all = pieces_of_parts(
      [&](int part) { return std::array{dilated(parts[part].held(box_of(cells.shape())), span)}; });

  std::vector<Decomposition> points;
  points.reserve(parts.size());
  for (const FieldPart& part : parts) points.push_back(part.points(cells));
  return make_schedules(points, reads, rank);
}

}  // namespace selvage::detail
