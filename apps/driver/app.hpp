// What a mini-app tells the driver, which does the rest: settings, stepping, output, checkpoints and reports.
#pragma once

#include <functional>
#include <selvage/array/plan.hpp>
#include <string>
#include <utility>
#include <vector>

#include "field.hpp"
#include "results.hpp"
#include "settings.hpp"

namespace selvage::driver {

using Arrays = std::vector<std::pair<std::string, AnyField>>;

/// A model at step 0. Its functions are collective.
struct Simulation {
  Plan plan;

  /// All that a restart needs.
  Arrays state;

  /// What to write out, all of one shape, as doubles or bytes. The first is the one in the pictures.
  std::function<Arrays()> fields;

  /// The figures to report at a step.
  std::function<Numbers(Index step)> results;

  /// The results at the last step beside their reference values. It is empty if these settings have none.
  std::function<std::vector<Check>()> verify = {};

  /// If given, it writes the app's own files when the run stops at a step.
  std::function<void(Index step)> finish = {};

  double dt = 1;
  double spacing = 1;

  /// Where the fields begin along each axis. If it is empty, they begin at 0.
  std::vector<double> origin = {};

  /// Whether pictures show the first row at the bottom.
  bool y_up = false;

  /// The step at which the problem ends, for an app whose default of `steps` is -1.
  Index steps = 0;

  /// The fewest steps worth one run of the plan. Signals are looked at between runs.
  Index least_batch = 32;

  /// What a restart must share beside the model's keys, such as a digest of an input file.
  Numbers identity = {};
};

struct App {
  std::string name;  ///< the program's, without "selvage-"
  std::string summary;
  std::vector<Key> keys;
  Index steps = 0;    ///< by default; -1 leaves it to the simulation
  std::string cases;  ///< the settings that have reference values, in words

  /// Options that give such settings, if the defaults do not.
  std::string verifiable = {};

  Simulation (*start)(const Settings& settings) = nullptr;
};

/// The whole of a mini-app's main function.
[[nodiscard]] int run(const App& app, int argc, char** argv);

}  // namespace selvage::driver
