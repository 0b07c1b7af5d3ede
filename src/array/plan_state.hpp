#pragma once

#include "array/program_state.hpp"
#include "runtime/executable.hpp"

namespace selvage::detail {

/// What the handles to one plan share.
struct PlanState {
  /// Collective.
  PlanState(const ProgramState& program, const CompileOptions& options);

  /// Collective. Runs `count` more steps on that instance of the execution space, or on the default one.
  void run(const char* call, const void* instance, Index count, Start start = Start::alone);

  std::shared_ptr<Context> context;  ///< none for a program that has met no grid, and so does nothing
  std::shared_ptr<const Call> run_call;
  Graph written;
  std::map<StoreId, AnyArray> arrays;  ///< it keeps them alive
  std::map<StoreId, std::shared_ptr<const void>> parameters;
  std::string source;
  std::string kernel_choice;
  bool has_guards = false;
  bool reads_step = false;
  std::unique_ptr<Executable> executable;
  std::unique_ptr<TrafficPredictor> traffic;
  Index steps = 0;
};

}  // namespace selvage::detail
