// What seams need to know of a field: where its points lie, and how its values turn.
#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage::detail {

/// Where a field's points lie in their cells. Each member has a bit for each axis.
struct Stagger {
  unsigned both = 0;   ///< on the faces, with one more point than cells
  unsigned above = 0;  ///< on the face above each centre
  unsigned below = 0;  ///< on the face below it

  [[nodiscard]] bool has_both(int axis) const { return (both >> axis & 1U) != 0; }

  /// How far point i lies above the centre of cell i, in half cells.
  [[nodiscard]] int shift(int axis) const {
    return static_cast<int>(above >> axis & 1U) - static_cast<int>((both | below) >> axis & 1U);
  }

  /// All of it as a number below 2^18.
  [[nodiscard]] Index code() const { return (both << max_axes | above) << max_axes | below; }
};

enum class Turning : std::uint8_t { scalar, vector, pair };

}  // namespace selvage::detail
