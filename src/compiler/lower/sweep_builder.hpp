#pragma once

#include "compiler/lower/grouping.hpp"

namespace selvage::detail {

/// A sweep whose loads, scalars and roots still name values of items in place of stores.
struct SweepDraft {
  Sweep sweep;

  /// For each of the sweep's values, the readings that read it.
  std::vector<std::vector<const Reading*>> readings;
};

/// Readings of one store become one load if they lie close together, and the rules let them share an
/// exchange.
[[nodiscard]] SweepDraft draft_sweep(const Tables& tables, const Rulebook& rules, const Items& items,
                                     const Grouping& grouping, int group);

/// Whether the rules make a reading travel by itself.
[[nodiscard]] inline bool travels_alone(const Reading& reading, const Rulebook& rules) {
  return reading.recognizer && !rules.allows(*reading.recognizer);
}

}  // namespace selvage::detail
