#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage {

/// The point of a cell about which a tripolar grid is folded.
enum class Pivot : std::uint8_t {
  f,  ///< a corner: the fold runs along the edge of the domain
  t,  ///< a centre: it runs through the centres of the last row, and turns about the first of them
  u,  ///< a face: it runs through the same centres, and turns about the face below the first
};

/// Two sides of blocks that are glued together. Axis 0 of the grid numbers the blocks, so the axes named here
/// are from 1 up.
struct Seam {
  enum End : std::uint8_t { low, high };

  struct Side {
    Index block = 0;
    Index axis = 1;
    End end = low;
  };

  Side first;
  Side second;

  /// The axes of the first block, among those along the seam, that run against their match in the second.
  Point reversed = {};

  /// For each axis of the grid, from 0, its match in the second block. By default the axes of the two sides
  /// trade places, and the others match themselves. Blocks with two axes never need it.
  Point axes = {};
};

}  // namespace selvage
