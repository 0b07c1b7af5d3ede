// The schedules that settle twins: points on a seam that are stored more than once.
#pragma once

#include "schedule/topology.hpp"

namespace selvage::detail {

/// A box of a rank's points, each of which gets the mean of so many values.
struct Mean {
  int part;
  Box box;
  int values;
};

struct TwinSchedules {
  /// One for each part as the source. Their first needs are the parts. Then comes one for each value of each
  /// mean, in an order that is the same for all twins of a point. The `hole_constant` must be 0.
  std::vector<Schedule> schedules;
  std::vector<Mean> means;
};

/// Without `averages`, each point gets the value of its twin of lowest index. Twins in holes do not count.
[[nodiscard]] TwinSchedules twin_schedules(const Topology& topology, const Decomposition& cells,
                                           bool averages, int rank);

}  // namespace selvage::detail
