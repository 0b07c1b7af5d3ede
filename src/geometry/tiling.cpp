// Decomposition::adopt: the cuts and the rank order that a code's own boxes imply.
#include <algorithm>
#include <map>
#include <set>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/decomposition.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

void require_well_formed(std::span<const Box> boxes) {
  const int axes = boxes.front().axes();
  for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
    const Box& box = boxes[rank];
    if (box.hi.axes() != box.lo.axes()) {
      fail("Grid::adopt: rank {} gave .lo = {} and .hi = {}; they need as many axes", rank,
           point_text(box.lo), point_text(box.hi));
    }
    if (box.axes() != axes) {
      fail("Grid::adopt: rank {} gave a box with {}, but rank 0 one with {}", rank, axes_text(box.axes()),
           axes_text(axes));
    }
    for (int a = 0; a < axes; ++a) {
      if (box.lo[a] < 0 || box.hi[a] < box.lo[a] || box.hi[a] > max_cells) {
        fail("Grid::adopt: rank {} gave the box {}; it needs {} <= lo <= hi <= 2^58 on each axis", rank,
             box_text(box), counted(0));
      }
    }
  }
}

Decomposition without_cells(std::span<const Box> boxes) {
  Shape shape = boxes.front().hi;
  for (const Box& box : boxes) {
    for (int a = 0; a < shape.axes(); ++a) shape[a] = std::max(shape[a], box.hi[a]);
  }
  require_shape("Grid::adopt", shape);
  if (product(shape) != 0)
    fail("Grid::adopt: every box is empty, so no rank owns the {} domain", shape_text(shape));
  return Decomposition::choose(static_cast<int>(boxes.size()), shape);
}

Cuts cuts_along(std::span<const Box> boxes, int axis) {
  std::set<Index> positions;
  for (const Box& box : boxes) {
    if (!box.empty()) positions.insert({box.lo[axis], box.hi[axis]});
  }
  if (*positions.begin() != 0) {
    fail("Grid::adopt: the boxes start at {} on axis {}; indices count from {}", counted(*positions.begin()),
         counted(axis), counted(0));
  }
  return Cuts::given({positions.begin(), positions.end()});
}

}  // namespace

Decomposition Decomposition::adopt(std::span<const Box> boxes) {
  require_well_formed(boxes);
  const int ranks = static_cast<int>(boxes.size());
  const int axes = boxes.front().axes();
  if (axes == 0) return {ranks, {}};
  if (std::all_of(boxes.begin(), boxes.end(), [](const Box& box) { return box.empty(); })) {
    return without_cells(boxes);
  }

  std::vector<Cuts> cuts;
  Shape shape;
  Shape blocks;
  for (int a = 0; a < axes; ++a) {
    cuts.push_back(cuts_along(boxes, a));
    shape.push_back(cuts[a].extent());
    blocks.push_back(cuts[a].blocks());
  }
  require_shape("Grid::adopt", shape);

  std::map<Index, int> rank_at;
  for (int rank = 0; rank < ranks; ++rank) {
    const Box& box = boxes[rank];
    if (box.empty()) continue;
    Index place = 0;
    for (int a = 0; a < axes; ++a) {
      const Index block = cuts[a].block_of(box.lo[a]);
      if (cuts[a].at(block + 1) != box.hi[a]) {
        fail(
            "Grid::adopt: the box {} of rank {} crosses the cut that another box makes at {} on axis {}; "
            "the boxes must not overlap, and every cut must run straight through the domain",
            box_text(box), rank, cuts[a].at(block + 1), counted(a));
      }
      place = place * blocks[a] + block;
    }
    if (const auto [other, added] = rank_at.emplace(place, rank); !added) {
      fail("Grid::adopt: ranks {} and {} both own {}", other->second, rank, box_text(box));
    }
  }

  std::vector<int> order;
  for_each_point(blocks, [&](const Point& block) {
    const auto found = rank_at.find(static_cast<Index>(order.size()));
    if (found == rank_at.end()) {
      Box gap = box_of(shape);
      for (int a = 0; a < axes; ++a) {
        gap.lo[a] = cuts[a].at(block[a]);
        gap.hi[a] = cuts[a].at(block[a] + 1);
      }
      fail("Grid::adopt: no rank owns {}; the boxes must tile the domain, and {} the last cell",
           box_text(gap), first_index() == 0 ? ".hi is past" : "hi is");
    }
    order.push_back(found->second);
  });
  return {ranks, std::move(cuts), std::move(order)};
}

}  // namespace selvage::detail
