// Runs random programs against the interpreter.
//
// SELVAGE_TEST_SEEDS=17 runs that seed alone, and SELVAGE_TEST_SEEDS=0:5000 those from 0 to 4999. Either way
// each seed is printed before it runs. A seed gives the same program again on the same number of ranks.
// With SELVAGE_TEST_FIBERS=1, every program also has a plan whose generated CUDA runs on the host.
#pragma once

#include "array/plans/twin_program.hpp"

namespace selvage::test {

/// Records a program, and says how to run it.
struct Trial {
  std::function<void(TwinProgram&)> record;

  /// The plans to make beside the unoptimised one.
  std::function<std::vector<CompileOptions>(Random&)> options;

  /// The most steps of one run.
  Index longest_run = 0;
};

struct TrialCounts {
  Index programs = 0;
  std::map<std::string, Index> firing;  ///< for each rule, those with a plan in which it fires
};

/// Collective. Expects every plan of every program to give the interpreter's bits and to send what it
/// predicts, and those with one step per exchange to send no more than the unoptimised one. Stops after a few
/// failures. The seed also picks the context's settings, the thresholds and the size of the cache. More ranks
/// than two share cores in CI, and get fewer seeds in proportion.
TrialCounts run_trials(Index seeds, const Trial& trial);

/// About one in `one_in` of the names that `.disable` takes.
std::vector<std::string> random_rules(Random& random, Index one_in);

}  // namespace selvage::test
