#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/copy/device_transpose.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// Copies that do not overlap, run in the default execution space.
///
/// A large copy has a kernel of its own. It shares that with those that follow it, if they have the same
/// loops and read the same array, as the results of a multi-op do. All small copies run in one more kernel,
/// whose blocks look up their work in a table.
class DeviceCopies {
 public:
  explicit DeviceCopies(std::span<const Copy> copies);

  /// `slots` lies in device memory.
  void run(const std::string& label, const Queue& queue, std::byte* const* slots) const;

 private:
  void add_group(std::span<const Copy> group, std::vector<Copy>& small);
  void add_table(std::span<const Copy> small);

  std::vector<copying::Launch> launches_;
  DeviceBuffer table_;
};

}  // namespace selvage::detail
