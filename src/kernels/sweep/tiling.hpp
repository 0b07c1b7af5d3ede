// How a sweep goes through cache: tile by tile, and within a tile in waves of a few planes, in which each
// kernel runs just far enough ahead of its readers. A level then needs only a ring of planes.
#pragma once

#include "compiler/procedure/sweep.hpp"
#include "kernels/sweep/machine.hpp"

namespace selvage::detail {

/// For each level of a sweep, counted in planes from those of the roots that a wave writes.
struct Lags {
  PerLevel<Index> lead;  ///< how far ahead it is written
  PerLevel<Index> tail;  ///< how far ahead it is still read
};

[[nodiscard]] Lags lags_of(const Sweep& sweep);

/// For each level, about what share of its cells takes memory and work. That of an update in place is its
/// window's.
[[nodiscard]] PerLevel<double> shares_of(const Sweep& sweep);

/// The cells of a level along an axis, if the sweep's roots have `extent` there, in `tiles` tiles.
[[nodiscard]] double extent_of(const Sweep& sweep, const Level& level, int axis, Index extent,
                               Index tiles = 1);

struct Tiling {
  Shape counts;      ///< of tiles along each axis
  Index wave = 0;    ///< planes; with 0 a tile is one wave, and each level is held whole
  double bytes = 0;  ///< about how much memory a tile works in
};

/// For a box of that shape.
[[nodiscard]] Tiling tiling_for(const Sweep& sweep, const Shape& shape, const Machine& machine);

/// Whether a tile that spans the axis copies the periodic images of its values, in place of computing them.
[[nodiscard]] bool folds(const Tables& tables, const Sweep& sweep, int axis);

}  // namespace selvage::detail
