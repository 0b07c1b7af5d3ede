#pragma once

#include "comm/context/context.hpp"
#include "compiler/lower/planner.hpp"
#include "kernels/interpreter/interpreter.hpp"

namespace selvage::detail {

/// A program, lowered for the back end that will run it.
struct Compilation {
  LoweredProgram program;
  std::unique_ptr<Backend> backend;
  std::string source = {};  ///< of the generated kernels, if there are any
  std::string choice = {};  ///< which back end that is and why, in words
};

/// Collective. Chooses a back end, plans the graph for it, and compiles its kernels. If they cannot be had on
/// some rank, all ranks use the interpreter, or throw an error in `call` if generated ones were asked for.
[[nodiscard]] Compilation compile_graph(const char* call, const Context& context, const Graph& graph,
                                        const Rules& rules, const CompileOptions& options,
                                        const Functors& functors);

}  // namespace selvage::detail
