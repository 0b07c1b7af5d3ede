#pragma once

#include "comm/context/context.hpp"
#include "compiler/lower/planner.hpp"
#include "kernels/sweep/machine.hpp"

namespace selvage::detail {

/// What this rank alone knows. It serves sweeps of one step, whose tiles no other rank depends on.
[[nodiscard]] Machine own_machine(const Context& context);

/// Collective. The smallest cache and the fewest threads of any rank, and the latency between nodes.
[[nodiscard]] Machine survey_machine(const Context& context);

/// The job of the ranks of a context.
[[nodiscard]] Job job_of(const Context& context);

/// The most bytes that one rank can have in the default memory space.
[[nodiscard]] double memory_of_rank(const Context& context);

/// This core's own cache, or what SELVAGE_CACHE_BYTES says. Throws if that is no size.
[[nodiscard]] Index cache_bytes();

}  // namespace selvage::detail
