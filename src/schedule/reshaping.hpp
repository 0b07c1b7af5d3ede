#pragma once

#include "schedule/schedule.hpp"

namespace selvage::detail {

/// Moves the cells of `source`, in row-major order, to `target`, which has as many in another shape. Both
/// have axes. The schedule has two axes, and a cell's position within its dense shard is the sum of its two
/// indices.
[[nodiscard]] Schedule reshape_schedule(const Decomposition& source, const Decomposition& target, int rank);

}  // namespace selvage::detail
