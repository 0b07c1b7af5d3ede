#include "geometry/decomposition.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/box_tree.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

void require_shape(const char* call, const Shape& shape) {
  Index cells = 1;
  for (const Index extent : shape) {
    if (extent < 0) fail("{}: the shape {} has a negative extent", call, shape_text(shape));
    if (extent > max_cells / cells) {
      fail("{}: the shape {} is too large; the limit is 2^58 cells", call, shape_text(shape));
    }
    cells *= std::max<Index>(extent, 1);
  }
}

Decomposition::Decomposition(int ranks, std::vector<Cuts> cuts)
    : ranks_(ranks), cuts_(std::move(cuts)), strides_(Point::filled(static_cast<int>(cuts_.size()), 1)) {
  for (const Cuts& axis : cuts_) shape_.push_back(axis.extent());
  for (int a = axes() - 1; a > 0; --a) strides_[a - 1] = strides_[a] * cuts_[a].blocks();
}

Decomposition::Decomposition(int ranks, std::vector<Cuts> cuts, std::vector<int> order)
    : Decomposition(ranks, std::move(cuts)) {
  std::vector<int> place_of(ranks, -1);
  for (std::size_t place = 0; place < order.size(); ++place) place_of[order[place]] = static_cast<int>(place);
  order_ = std::make_shared<const Order>(Order{std::move(order), std::move(place_of)});
}

Decomposition::Decomposition(const Shape& shape, std::vector<Box> boxes)
    : ranks_(static_cast<int>(boxes.size())),
      shape_(shape),
      strides_(Point::filled(shape.axes(), 1)),
      boxes_(std::make_shared<const BoxTree>(std::move(boxes))) {
  for (const Index extent : shape) cuts_.push_back(Cuts::even(extent, 1));
}

void Decomposition::require_regular(const char* call) const {
  if (is_regular()) return;
  fail(
      "{}: the {} grid is irregular: it has holes, or cuts that do not run straight through. Such a grid "
      "serves "
      "only halos and copy, so copy the field to an array on a regular grid",
      call, shape_text(shape_));
}

Shape Decomposition::blocks() const {
  Shape result;
  for (const Cuts& axis : cuts_) result.push_back(axis.blocks());
  return result;
}

std::optional<Point> Decomposition::block_of(int rank) const {
  if (axes() == 0) return Point{};
  const Index place = order_ ? order_->place_of[rank] : rank;
  if (place < 0) return std::nullopt;
  Point block;
  for (int a = 0; a < axes(); ++a) block.push_back(place / strides_[a] % cuts_[a].blocks());
  if (rank_at(block) != rank) return std::nullopt;
  return block;
}

int Decomposition::rank_at(const Point& block) const {
  Index place = first_place_;
  for (int a = 0; a < axes(); ++a) place += block[a] * strides_[a];
  return order_ ? order_->rank_at[place] : static_cast<int>(place);
}

int Decomposition::owner(const Point& cell) const {
  if (boxes_) {
    int found = -1;
    for_each_owner(moved(no_offset(axes()), cell), [&](int rank) { found = rank; });
    return found;
  }
  Point block;
  for (int a = 0; a < axes(); ++a) block.push_back(cuts_[a].block_of(cell[a]));
  return rank_at(block);
}

void Decomposition::for_each_owner(const Box& box, const std::function<void(int)>& visit) const {
  if (boxes_) return boxes_->for_each_meeting(box, visit);
  std::array<std::vector<Index>, max_axes> along;
  Shape counts;
  for (int a = 0; a < axes(); ++a) {
    for (Index index = std::max<Index>(box.lo[a], 0); index < std::min(box.hi[a], shape_[a]);)
      index = cuts_[a].at(along[a].emplace_back(cuts_[a].block_of(index)) + 1);
    counts.push_back(std::ssize(along[a]));
  }
  for_each_point(counts, [&](Point block) {
    for (int a = 0; a < axes(); ++a) block[a] = along[a][block[a]];
    visit(rank_at(block));
  });
}

std::vector<Box> Decomposition::holes_in(const Box& box) const {
  return boxes_ ? boxes_->gaps_in(box) : std::vector<Box>();
}

Box Decomposition::shard(int rank) const {
  Box box{Point::filled(axes(), 0), Point::filled(axes(), 0)};
  if (boxes_) return boxes_->boxes()[rank].empty() ? box : boxes_->boxes()[rank];
  if (const auto block = block_of(rank)) {
    for (int a = 0; a < axes(); ++a) {
      box.lo[a] = cuts_[a].at((*block)[a]);
      box.hi[a] = cuts_[a].at((*block)[a] + 1);
    }
  }
  return box;
}

