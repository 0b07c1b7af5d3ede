#include "geometry/decomposition.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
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
  Point block;
  for (int a = 0; a < axes(); ++a) block.push_back(cuts_[a].block_of(cell[a]));
  return rank_at(block);
}

Box Decomposition::shard(int rank) const {
  Box box{Point::filled(axes(), 0), Point::filled(axes(), 0)};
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

Decomposition Decomposition::rearranged(std::span<const Axis> axes) const {
  Decomposition result = *this;
  result.cuts_.clear();
  result.shape_ = result.strides_ = {};
  for (const Axis& axis : axes) {
    result.cuts_.push_back(axis.old < 0 ? Cuts::even(axis.extent, 1) : cuts_[axis.old]);
    result.shape_.push_back(result.cuts_.back().extent());
    result.strides_.push_back(axis.old < 0 ? 1 : strides_[axis.old]);
  }
  return result;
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
  return seed;
}

bool Decomposition::is_identical(const Decomposition& other) const {
  return std::ranges::equal(cuts_, other.cuts_, &Cuts::is_identical) && ranks_ == other.ranks_ &&
         strides_ == other.strides_ && first_place_ == other.first_place_ &&
         (order_ == other.order_ || (order_ && other.order_ && order_->rank_at == other.order_->rank_at));
}

bool Decomposition::operator==(const Decomposition& other) const {
  if (ranks_ != other.ranks_ || shape_ != other.shape_) return false;
  if (axes() == 0 || product(shape_) == 0) return true;
  if (order_ == other.order_) {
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
