// Decomposition::adopt: checks a code's own boxes, and finds the cuts and the rank order that they imply, if
// any.
#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/box_tree.hpp"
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

/// The shape of the domain that the boxes span.
Shape spanned_shape(std::span<const Box> boxes) {
  Box all;
  for (const Box& box : boxes) all = hull(all, box);
  if (all.empty()) {
    for (const Box& box : boxes) {
      for (int a = 0; a < all.axes(); ++a) all.hi[a] = std::max(all.hi[a], box.hi[a]);
    }
    return all.hi;
  }
  for (int a = 0; a < all.axes(); ++a) {
    if (all.lo[a] == 0) continue;
    fail("Grid::adopt: the boxes start at {} on axis {}; indices count from {}", counted(all.lo[a]),
         counted(a), counted(0));
  }
  return all.hi;
}

void require_within(std::span<const Box> boxes, const Shape& shape) {
  if (shape.axes() != boxes.front().axes()) {
    fail("Grid::adopt: the shape {} has {}, but the boxes have {}", shape_text(shape),
         axes_text(shape.axes()), boxes.front().axes());
  }
  require_shape("Grid::adopt", shape);
  for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
    const Box& box = boxes[rank];
    if (box.empty() || intersection(box, box_of(shape)) == box) continue;
    fail("Grid::adopt: the box {} of rank {} is not within the {} domain", box_text(box), rank,
         shape_text(shape));
  }
}

/// Returns the decomposition of boxes that tile the domain with straight cuts, and nothing for any others.
std::optional<Decomposition> regular_tiling(std::span<const Box> boxes, const Shape& shape) {
  const int ranks = static_cast<int>(boxes.size());
  std::vector<Cuts> cuts;
  Index places = 1;
  for (int a = 0; a < shape.axes(); ++a) {
    std::vector<Index> positions = {0, shape[a]};
    for (const Box& box : boxes) {
      if (!box.empty()) positions.insert(positions.end(), {box.lo[a], box.hi[a]});
    }
    std::ranges::sort(positions);
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
    places *= cuts.emplace_back(Cuts::given(positions)).blocks();
  }
  if (places != std::ranges::count(boxes, false, &Box::empty)) return std::nullopt;

  std::vector<int> order(places, -1);
  for (int rank = 0; rank < ranks; ++rank) {
    const Box& box = boxes[rank];
    if (box.empty()) continue;
    Index place = 0;
    for (int a = 0; a < shape.axes(); ++a) {
      const Index block = cuts[a].block_of(box.lo[a]);
      if (cuts[a].at(block + 1) != box.hi[a]) return std::nullopt;
      place = place * cuts[a].blocks() + block;
    }
    if (std::exchange(order[place], rank) >= 0) return std::nullopt;
  }
  return Decomposition(ranks, std::move(cuts), std::move(order));
}

void require_disjoint(const BoxTree& tree) {
  const std::vector<Box>& boxes = tree.boxes();
  for (int rank = 0; rank < std::ssize(boxes); ++rank) {
    int first = -1;
    tree.for_each_meeting(boxes[rank], [&](int other) {
      if (other != rank && (first < 0 || other < first)) first = other;
    });
    if (first < 0) continue;
    fail("Grid::adopt: ranks {} and {} both own {}; the boxes must not overlap", rank, first,
         box_text(intersection(boxes[rank], boxes[first])));
  }
}

}  // namespace

Decomposition Decomposition::adopt(std::span<const Box> boxes, const Shape& shape) {
  require_well_formed(boxes);
  const int ranks = static_cast<int>(boxes.size());
  const Shape domain = shape.empty() ? spanned_shape(boxes) : shape;
  require_within(boxes, domain);
  if (domain.empty()) return {ranks, {}};
  if (std::ranges::all_of(boxes, &Box::empty)) {
    if (product(domain) == 0) return choose(ranks, domain);
    fail("Grid::adopt: every box is empty, so no rank owns the {} domain", shape_text(domain));
  }
  if (std::optional<Decomposition> regular = regular_tiling(boxes, domain)) return *std::move(regular);

  Decomposition irregular(domain, std::vector(boxes.begin(), boxes.end()));
  require_disjoint(*irregular.boxes_);
  Index cells = 0;
  for (const Box& box : boxes) cells += box.size();
  if (shape.empty() && cells < product(domain)) {
    fail(
        "Grid::adopt: no rank owns {}; the boxes must tile the domain, and {} the last cell. To leave holes, "
        "give "
        "the domain's shape",
        box_text(irregular.holes_in(box_of(domain)).front()), first_index() == 0 ? ".hi is past" : "hi is");
  }
  return irregular;
}

}  // namespace selvage::detail
