// A step has three parts. Its fields are the large state, which a block keeps in one sweep. Before them come
// the scalars that they read, such as the time. After them comes the work that only looks at them, through
// reductions and small slices, such as diagnostics and receivers.
#pragma once

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

struct StepParts {
  /// The outputs of each step, by part.
  std::vector<Output> before;
  std::vector<Output> fields;
  std::vector<Output> after;

  /// The values that depend on fields and that the last part reads. A sweep stores them for each of its
  /// steps.
  std::vector<NodeId> taps;

  /// The values that only the last part can compute.
  PerNode<bool> is_after;

  /// Why the steps cannot be taken apart like that, or null.
  const char* obstacle = nullptr;
};

[[nodiscard]] StepParts parts_of_step(const Graph& graph, const PerNode<bool>& invariant);

}  // namespace selvage::detail
