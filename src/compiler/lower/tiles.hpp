// How a sweep goes through cache: tile by tile, and within a tile in waves of a few planes, in which each
// kernel runs just far enough ahead of its readers. A value then needs only a ring of planes.
#pragma once

#include "compiler/procedure/machine.hpp"
#include "compiler/procedure/sweep.hpp"

namespace selvage::detail {

/// For each value of a sweep, counted in planes from those of the roots that a wave writes.
struct Lags {
  std::vector<Index> lead;  ///< how far ahead it is written
  std::vector<Index> tail;  ///< how far ahead it is still read
};

[[nodiscard]] Lags lags_of(const Sweep& sweep);

struct Tiling {
  Shape counts;      ///< of tiles along each axis
  Index wave = 0;    ///< planes; with 0 a tile is one wave, and each value is held whole
  double bytes = 0;  ///< about how much memory a tile works in
};

/// For a box of that shape.
[[nodiscard]] Tiling tiling_for(const Sweep& sweep, const Shape& shape, const Machine& machine);

/// The shape that no shard of the sweep's place exceeds.
[[nodiscard]] Shape largest_shape(const Tables& tables, const Sweep& sweep);

/// The most cells by which a sweep's values reach past its roots along an axis, both sides together.
[[nodiscard]] Index margin_of(const Sweep& sweep, int axis);

/// Whether a tile that spans the axis copies the periodic images of its values, in place of computing them.
[[nodiscard]] bool folds(const Tables& tables, const Sweep& sweep, int axis);

}  // namespace selvage::detail
