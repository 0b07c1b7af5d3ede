// What every program here does around its own work.
#pragma once

#include <functional>
#include <selvage/transport/traffic.hpp>
#include <string>
#include <vector>

#include "parser.hpp"
#include "progress.hpp"

namespace selvage::command {

/// Starts MPI and Kokkos, and answers the command line or runs `work`. Returns the exit code: 0, 1 for an
/// Error, or 2 for a UsageError. Those must be thrown on every rank; anything else aborts the job.
[[nodiscard]] int run_program(const std::string& name, const Invocation& invocation,
                              const std::function<void()>& work);

/// The counts of --ranks, once they are known to fit the job, or none.
[[nodiscard]] std::vector<Index> rank_layout(const Arguments& arguments);

/// What --progress and --no-progress ask for.
[[nodiscard]] ProgressMeter::When progress_choice(const Arguments& arguments);

/// Collective. The most exchanges of any rank, and the messages and bytes of all.
[[nodiscard]] Traffic of_all_ranks(Traffic sent);

}  // namespace selvage::command
