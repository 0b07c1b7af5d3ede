// Loop fusion. Chains that work on the same cells become one chain with several results, so that their shared
// arguments are read once, and the values between them stay in registers.
#pragma once

#include "compiler/procedure/cost_model.hpp"

namespace selvage::detail {

/// No merge makes a sweep load or compute a value where it did not before.
void merge_chains(SweepBody& body, const ChainLimits& limits);

}  // namespace selvage::detail
