#pragma once

#include <ranges>

#include "compiler/lower/blocking.hpp"
#include "compiler/procedure/fetches.hpp"

namespace selvage::detail {

/// A planned program. It is the same on every rank, and holds no memory for cells.
struct Blueprint {
  Graph graph;  ///< simplified, with the plan's own stores
  Rulebook rules;
  Machine machine;
  std::vector<bool> invariant = {};

  std::optional<Procedure> single = {};  ///< a whole run of one step, or of any number if there is no state
  Procedure prologue = {};
  Blocks blocks = {};                  ///< none if there is no state
  std::optional<Procedure> last = {};  ///< the last step, if it has outputs of its own

  /// Why some rules were set aside, if they were.
  std::string restraint = {};

  /// Calls `visit(procedure, first, stride, times)` for the parts of a run, in order: the procedure runs that
  /// many times, for the step `first` and for each `stride` steps after it.
  template <class Visit>
  void for_each_part(Index steps, const Visit& visit) const {
    if (steps <= 0) return;
    if (single && (steps == 1 || blocks.procedures.empty())) return visit(*single, steps - 1, 1, 1);
    visit(prologue, 0, 0, 1);
    const Index looped = steps - (last ? 1 : 0);
    Index done = 0;
    for (const auto& [stride, procedure] : std::views::reverse(blocks.procedures)) {
      const Index times = (looped - done) / stride;
      if (times > 0) visit(procedure, done, stride, times);
      done += times * stride;
    }
    if (last) visit(*last, done, 1, 1);
  }

  /// The prologue comes first.
  [[nodiscard]] std::vector<const Procedure*> procedures() const;
};

/// Plans a graph with just those rules.
[[nodiscard]] Blueprint draft_blueprint(const Graph& written, const Rulebook& rules, const Machine& machine);

/// Plans a graph so that single steps send no more than they would with no rule, and then blocks the steps.
[[nodiscard]] Blueprint make_blueprint(const Graph& written, const Rulebook& rules, const Machine& machine,
                                       Index steps_per_exchange);

/// What a rank sends in a run of any length. It works out each procedure once.
class RunTally {
 public:
  RunTally(const Blueprint& blueprint, int rank) : blueprint_(blueprint), scheduler_(blueprint.graph, rank) {}

  [[nodiscard]] Tally of(Index steps);

 private:
  const Blueprint& blueprint_;
  Scheduler scheduler_;
  std::map<const Procedure*, Tally> known_;
};

}  // namespace selvage::detail
