#include "geometry/turn.hpp"

#include <algorithm>
#include <numeric>

namespace selvage::detail {

Turn Turn::identity(int count) {
  Turn turn{Point::filled(count, 0), Point::filled(count, 1), Point::filled(count, 0)};
  std::iota(turn.axes.begin(), turn.axes.end(), 0);
  return turn;
}

Point Turn::operator()(const Point& point) const {
  Point image = offsets;
  for (int b = 0; b < axes.axes(); ++b) image[b] += signs[b] * point[axes[b]];
  return image;
}

Box Turn::operator()(const Box& box) const {
  Box image{offsets, offsets};
  for (int b = 0; b < axes.axes(); ++b) {
    image.lo[b] += signs[b] > 0 ? box.lo[axes[b]] : 1 - box.hi[axes[b]];
    image.hi[b] = image.lo[b] + box.extent(axes[b]);
  }
  return image;
}

Turn Turn::then(const Turn& next) const {
  Turn both{next.axes, next.signs, next(offsets)};
  for (int b = 0; b < axes.axes(); ++b) {
    both.axes[b] = axes[next.axes[b]];
    both.signs[b] *= signs[next.axes[b]];
  }
  return both;
}

Turn Turn::inverse() const {
  Turn back = *this;
  for (int b = 0; b < axes.axes(); ++b) {
    back.axes[axes[b]] = b;
    back.signs[axes[b]] = signs[b];
    back.offsets[axes[b]] = -signs[b] * offsets[b];
  }
  return back;
}

int Turn::image_of(Index axis) const {
  return static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
}

Turn Turn::of_indices(const Point& from, const Point& to) const {
  Turn result = *this;
  for (int b = 0; b < axes.axes(); ++b)
    result.offsets[b] = (signs[b] * doubled(0, from[axes[b]]) + offsets[b] - doubled(0, to[b])) / 2;
  return result;
}

}  // namespace selvage::detail
