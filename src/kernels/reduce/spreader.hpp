#pragma once

#include <array>

#include "kernels/copy/copy_list.hpp"
#include "kernels/reduce/reduction_steps.hpp"

namespace selvage::detail::reducing {

/// Repeats each result of a reduction along the reduced axis of a shard that is not empty.
class Spreader {
 public:
  Spreader(const Extents& extents, CellType type, Space space);

  /// Where to put them first.
  [[nodiscard]] std::byte* results() const { return results_.data(); }

  void run(const Queue& queue, std::byte* target);

 private:
  bool on_device_;
  CopyList copies_;
  DeviceBuffer results_;
  std::array<std::byte*, 2> slots_ = {};
  DeviceBuffer device_slots_;
};

}  // namespace selvage::detail::reducing
