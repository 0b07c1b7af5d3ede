// Copies of one row of a store, whose index is known only while the plan runs.
#pragma once

#include "compiler/procedure/procedure.hpp"
#include "exchange/reduction_tree.hpp"
#include "kernels/copy/movable_copy.hpp"
#include "kernels/reduce/reduction_steps.hpp"
#include "runtime/buffers.hpp"

namespace selvage::detail {

/// One rank's part in a `slice_at`. If the axis is cut, the rank that has the row gives its cells to a
/// reduction, and the others give zero bits.
class RowReader {
 public:
  /// Not collective. The buffers must outlive it.
  RowReader(const ReductionSetting& setting, const Graph& graph, const StoredReduction& stored,
            const Buffers& buffers);

  /// Collective. It allocates nothing.
  void run(const Queue& queue);

 private:
  const Buffers& buffers_;
  StoredReduction stored_;
  Index last_;   ///< the highest index
  Index bytes_;  ///< of this rank's part of a row
  reducing::Steps steps_;
  MovableCopy copy_;
  DeviceBuffer row_;
  ReductionTree tree_;
};

/// One rank's part in a record.
class RowWriter {
 public:
  /// The buffers must outlive it.
  RowWriter(const Graph& graph, const Record& record, const Buffers& buffers);

  void run(const Queue& queue, Index step) const;

 private:
  const Buffers& buffers_;
  Record record_;
  Index bytes_;  ///< of this rank's part of a row
};

}  // namespace selvage::detail
