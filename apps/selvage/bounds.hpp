// The text of --range.
#pragma once

#include <optional>
#include <selvage/geometry/range.hpp>
#include <string>
#include <vector>

namespace selvage::command {

/// START:END:STEP for one axis. A negative bound counts from the end of the axis.
struct Bounds {
  std::string text = ":";
  std::optional<Index> start = {};
  std::optional<Index> end = {};
  Index step = 1;
};

/// Those of each axis in a list such as "0:8,:,::2". A mistake is a usage error.
[[nodiscard]] std::vector<Bounds> bounds_of(const std::string& list);

/// The cells that the bounds select of an axis of the dataset `label`. Bounds outside it are an Error.
[[nodiscard]] Range range_from(const Bounds& bounds, int axis, Index length, const std::string& label);

}  // namespace selvage::command
