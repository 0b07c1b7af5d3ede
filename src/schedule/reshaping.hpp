#pragma once

#include "schedule/schedule.hpp"

namespace selvage::detail {

/// Returns the schedule that moves the cells of `source`, in row-major order, to `target`, which has as many
/// in another shape. Each must have at least one axis. The schedule itself has two axes, and a cell's
/// position in its dense shard is the sum of its two indices.
[[nodiscard]] Schedule reshape_schedule(const Decomposition& source, const Decomposition& target, int rank);

}  // namespace selvage::detail
