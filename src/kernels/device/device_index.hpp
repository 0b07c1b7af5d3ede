// Small kernels that let an index stay on the device, so that the host need not wait for it.
#pragma once

#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// Writes a number to the default memory space, in the order of the queue.
void write_index(const Queue& queue, std::byte* device, Index value);

/// A row of an array, whose index lies in the default memory space.
struct ChosenRow {
  const std::byte* index;
  Index last;  ///< the index is clamped between 0 and this
  Index lo;    ///< this rank holds the rows from `lo` up to `hi`, which must be some
  Index hi;
  std::byte* first;  ///< the row `lo`
  Index stride;
};

/// Sets `slots[0]` to `target`, and `slots[1]` to the row, or to the nearest one that this rank holds.
void point_at_row(const Queue& queue, std::byte** slots, std::byte* target, const ChosenRow& row);

/// Zeroes so many bytes if this rank does not hold the row.
void zero_unless_held(const Queue& queue, std::byte* target, Index bytes, const ChosenRow& row);

}  // namespace selvage::detail
