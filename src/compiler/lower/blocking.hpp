// Temporal blocking: several steps share one exchange and one sweep.
#pragma once

#include <string>

#include "compiler/lower/pipeline.hpp"
#include "compiler/procedure/cost_model.hpp"

namespace selvage::detail {

struct Blocks {
  /// The procedure for each number of steps that has one. There is always one for a single step.
  std::map<Index, Procedure> procedures;

  /// One step of the work before the fields, and one of that after them. Each runs once for each step of a
  /// block. They and the block's sweep pass values on in the stores whose role is `per_step`.
  Procedure before;
  Procedure after;

  /// Why the largest block is no larger. It is empty if the caller asked for that size.
  std::string reason;

  [[nodiscard]] Index steps() const { return procedures.rbegin()->first; }
};

/// Adds blocks of up to `wanted` steps to the single step in `blocks`. If `wanted` is 0, the costs decide.
void block_steps(LoweringState& state, Rules& rules, const CostModel& costs, Index wanted, Blocks& blocks);

/// The sweep over arrays in a procedure, if there is exactly one.
[[nodiscard]] const Sweep* main_sweep(const Tables& tables, const Procedure& procedure);

}  // namespace selvage::detail
