// Every size at which the library changes its strategy. No result depends on any of them. Tests lower them, so
// that small arrays take the paths of large ones.
#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage::detail {

struct Thresholds {
  // Kernels on a device.

  /// The most cells, or words, that one launch covers. Its threads then count in 32 bits.
  Index launch_cells = Index{1} << 30;
};

/// Only tests change them, on all ranks alike, and while no grid or plan is alive.
inline constinit Thresholds thresholds;

}  // namespace selvage::detail
