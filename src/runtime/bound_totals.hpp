#pragma once

#include "compiler/procedure/procedure.hpp"
#include "exchange/reduction_tree.hpp"
#include "kernels/reduce/reduction_steps.hpp"

namespace selvage::detail {

/// The totals of one round, which share one all-reduce, ready to run on one rank.
class BoundTotals {
 public:
  /// Not collective. The totals must outlive it.
  BoundTotals(const ReductionSetting& setting, std::span<const Total> totals);

  /// Collective. Each store of the totals is a slot. It allocates nothing.
  void run(const Queue& queue, Slots slots) const;

 private:
  struct Segment {
    const Total* total;
    reducing::Merge merge;  ///< with no addresses
    Index offset = 0;       ///< in the message
  };

  reducing::Steps steps_;
  std::vector<Segment> segments_;
  DeviceBuffer partials_;
  ReductionTree tree_;
};

}  // namespace selvage::detail
