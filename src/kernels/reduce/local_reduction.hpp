#pragma once

#include "kernels/device/memory.hpp"
#include "kernels/reduce/reduction_steps.hpp"

namespace selvage::detail::reducing {

/// What one rank does in a reduction, between its messages. It has at least one result, and only its
/// constructor allocates. All memory is in the default space.
class LocalReduction {
 public:
  /// One that `is_whole` has all cells along the axis, and is used through `reduce` alone.
  LocalReduction(const Reduction& reduction, const Extents& extents, Space space, bool is_whole);

  void reduce(const Queue& queue, const std::byte* source, std::byte* results) const;

  /// Makes `partials()` those of a shard.
  void start(const Queue& queue, const std::byte* source) const;
  void merge(const Queue& queue, const std::byte* others) const;
  void finish(const Queue& queue, std::byte* results) const;

  [[nodiscard]] std::byte* partials() const { return partials_.data(); }

 private:
  Steps steps_;
  TotalKind kind_;
  Extents extents_;  ///< the parts of a complex sum count as cells
  Index shares_;
  DeviceBuffer partials_;
};

}  // namespace selvage::detail::reducing
