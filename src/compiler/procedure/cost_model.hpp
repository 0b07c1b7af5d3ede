#pragma once

#include <limits>
#include <string>

#include "compiler/procedure/sweep.hpp"

namespace selvage::detail {

/// How large the chains may be that `merge_chains` makes. With no results, it makes none.
struct ChainLimits {
  Index results = 0;
  Index arguments = 0;
  Index instructions = 0;

  [[nodiscard]] bool allow_merging() const { return results > 0; }
};

/// What the planner asks of a back end. The answers must be the same on every rank.
class CostModel {
 public:
  /// The time of a sweep that the back end should not be given.
  static constexpr double never = std::numeric_limits<double>::infinity();

  CostModel() = default;
  CostModel(const CostModel&) = delete;
  CostModel& operator=(const CostModel&) = delete;
  virtual ~CostModel() = default;

  [[nodiscard]] virtual ChainLimits chain_limits() const { return {}; }

  /// Whether its sweeps can make partial results, and sum lanes. Otherwise the operands of reductions are
  /// stored.
  [[nodiscard]] virtual bool reduces_in_sweeps() const = 0;

  /// Why it cannot block so many steps, even if they are asked for, or null.
  [[nodiscard]] virtual const char* obstacle_to_block(const Tables& /*tables*/,
                                                      const Sweep& /*sweep*/) const {
    return nullptr;
  }

  /// About how long all steps of the sweep take on the largest shard, with the exchange before them.
  [[nodiscard]] virtual double seconds(const Tables& tables, const Sweep& sweep) const = 0;

  /// How it would run the sweep, as the end of a line of `explain()`.
  [[nodiscard]] virtual std::string describe(const Tables& tables, const Sweep& sweep) const = 0;
};

}  // namespace selvage::detail
