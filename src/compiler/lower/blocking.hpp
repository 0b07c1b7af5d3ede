// Several steps in one exchange and one sweep.
#pragma once

#include <string>

#include "compiler/lower/items.hpp"
#include "compiler/procedure/machine.hpp"

namespace selvage::detail {

struct Blocks {
  /// The procedure for each number of steps that has one. There is one for 1.
  std::map<Index, Procedure> procedures;

  /// Why the most is not more, or nothing if it was asked for.
  std::string reason;

  [[nodiscard]] Index steps() const { return procedures.rbegin()->first; }
};

/// Adds to `blocks`, which has the procedure of one step. With `wanted` 0 it chooses how many steps.
void block_steps(Staging& staging, Rulebook& rules, const Machine& machine, Index wanted, Blocks& blocks);

/// The one sweep over arrays in a procedure, if there is just one.
[[nodiscard]] const Sweep* main_sweep(const Tables& tables, const Procedure& procedure);

}  // namespace selvage::detail
