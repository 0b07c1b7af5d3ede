#pragma once

#include <optional>

#include "exchange/reduction_tree.hpp"
#include "kernels/reduce/local_reduction.hpp"

namespace selvage::detail {

/// One rank's part of a reduction of a stored value, ready to run.
class Reducer {
 public:
  /// Not collective.
  Reducer(const ReductionSetting& setting, const Reduction& reduction, const Decomposition& source);

  /// Collective. `source` and `target` are dense shards in the default memory space. It allocates nothing.
  void run(const Queue& queue, const std::byte* source, std::byte* target);

 private:
  std::size_t zero_bytes_ = 0;  ///< a sum of no cells is +0, which is not the identity of floating sums
  bool has_target_ = false;
  std::optional<reducing::LocalReduction> local_;
  ReductionTree tree_;
};

}  // namespace selvage::detail
