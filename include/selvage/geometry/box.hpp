#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage {

/// The cells from `lo` up to, but not including, `hi`. A box with no axes is one cell.
struct Box {
  Point lo = {};
  Point hi = {};

  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr int axes() const { return lo.axes(); }

  /// A negative axis counts from the last.
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr Index extent(Index axis) const {
    const Index a = axis < 0 ? axis + axes() : axis;
    return hi[a] > lo[a] ? hi[a] - lo[a] : 0;
  }

  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr Shape shape() const {
    Shape result;
    for (int a = 0; a < axes(); ++a) result.push_back(extent(a));
    return result;
  }

  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr bool empty() const {
    for (int a = 0; a < axes(); ++a) {
      if (hi[a] <= lo[a]) return true;
    }
    return false;
  }

  /// The number of cells.
  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr Index size() const {
    Index cells = 1;
    for (int a = 0; a < axes(); ++a) cells *= extent(a);
    return cells;
  }

  [[nodiscard]] SELVAGE_HOST_DEVICE constexpr bool contains(const Point& point) const {
    for (int a = 0; a < axes(); ++a) {
      if (point[a] < lo[a] || point[a] >= hi[a]) return false;
    }
    return true;
  }

  friend bool operator==(const Box&, const Box&) = default;
};

std::ostream& operator<<(std::ostream& out, const Box& box);

}  // namespace selvage
