#pragma once

#include <array>

#include "kernels/copy/copy_list.hpp"
#include "kernels/device/device_index.hpp"

namespace selvage::detail {

/// One copy whose two addresses are given each time that it runs. Running it allocates nothing.
class MovableCopy {
 public:
  /// It copies nothing.
  MovableCopy() = default;

  /// `loops` has one loop for each axis of the box.
  MovableCopy(const char* label, std::span<const Loop> loops, CellType type, Space space);

  [[nodiscard]] bool empty() const { return list_.empty(); }
  void run(const Queue& queue, std::byte* to, const std::byte* from);

  /// Copies a row whose index lies beside the cells, or else writes `bytes` of zeros if another rank holds
  /// it.
  void run(const Queue& queue, std::byte* to, Index bytes, const ChosenRow& row);

 private:
  CopyList list_;
  std::array<std::byte*, 2> slots_ = {};
  DeviceBuffer device_slots_;  ///< empty if the host does the work
};

}  // namespace selvage::detail
