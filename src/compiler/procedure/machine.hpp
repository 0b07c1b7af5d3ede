#pragma once

#include <functional>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <vector>

namespace selvage::detail {

/// What the planner knows of where a plan will run. It is the same on every rank, but for `ranks`.
struct Machine {
  Index cache_bytes = Index{1} << 20;  ///< of one core's own cache
  int threads = 1;
  bool is_device = false;
  double latency = 1e-6;  ///< the seconds that the smallest exchange takes

  /// The ranks whose traffic this process works out.
  std::vector<int> ranks = {};

  /// Makes the sums and the maxima over all processes of what each has worked out.
  std::function<void(std::span<Index> sums, std::span<Index> maxima)> combine = {};
};

}  // namespace selvage::detail
