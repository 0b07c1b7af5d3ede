#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <selvage/transport/traffic.hpp>
#include <string>
#include <utility>
#include <vector>

#include "results.hpp"

namespace selvage::driver {

/// What came of a run.
struct Summary {
  std::string app;
  Grid grid;
  double state_bytes = 0;
  double dt = 1;
  Index first_step = 0;
  Index step = 0;
  std::string signal = {};  ///< the one that stopped it early, if any
  Traffic sent = {};
  double setup_seconds = 0;
  double stepping_seconds = 0;
  double output_seconds = 0;
  double checkpoint_seconds = 0;
  std::optional<PhaseTimes> phases = {};  ///< of the steps; only measured with SELVAGE_REPORT
  std::string plan = {};
  Numbers results = {};
  std::vector<std::pair<std::string, std::uint32_t>> checksums = {};
  std::vector<Check> checks = {};
};

[[nodiscard]] inline bool is_met(const Check& check) {
  return std::abs(check.value - check.expected) <= check.tolerance;
}

[[nodiscard]] std::string summary_text(const Settings& settings, const Summary& summary);

[[nodiscard]] std::string summary_json(const Settings& settings, const Summary& summary);

}  // namespace selvage::driver
