#pragma once

#include <vector>

#include "base/arithmetic.hpp"
#include "kernels/sweep/tiling.hpp"

namespace selvage::detail {

/// How one rank's part of a sweep is cut into tiles. The outer tiles run on without end, so that together
/// they hold every root, whatever its shard.
class TileGrid {
 public:
  TileGrid() = default;

  /// For the cells of `box`. With `overlap`, the rims that other ranks' cells reach become tiles of their
  /// own, if that costs little beside the wait for them. So do all rims of a large shard on a device, if
  /// the interior can then be read without a copy.
  TileGrid(const Tables& tables, const Sweep& sweep, const Box& box, const Machine& machine, bool overlap);

  [[nodiscard]] Index wave() const { return wave_; }
  [[nodiscard]] Index size() const { return product(counts_); }
  /// The cells of a tile, for a root whose first cell lies at `origin`.
  [[nodiscard]] Box box(Index tile, const Point& origin) const;

  /// The axes along which tiles copy periodic images, as bits.
  [[nodiscard]] unsigned folded() const { return folded_; }

  /// The tiles that hold any cell of a box.
  [[nodiscard]] std::vector<Index> tiles_in(const Box& cells) const;

 private:
  std::vector<std::vector<Index>> cuts_;  ///< those between tiles
  Shape counts_;
  Index wave_ = 0;
  unsigned folded_ = 0;
};

}  // namespace selvage::detail
