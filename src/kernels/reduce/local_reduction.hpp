#pragma once

#include "kernels/copy/movable_copy.hpp"
#include "kernels/reduce/reduction_steps.hpp"

namespace selvage::detail::reducing {

/// What one rank does in a reduction, between its messages. It has at least one result, and only its
/// constructor allocates. All memory is in the default space.
class LocalReduction {
 public:
  /// `is_whole` says that this rank has all cells along the axis. Only `reduce` may then be called.
  LocalReduction(const Reduction& reduction, const Extents& extents, Space space, bool is_whole);

  void reduce(const Queue& queue, const std::byte* source, std::byte* target);

  /// `start` reduces a shard to `partials()`, `merge` adds another rank's, and `finish` writes the results.
  void start(const Queue& queue, const std::byte* source) const;
  void merge(const Queue& queue, const std::byte* others) const;
  void finish(const Queue& queue, std::byte* target);

  [[nodiscard]] std::byte* partials() const { return partials_.data(); }

 private:
  /// If the reduction spreads, the results go to a buffer, and are then repeated along the target's axis.
  [[nodiscard]] Output output_for(std::byte* target) const {
    return {spreading_.empty() ? target : results_.data(), true};
  }

  Steps steps_;
  TotalKind kind_;
  Extents extents_;  ///< the parts of a complex sum count as cells
  Index shares_;
  DeviceBuffer partials_;
  DeviceBuffer results_;
  MovableCopy spreading_;
};

}  // namespace selvage::detail::reducing
