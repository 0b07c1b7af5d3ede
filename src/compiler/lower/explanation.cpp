#include "compiler/lower/explanation.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

std::string count_text(Index count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void append(std::string& list, const std::string& item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

/// "halo {{1, 2}, {0, 0}}", or the offsets if they are too far for a halo.
std::string halo_text(const Box& offsets, const Shape& shard) {
  std::string widths;
  for (int a = 0; a < offsets.axes(); ++a) {
    if (std::max(offsets.lo[a], -offsets.hi[a]) > std::max(thresholds.near_cells, shard[a])) {
      return fmt::format("the cells at the offsets {}", box_text(offsets));
    }
    append(widths, fmt::format("{{{}, {}}}", std::max<Index>(-offsets.lo[a], 0),
                               std::max<Index>(offsets.hi[a] - 1, 0)));
  }
  if (offsets == no_offset(offsets.axes())) return "its cells";
  return offsets.axes() == 1 ? fmt::format("halo {}", widths) : fmt::format("halo {{{}}}", widths);
}

class Explainer {
 public:
  Explainer(const Graph& graph, const CostModel& costs, int rank)
      : costs_(costs), graph_(graph), tables_(*graph_.tables), scheduler_(graph_, rank), rank_(rank) {}

  std::string section(const std::string& title, const Procedure& procedure) {
    lines_.clear();
    for (const Round& round : procedure) {
      for (const Exchange& exchange : round.exchanges) add(exchange);
      for (const auto& sweep : round.sweeps) add(*sweep);
      for (const StoredReduction& stored : round.reductions) {
        const Reduction& reduction = stored.reduction;
        lines_.push_back(
            fmt::format("{} of {}{} into {}: {}",
                        stored.index != StoreId::none ? "slice_at" : reduction_name(reduction.code),
                        graph_.stores[stored.source].name,
                        reduction.axis < 0 ? "" : fmt::format(" along axis {}", reduction.axis),
                        graph_.stores[stored.target].name, sent_text(scheduler_.traffic(stored))));
      }
      std::string totals;
      for (const Total& total : round.totals) append(totals, graph_.stores[total.target].name);
      if (!totals.empty())
        lines_.push_back(
            fmt::format("all-reduce into {}: {}", totals, sent_text(scheduler_.traffic(round.totals))));
    }
    if (lines_.empty()) lines_.emplace_back("nothing");
    return fmt::format("{}:\n{}", title, indented(lines_));
  }

 private:
  [[nodiscard]] std::string sent_text(const PredictedTraffic& sent) const {
    return fmt::format("rank {} sends {}, {}", rank_, count_text(sent.messages, "message"),
                       bytes_text(static_cast<double>(sent.bytes)));
  }

  /// The offsets that a fetch reads from the shards of its source, or none if it does more than offset them.
  [[nodiscard]] std::optional<Box> offsets_in(const Fetch& fetch) const {
    Box offsets;
    for (const Load& load : fetch.loads) offsets = hull(offsets, load.loaded().around);
    for (const Move& move : fetch.moves) {
      if (move.kind != Move::Kind::read || !move.access.is_uniform()) return {};
      const Box& source = tables_.samples(graph_.stores[fetch.source].grid).front();
      const Box& target = tables_.samples(graph_.stores[move.target].grid).front();
      Point start;
      for (int a = 0; a < source.axes(); ++a) {
        // The cuts of a slice's results have moved with it.
        const bool moved_cuts =
            graph_.grid(move.target).cuts(a).blocks() > 1 && !move.access.along[a].crosses();
        start.push_back(move.access.along[a].start - (moved_cuts ? source.hi[a] - target.hi[a] : 0));
      }
      offsets = hull(offsets, moved(no_offset(source.axes()), start));
    }
    return offsets;
  }

  void add(const Exchange& exchange) {
    const PredictedTraffic sent = scheduler_.traffic(exchange);
    if (sent.exchanges == 0 &&
        std::ranges::all_of(exchange, [](const Fetch& fetch) { return fetch.moves.empty(); }))
      return;
    lines_.push_back(sent.exchanges > 0 ? fmt::format("exchange: {}", sent_text(sent))
                                        : fmt::format("copies within rank {}", rank_));
    for (const Fetch& fetch : exchange) {
      std::string targets;
      for (const Move& move : fetch.moves) append(targets, graph_.stores[move.target].name);
      if (targets.empty() && scheduler_.traffic(Exchange{fetch}).exchanges == 0) continue;
      const std::optional<Box> offsets = offsets_in(fetch);
      lines_.push_back(fmt::format(
          "  {}: {}{}{}", graph_.stores[fetch.source].name,
          offsets ? halo_text(*offsets, graph_.grid(fetch.source).shard(rank_).shape()) : "its cells",
          targets.empty() ? "" : ", into ", targets));
    }
  }

  void add(const Sweep& sweep) {
    std::string roots;
    for (const Root& root : sweep.body->roots) append(roots, graph_.stores[root.store].name);
    Index operators = 0;
    for (const Invocation& invocation : sweep.invocations)
      operators += std::ssize(invocation.kernel->chain.instructions);
    const std::string line =
        fmt::format("sweep: {}{} write{} {}", count_text(std::ssize(sweep.invocations), "kernel"),
                    operators > 0 ? fmt::format(" with {}", count_text(operators, "operator")) : "",
                    sweep.invocations.size() == 1 ? "s" : "", roots);
    lines_.push_back(line + costs_.describe(tables_, sweep));
  }

  const CostModel& costs_;
  const Graph& graph_;
  const Tables& tables_;
  Scheduler scheduler_;
  int rank_;
  std::vector<std::string> lines_;
};

}  // namespace

std::string explanation(const Graph& written, const LoweredProgram& plan, const CostModel& costs,
                        const std::string& kernels, int rank, Index bytes) {
  std::vector<std::string> fired;
  for (const auto& [rule, name, changes_traffic] : rule_table) {
    if (plan.rules.count(rule) > 0) fired.push_back(fmt::format("{}: {}", name, plan.rules.count(rule)));
  }
  if (fired.empty()) fired.emplace_back("none");
  std::string text =
      fmt::format("Program as written:\n{}Program as planned:\n{}Rules that fired:\n{}",
                  indented(lines_of(written)), indented(lines_of(plan.graph)), indented(fired));
  if (!plan.set_aside.empty())
    text += fmt::format("Set aside, since the plan would send more with them: {}.\n", plan.set_aside);

  if (!kernels.empty()) text += fmt::format("Kernels: {}.\n", kernels);
  if (bytes > 0)
    text += fmt::format("Memory: {} bytes on rank {}, beside the caller's arrays.\n", bytes, rank);

  Explainer explainer(plan.graph, costs, rank);
  if (plan.blocks.procedures.empty())
    return text + explainer.section("With no state, a run is its last step", *plan.single);
  const Index steps = plan.blocks.steps();
  if (!plan.prologue.empty()) text += explainer.section("Hoisted, once per run", plan.prologue);
  text += explainer.section("One step", plan.blocks.procedures.at(1));
  if (!plan.blocks.before.empty())
    text += explainer.section("Before a block, for each of its steps", plan.blocks.before);
  if (steps > 1)
    text += explainer.section(fmt::format("A block of {} steps", steps), plan.blocks.procedures.at(steps));
  if (!plan.blocks.after.empty())
    text += explainer.section("After a block, for each of its steps", plan.blocks.after);
  if (plan.last) text += explainer.section("The last step", *plan.last);
  return text +
         fmt::format("Blocking: {} per exchange, {}.\n", count_text(steps, "step"),
                     plan.blocks.reason.empty() ? "as asked" : fmt::format("because {}", plan.blocks.reason));
}

}  // namespace selvage::detail
