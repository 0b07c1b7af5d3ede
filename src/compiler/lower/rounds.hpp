#pragma once

#include "compiler/lower/fusion.hpp"

namespace selvage::detail {

/// Lowers the outputs of a graph to a procedure, which reads all of its inputs before it writes any output.
[[nodiscard]] Procedure lower(LoweringState& state, Rules& rules, std::span<const Output> outputs,
                              Purpose purpose, const StateBoundaries& next_step = {});

}  // namespace selvage::detail
