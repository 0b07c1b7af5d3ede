// The last step from a graph to a procedure: when each sweep and move runs, and where its results are stored.
#pragma once

#include "compiler/lower/items.hpp"

namespace selvage::detail {

struct StagingOptions {
  /// Invariant values and halos are left to `staging.kept` and `staging.kept_loads`.
  bool hoisting = false;

  /// The outputs are those of several steps, which are to share one sweep.
  bool deep = false;
};

/// The procedure that reads all of its inputs before it writes any of `outputs`. Everything travels in the
/// first exchange that it can.
[[nodiscard]] Procedure procedure_for(Staging& staging, Rulebook& rules,
                                      std::span<const ProgramOutput> outputs, StagingOptions options);

/// The round that fetches `staging.kept_loads`.
[[nodiscard]] Round round_of_kept_loads(const Staging& staging);

}  // namespace selvage::detail
