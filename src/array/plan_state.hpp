#pragma once

#include "array/program_state.hpp"
#include "runtime/execution.hpp"

namespace selvage::detail {

/// What the handles to one plan share.
struct PlanState {
  /// Collective.
  PlanState(const ProgramState& program, const CompileOptions& options);

  std::shared_ptr<Context> context;  ///< none for a program that has met no grid, and so does nothing
  std::shared_ptr<const Call> run_call;
  Graph written;
  std::vector<AnyArray> arrays;
  std::vector<std::pair<int, std::shared_ptr<const void>>> parameters;  ///< with their stores
  bool has_guards = false;
  bool reads_step = false;
  std::unique_ptr<Execution> execution;
  std::unique_ptr<RunTally> tally;
  Index steps = 0;
};

}  // namespace selvage::detail
