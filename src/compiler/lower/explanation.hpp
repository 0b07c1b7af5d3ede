#pragma once

#include <string>

#include "compiler/lower/planner.hpp"

namespace selvage::detail {

/// The program before and after planning, the rules that fired, and each round with what `rank` sends in it.
/// `kernels` says which back end was chosen, if one was. `bytes` is the memory of the plan's own on that
/// rank.
[[nodiscard]] std::string explanation(const Graph& written, const LoweredProgram& plan,
                                      const CostModel& costs, const std::string& kernels, int rank,
                                      Index bytes = 0);

}  // namespace selvage::detail
