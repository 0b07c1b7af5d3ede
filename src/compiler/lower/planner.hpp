// The whole way from a recorded graph to the procedures of a plan.
#pragma once

#include "compiler/lower/blocking.hpp"
#include "compiler/procedure/fetches.hpp"

namespace selvage::detail {

/// Several runs may share their hoisted work, if the inputs do not change between them.
enum class Start : std::uint8_t { alone, first_of_several, next_of_several };

/// A planned program. It is the same on every rank, and holds no memory for cells.
struct LoweredProgram {
  Graph graph;  ///< simplified, with the plan's own stores
  Rules rules;
  PerNode<bool> invariant = {};

  std::optional<Procedure> single = {};  ///< a whole run of one step, or of any number if there is no state
  Procedure prologue = {};               ///< the hoisted work
  Blocks blocks = {};                    ///< none if there is no state
  std::optional<Procedure> last = {};    ///< the last step, if it has outputs of its own

  /// The rules that were set aside because the plan would send more with them, in words.
  std::string set_aside = {};

  /// Calls `visit(procedure, first, steps, times)` for the parts of a run, in order. The procedure does that
  /// many steps, and runs that many times, starting with the step `first`.
  template <class Visit>
  void for_each_part(Index steps, Start start, const Visit& visit) const {
    if (steps <= 0) return;
    if (single && ((steps == 1 && start == Start::alone) || blocks.procedures.empty()))
      return visit(*single, steps - 1, 1, 1);
    if (start != Start::next_of_several) visit(prologue, 0, 0, 1);
    const Index looped = steps - (last ? 1 : 0);
    Index done = 0;
    for (const auto& [size, procedure] : std::views::reverse(blocks.procedures)) {
      const Index times = (looped - done) / size;
      if (times > 0) visit(procedure, done, size, times);
      done += times * size;
    }
    if (last) visit(*last, done, 1, 1);
  }

  /// The prologue comes first.
  [[nodiscard]] std::vector<const Procedure*> procedures() const;
};

/// The job that a plan is for.
struct Job {
  /// The ranks whose traffic this process works out.
  std::vector<int> ranks = {};

  /// Replaces what each process has worked out by the sums and the maxima over all processes.
  std::function<void(std::span<Index> sums, std::span<Index> maxima)> combine = {};
};

/// Lowers a graph with just those rules, one step at a time. It does not communicate.
[[nodiscard]] LoweredProgram lower_program(const Graph& written, const Rules& rules);

/// Lowers a graph so that single steps send no more than they would with no rule, and then blocks the steps.
[[nodiscard]] LoweredProgram plan_program(const Graph& written, const Rules& rules, const Job& job,
                                          const CostModel& costs, Index steps_per_exchange);

/// Predicts what a rank sends in a run of any length. It works out each procedure once.
class TrafficPredictor {
 public:
  TrafficPredictor(const LoweredProgram& program, int rank)
      : program_(program), scheduler_(program.graph, rank) {}

  [[nodiscard]] PredictedTraffic of(Index steps);

 private:
  const LoweredProgram& program_;
  Scheduler scheduler_;
  std::map<const Procedure*, PredictedTraffic> known_;
};

}  // namespace selvage::detail
