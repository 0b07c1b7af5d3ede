#pragma once

#include <selvage/geometry/box.hpp>

namespace selvage::detail {

/// A signed permutation of the axes and an offset, which is how a seam maps points. On axis b, the image of p
/// is `signs[b] * p[axes[b]] + offsets[b]`.
struct Turn {
  Point axes;
  Point signs;
  Point offsets;

  [[nodiscard]] static Turn identity(int count);

  [[nodiscard]] Point operator()(const Point& point) const;

  /// The images of the points of a box, which is not empty.
  [[nodiscard]] Box operator()(const Box& box) const;

  /// This turn, followed by `next`.
  [[nodiscard]] Turn then(const Turn& next) const;

  [[nodiscard]] Turn inverse() const;

  /// The axis of the image that an axis becomes.
  [[nodiscard]] int image_of(Index axis) const;

  /// Converts a turn of `doubled` coordinates to one of indices, for points with the shifts `from` whose
  /// images have the shifts `to`.
  [[nodiscard]] Turn of_indices(const Point& from, const Point& to) const;

  friend bool operator==(const Turn&, const Turn&) = default;
};

/// A point's distance from the low end of its axis, in half cells. `shift` is 0 for the centres of cells, and
/// 1 or -1 for the faces above or below them.
[[nodiscard]] constexpr Index doubled(Index index, Index shift) { return 2 * index + 1 + shift; }

}  // namespace selvage::detail
