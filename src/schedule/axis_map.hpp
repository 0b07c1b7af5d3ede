#pragma once

#include <array>
#include <optional>
#include <selvage/geometry/boundary.hpp>
#include <vector>

#include "geometry/cuts.hpp"

namespace selvage::detail {

/// A sequence of `count` target indices on one axis. Each reads a source index, or all get a wall's constant.
struct Run {
  Index to = 0;
  Index from = 0;
  Index count = 0;
  Index to_step = 1;
  Index from_step = 1;  ///< -1 in a mirror image, 0 where one cell is repeated
  bool negate = false;
  int constant = -1;  ///< the side, 0 or 1, whose constant fills the run, or -1

  /// Far past a wall, the copies of the axis repeat. The same sources then fill `repeats` sets of targets,
  /// each `period` after the one before.
  Index repeats = 1;
  Index period = 0;

  /// The part that reads the source indices from `lo` up to `hi`. Its count may be 0.
  [[nodiscard]] Run reading(Index lo, Index hi) const;

  [[nodiscard]] Index last_target() const { return to + (count - 1) * to_step + (repeats - 1) * period; }
  [[nodiscard]] Index lowest_read() const { return from_step < 0 ? from + (count - 1) * from_step : from; }
  [[nodiscard]] Index highest_read() const { return from_step > 0 ? from + (count - 1) * from_step : from; }
};

/// Which source index each target index reads, along one axis.
class AxisMap {
 public:
  /// Target i reads the slice's index i. With no argument, it reads index i. A step of 0 repeats one index.
  explicit AxisMap(const Stride& slice = {}) : stride_(slice) {}

  /// The slice's index i is the target of source index i. Other targets read nothing.
  [[nodiscard]] static AxisMap into(const Stride& slice);

  /// Target i reads `i + amount` of `extent` cells, with `boundary` past their ends. Any amount will do for
  /// targets from 0 to `extent`. A seam counts as open, since no map of one axis describes it.
  [[nodiscard]] static AxisMap shifted(Index extent, Index amount, const Boundary& boundary);
  /// The same for any targets, and an amount that cannot make their indices overflow.
  [[nodiscard]] static AxisMap shifted(Index extent, Index amount, const std::array<Wall, 2>& walls);

  /// Returns an amount with the same effect, and at most three times the extent. `crossed` is the wall
  /// passed.
  [[nodiscard]] static Index reduced_amount(Index extent, Index amount, Wall::Kind crossed,
                                            bool negated = false);

  /// Returns the runs for the targets from `lo` up to `hi`, without those that read nothing or lie past an
  /// open wall. There are at most seven. None repeats unless there are more targets than the axis has cells.
  [[nodiscard]] std::vector<Run> runs(Index lo, Index hi) const;

  /// All the source indices that are read differ by multiples of this.
  [[nodiscard]] Index source_step() const {
    return into_ || stride_.count <= 1 || stride_.step == 0 ? 1 : stride_.step;
  }

 private:
  /// Returns the longest run that starts at a source index past that side.
  [[nodiscard]] Run outside(Index index, int side) const;

  Stride stride_;
  bool into_ = false;
  Index extent_ = 0;
  std::optional<std::array<Wall, 2>> walls_;
};

}  // namespace selvage::detail
