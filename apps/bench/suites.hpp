#pragma once

#include <selvage/kernels/spaces.hpp>
#include <stdexcept>

#include "table.hpp"

namespace bench {

struct Options {
  Effort effort;

  /// Small cases only, to check that every form runs and is right.
  bool quick = false;

  /// What the name of a case must contain, in the suites that ask `wants`.
  std::string only = {};

  /// For the plans of those suites: the option of `compile`, and whether to print `explain()`.
  int steps_per_exchange = 0;
  bool explain = false;

  [[nodiscard]] bool wants(const std::string& name) const { return name.find(only) != std::string::npos; }
};

/// Throws if arrays lie on a device, where the suite's hand-written forms cannot read them.
inline void require_host_arrays(const std::string& suite) {
  if (selvage::detail::runs_on_host<selvage::ExecutionSpace>) return;
  throw std::runtime_error("the " + suite +
                           " suite's baselines need arrays in host memory; use a Kokkos without a GPU");
}

/// The cases that have targets, and the others.
void halo_suite(const Options& options, Results& results);
void halo_variants_suite(const Options& options, Results& results);

/// The same exchanges, with targets if there are more ranks than cores.
void oversubscribed_suite(const Options& options, Results& results);

/// Folds, the cubed sphere and irregular grids. Its exchanges need 2 ranks.
void seam_suite(const Options& options, Results& results);

void rotate_suite(const Options& options, Results& results);
void planner_suite(const Options& options, Results& results);
void heat_suite(const Options& options, Results& results);
void solver_suite(const Options& options, Results& results);
void step_suite(const Options& options, Results& results);

void schedule_suite(const Options& options, Results& results);
void link_suite(const Options& options, Results& results);
void device_suite(const Options& options, Results& results);
void gpu_suite(const Options& options, Results& results);
void nccl_suite(const Options& options, Results& results);
void app_suite(const Options& options, Results& results);
void checkpoint_suite(const Options& options, Results& results);
void file_suite(const Options& options, Results& results);

}  // namespace bench
