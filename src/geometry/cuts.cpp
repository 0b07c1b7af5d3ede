#include "geometry/cuts.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace selvage::detail {

Index Stride::below(Index index) const { return std::clamp<Index>(ceil_div(index - start, step), 0, count); }

Stride Stride::sliced(const Stride& slice) const {
  // The step of a single cell means nothing, and dropping it keeps products of steps below the extent.
  return {slice.count > 0 ? start + slice.start * step : 0, slice.count > 1 ? step * slice.step : 1,
          slice.count};
}

Cuts Cuts::even(Index extent, Index blocks) { return {extent, blocks}; }

Cuts Cuts::given(std::vector<Index> positions) {
  Cuts cuts(positions.back(), static_cast<Index>(positions.size()) - 1);
  cuts.positions_ = std::make_shared<const std::vector<Index>>(std::move(positions));
  return cuts;
}

Cuts Cuts::sliced(const Stride& slice) const {
  if (last_face_) {
    // The last face belongs to whichever block ends the axis, so a slice needs the positions themselves.
    std::vector<Index> positions(blocks_ + 1);
    for (Index block = 0; block <= blocks_; ++block) positions[block] = at(block);
    return given(std::move(positions)).sliced(slice);
  }
  Cuts cuts = *this;
  cuts.slice_ = slice_.sliced(slice);
  return cuts;
}

Cuts Cuts::with_last_face() const {
  Cuts cuts = *this;
  cuts.last_face_ = slice_.count > 0;
  return cuts;
}

Index Cuts::at(Index block) const {
  const Index position =
      positions_ ? (*positions_)[block] : block * (whole_ / blocks_) + std::min(block, whole_ % blocks_);
  const Index start = slice_.below(position);
  return last_face_ && start == slice_.count ? start + 1 : start;
}

Index Cuts::block_of(Index index) const {
  Index low = 0;  // at(low) <= index < at(high)
  for (Index high = blocks_; high - low > 1;) {
    const Index middle = low + (high - low) / 2;
    (at(middle) <= index ? low : high) = middle;
  }
  return low;
}

Index Cuts::longest() const {
  if (!positions_)
    return std::min(slice_.count, ceil_div(ceil_div(whole_, blocks_), slice_.step)) + last_face_;
  Index length = 0;
  for (Index block = 0; block < blocks_; ++block) length = std::max(length, at(block + 1) - at(block));
  return length;
}

bool Cuts::is_identical(const Cuts& other) const {
  return slice_ == other.slice_ && blocks_ == other.blocks_ && whole_ == other.whole_ &&
         positions_ == other.positions_ && last_face_ == other.last_face_;
}

bool Cuts::operator==(const Cuts& other) const {
  if (blocks_ != other.blocks_) return false;
  if (is_identical(other)) return true;
  for (Index block = blocks_; block > 0; --block) {
    if (at(block) != other.at(block)) return false;
  }
  return true;
}

}  // namespace selvage::detail
