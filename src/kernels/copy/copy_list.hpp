#pragma once

#include <string>
#include <vector>

#include "kernels/copy/device_copies.hpp"
#include "kernels/copy/host_task.hpp"

namespace selvage::detail {

/// Box copies, prepared once and run often. Running them allocates nothing.
///
/// On the host, a long list runs in slabs: the first share of every copy of a group, then the second, and so
/// on. Copies that read or write the same part of an array thus find it in cache, and the slabs are what
/// threads divide.
class CopyList {
 public:
  CopyList() = default;

  /// What a list on the host may do to be faster.
  struct Freedom {
    /// If it writes more than the caches hold, it may write past them.
    bool stream = false;

    /// It may copy the gaps between rows too, because this list or a later one writes every cell of the
    /// target.
    bool bridge = false;
  };

  /// `label` names its kernels for Kokkos tools.
  CopyList(std::string label, std::vector<Copy> copies, Space space, Freedom freedom);

  [[nodiscard]] bool empty() const { return host_.empty() && device_.empty(); }

  /// `slots` is in the cells' memory space. Long work on the host calls `poll`, if given, now and then.
  void run(const Queue& queue, Slots slots, void (*poll)() = nullptr) const {
    if (!empty()) run_stages(queue, slots, poll);
  }

 private:
  /// One share of some tasks.
  struct Slab {
    std::size_t first_task;
    std::size_t tasks;
    Index part;
    Index parts;
  };

  /// Copies that may run in any order.
  struct HostStage {
    std::vector<HostTask> tasks;
    std::vector<Slab> slabs;

    void add_group(std::span<const Copy> copies, Index parts, bool streaming);
  };

  static HostStage host_stage(std::span<Copy> copies, Freedom freedom);
  void run_stages(const Queue& queue, Slots slots, void (*poll)()) const;

  std::string label_;
  std::vector<HostStage> host_;
  std::vector<DeviceCopies> device_;
};

}  // namespace selvage::detail
