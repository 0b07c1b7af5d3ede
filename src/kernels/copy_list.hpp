#pragma once

#include <string>
#include <vector>

#include "kernels/device_copies.hpp"
#include "kernels/host_task.hpp"

namespace selvage::detail {

/// Box copies, prepared once and run often. Running them allocates nothing.
///
/// On the host, a long list runs in slabs: the first share of every copy, then the second, and so on. Copies
/// that read or write the same part of an array thus meet in cache, and the slabs are what threads divide.
class CopyList {
 public:
  CopyList() = default;

  /// `label` names its kernels for Kokkos tools. With `may_stream`, a list that writes more than the caches hold
  /// writes past them.
  CopyList(std::string label, const std::vector<Copy>& copies, Space space, bool may_stream = false);

  [[nodiscard]] bool empty() const { return host_.empty() && device_.empty(); }

  /// `slots` lies where the cells do. `poll`, if any, is called now and then during long work on the host.
  void run(const Queue& queue, Slots slots, void (*poll)() = nullptr) const {
    if (!empty()) run_stages(queue, slots, poll);
  }

 private:
  /// Copies that may run in any order.
  struct HostStage {
    std::vector<HostTask> tasks;
    Index slabs;
  };

  void run_stages(const Queue& queue, Slots slots, void (*poll)()) const;

  std::string label_;
  std::vector<HostStage> host_;
  std::vector<DeviceCopies> device_;
};

}  // namespace selvage::detail
