#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage::detail {

/// What a back end knows of the hardware. It is the same on every rank.
struct Machine {
  Index cache_bytes = Index{1} << 20;  ///< of one core's own cache
  int threads = 1;
  bool is_device = false;
  double latency = 1e-6;   ///< the seconds that the smallest exchange takes
  Index shared_bytes = 0;  ///< a rank's share of the last cache, if that is known
};

}  // namespace selvage::detail