Index Decomposition::largest_shard() const {
  Index cells = 1;
  for (const Cuts& axis : cuts_) cells *= axis.longest();
  return cells;
}

Decomposition Decomposition::with_cuts(int axis, const Cuts& cuts) const {
  Decomposition result = *this;
  result.cuts_[axis] = cuts;
  result.shape_[axis] = cuts.extent();
  return result;
}

Decomposition Decomposition::with_last_face(int axis) const {
  if (!boxes_) return with_cuts(axis, cuts_[axis].with_last_face());
  std::vector<Box> boxes = boxes_->boxes();
  for (Box& box : boxes) box.hi[axis] += !box.empty() && box.hi[axis] == shape_[axis] ? 1 : 0;
  Shape shape = shape_;
  ++shape[axis];
  return {shape, std::move(boxes)};
}

Decomposition Decomposition::rearranged(std::span<const Axis> axes) const {
  Decomposition result = *this;
  result.cuts_.clear();
  result.shape_ = result.strides_ = {};
  for (const Axis& axis : axes) {
    result.cuts_.push_back(axis.old < 0 ? Cuts::even(axis.extent, 1) : cuts_[axis.old]);
    result.shape_.push_back(result.cuts_.back().extent());
    result.strides_.push_back(axis.old < 0 ? 1 : strides_[axis.old]);
  }
  if (!boxes_) return result;
  std::vector<Box> boxes;
  for (const Box& old : boxes_->boxes()) {
    Box& box = boxes.emplace_back();
    for (const Axis& axis : axes) {
      box.lo.push_back(axis.old < 0 ? 0 : old.lo[axis.old]);
      box.hi.push_back(axis.old < 0 ? axis.extent : old.hi[axis.old]);
    }
  }
  return {result.shape_, std::move(boxes)};
}

Decomposition Decomposition::without(int axis) const {
  if (axes() == 1) return {ranks_, {}};
  std::vector<Axis> kept;
  for (int a = 0; a < axes(); ++a) {
    if (a != axis) kept.push_back({a});
  }
  Decomposition result = rearranged(kept);
  result.first_place_ += cuts_[axis].first_block() * strides_[axis];
  return result;
}

std::uint64_t Decomposition::digest(std::uint64_t seed) const {
  for (const Cuts& axis : cuts_) {
    seed = detail::digest(Point{axis.extent(), axis.blocks(), axis.at(1), axis.at(axis.blocks() / 2)}, seed);
  }
  return boxes_ ? seed + boxes_->digest() : seed;
}

bool Decomposition::is_identical(const Decomposition& other) const {
  if (boxes_ || other.boxes_) return boxes_ == other.boxes_;
  return std::ranges::equal(cuts_, other.cuts_, &Cuts::is_identical) && ranks_ == other.ranks_ &&
         strides_ == other.strides_ && first_place_ == other.first_place_ &&
         (order_ == other.order_ || (order_ && other.order_ && order_->rank_at == other.order_->rank_at));
}

bool Decomposition::operator==(const Decomposition& other) const {
  if (ranks_ != other.ranks_ || shape_ != other.shape_) return false;
  if (axes() == 0 || product(shape_) == 0) return true;
  if (order_ == other.order_ && !boxes_ && !other.boxes_) {
    // A cell's place is then a sum with a term for each axis, so the lines through the first cell decide.
    const Point first = Point::filled(axes(), 0);
    if (owner(first) != other.owner(first)) return false;
    for (int a = 0; a < axes(); ++a) {
      if (strides_[a] == other.strides_[a] && cuts_[a] == other.cuts_[a]) continue;
      for (Point cell = first; cell[a] < shape_[a];) {
        if (owner(cell) != other.owner(cell)) return false;
        cell[a] = std::min(cuts_[a].at(cuts_[a].block_of(cell[a]) + 1),
                           other.cuts_[a].at(other.cuts_[a].block_of(cell[a]) + 1));
      }
    }
    return true;
  }
  for (int rank = 0; rank < ranks_; ++rank) {
    const Box mine = shard(rank);
    const Box theirs = other.shard(rank);
    if (mine != theirs && !(mine.empty() && theirs.empty())) return false;
  }
  return true;
}

}  // namespace selvage::detail
