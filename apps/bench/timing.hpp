#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// One way to do a case's work. Both functions are collective over the world.
struct Form {
  std::string name;
  std::function<void()> run;

  /// Spoils the results, runs once, and says whether this rank's are right. None for a form that is only a
  /// yardstick.
  std::function<bool()> verify = {};
};

struct Effort {
  int rounds = 15;
  double seconds_per_sample = 0.01;
};

/// Seconds per run of each form. The forms take turns, round after round, so that a change in the machine's
/// load meets them all. A sample is the slowest rank's mean over a batch; the result is the median sample.
/// Throws if a form gives a wrong answer.
std::vector<double> time_forms(const std::vector<Form>& forms, const Effort& effort);

}  // namespace bench
