#include "geometry/box_tree.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Neither is empty.
bool meet(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.axes(); ++axis) {
    if (a.hi[axis] <= b.lo[axis] || b.hi[axis] <= a.lo[axis]) return false;
  }
  return true;
}

/// Takes the middle one of `others` out of the box, and the rest out of the parts that remain.
void add_gaps(const Box& box, const std::vector<const Box*>& others, std::vector<Box>& gaps) {
  if (others.empty()) return gaps.push_back(box);
  for (const Box& part : difference(box, *others[others.size() / 2])) {
    std::vector<const Box*> near;
    std::ranges::copy_if(others, std::back_inserter(near),
                         [&](const Box* other) { return meet(*other, part); });
    add_gaps(part, near, gaps);
  }
}

}  // namespace

BoxTree::BoxTree(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
  for (int i = 0; i < std::ssize(boxes_); ++i) {
    if (boxes_[i].empty()) continue;
    order_.push_back(i);
    digest_ = detail::digest(boxes_[i].hi, detail::digest(boxes_[i].lo, digest_ + i));
  }
  if (!order_.empty()) build({0, 0, order_.size()});
}

void BoxTree::build(const Node& node) {
  Box bounds = boxes_[order_[node.first]];
  Point last_start = bounds.lo;
  for (std::size_t i = node.first; i < node.past; ++i) {
    const Box& box = boxes_[order_[i]];
    for (int a = 0; a < box.axes(); ++a) {
      bounds.lo[a] = std::min(bounds.lo[a], box.lo[a]);
      bounds.hi[a] = std::max(bounds.hi[a], box.hi[a]);
      last_start[a] = std::max(last_start[a], box.lo[a]);
    }
  }
  bounds_.resize(std::max(bounds_.size(), node.number + 1));
  bounds_[node.number] = bounds;
  if (node.is_leaf()) return;

  const Shape spread = Box{bounds.lo, last_start}.shape();
  const Index axis = std::ranges::max_element(spread) - spread.begin();
  const auto first = order_.begin();
  std::nth_element(first + node.first, first + node.upper().first, first + node.past,
                   [&](int a, int b) { return boxes_[a].lo[axis] < boxes_[b].lo[axis]; });
  build(node.upper());
  build(node.lower());
}

void BoxTree::search(const Node& node, const Box& box, const Visit& visit) const {
  if (!meet(bounds_[node.number], box)) return;
  if (!node.is_leaf()) {
    search(node.lower(), box, visit);
    return search(node.upper(), box, visit);
  }
  for (std::size_t i = node.first; i < node.past; ++i) {
    if (meet(boxes_[order_[i]], box)) visit(order_[i]);
  }
}

void BoxTree::for_each_meeting(const Box& box, const Visit& visit) const {
  if (!order_.empty() && !box.empty()) search({0, 0, order_.size()}, box, visit);
}

std::vector<Box> BoxTree::gaps_in(const Box& box) const {
  std::vector<const Box*> others;
  for_each_meeting(box, [&](int i) { others.push_back(&boxes_[i]); });
  std::vector<Box> gaps;
  if (!box.empty()) add_gaps(box, others, gaps);
  return gaps;
}

}  // namespace selvage::detail
