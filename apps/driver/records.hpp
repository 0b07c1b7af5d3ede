#pragma once

#include <optional>
#include <selvage/io/checkpoint.hpp>
#include <string>

#include "app.hpp"
#include "arguments.hpp"
#include "series.hpp"

namespace selvage::driver {

/// The files of a run: its checkpoints, its series and its pictures. Every call is collective.
class Records {
 public:
  /// Loads the checkpoint of --restart, if any, and refuses now what could not be written later.
  Records(const App& app, const Settings& settings, const command::Arguments& arguments,
          const Simulation& simulation);

  [[nodiscard]] Index first_step() const { return first_step_; }

  /// The steps from `step` to the next at which something is to be written, or to the last.
  [[nodiscard]] Index steps_until_due(Index step) const;

  /// Writes what is due at that step. If the run `stops` there, so is a checkpoint.
  void write(Index step, bool stops);

  double output_seconds = 0;
  double checkpoint_seconds = 0;

 private:
  void restart(const std::string& path);

  const Settings& settings_;
  const Simulation& simulation_;
  Checkpoint checkpoint_;
  std::optional<RunSeries> series_;
  std::string frame_prefix_;
  Index first_step_ = 0;
};

}  // namespace selvage::driver
