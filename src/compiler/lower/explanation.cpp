#include "compiler/lower/explanation.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/lower/tiles.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

std::string counted(Index count, const char* noun) {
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
  Explainer(const Blueprint& plan, int rank)
      : plan_(plan), graph_(plan.graph), tables_(*graph_.tables), scheduler_(graph_, rank), rank_(rank) {}

  std::string section(const std::string& title, const Procedure& procedure) {
    lines_.clear();
    for (const Round& round : procedure) {
      for (const Exchange& exchange : round.exchanges) add(exchange);
      for (const auto& sweep : round.sweeps) add(*sweep);
      for (const StoredReduction& stored : round.reductions) {
        const Reduction& reduction = stored.reduction;
        lines_.push_back(fmt::format("{} of {}{} into {}: {}", reduction_name(reduction.code),
                                     store_text(graph_, stored.source),
                                     reduction.axis < 0 ? "" : fmt::format(" along axis {}", reduction.axis),
                                     store_text(graph_, stored.target), sent_text(scheduler_.tally(stored))));
      }
    }
    if (lines_.empty()) lines_.emplace_back("nothing");
    return fmt::format("{}:\n{}", title, indented(lines_, 2));
  }

 private:
  [[nodiscard]] std::string sent_text(const Tally& sent) const {
    return fmt::format("rank {} sends {}, {}", rank_, counted(sent.messages, "message"),
                       bytes_text(static_cast<double>(sent.bytes)));
  }

  [[nodiscard]] const Decomposition& place_of(int store) const { return tables_[graph_.stores[store].place]; }

  /// The offsets that a fetch reads from the shards of its source, or none if it does more than offset them.
  [[nodiscard]] std::optional<Box> offsets_in(const Fetch& fetch) const {
    Box offsets;
    for (const Load& load : fetch.loads) offsets = hull(offsets, load.sweep->values[load.value].around);
    for (const Move& move : fetch.moves) {
      if (move.kind != Move::Kind::read || !move.access.is_uniform()) return {};
      const Box& source = tables_.samples(graph_.stores[fetch.source].place).front();
      const Box& target = tables_.samples(graph_.stores[move.target].place).front();
      Point start;
      for (int a = 0; a < source.axes(); ++a) {
        // The cuts of a slice's results have moved with it.
        const bool moved_cuts = place_of(move.target).cuts(a).blocks() > 1 && !move.access.along[a].crosses();
        start.push_back(move.access.along[a].start - (moved_cuts ? source.hi[a] - target.hi[a] : 0));
      }
      offsets = hull(offsets, moved(no_offset(source.axes()), start));
    }
    return offsets;
  }

  void add(const Exchange& exchange) {
    const Tally sent = scheduler_.tally(exchange);
    if (sent.exchanges == 0 &&
        std::ranges::all_of(exchange, [](const Fetch& fetch) { return fetch.moves.empty(); }))
      return;
    lines_.push_back(sent.exchanges > 0 ? fmt::format("exchange: {}", sent_text(sent))
                                        : fmt::format("copies within rank {}", rank_));
    for (const Fetch& fetch : exchange) {
      std::string targets;
      for (const Move& move : fetch.moves) append(targets, store_text(graph_, move.target));
      if (targets.empty() && scheduler_.tally(Exchange{fetch}).exchanges == 0) continue;
      const std::optional<Box> offsets = offsets_in(fetch);
      lines_.push_back(fmt::format(
          "  {}: {}{}{}", store_text(graph_, fetch.source),
          offsets ? halo_text(*offsets, place_of(fetch.source).shard(rank_).shape()) : "its cells",
          targets.empty() ? "" : ", into ", targets));
    }
  }

  void add(const Sweep& sweep) {
    std::string roots;
    for (const Root& root : sweep.roots) append(roots, store_text(graph_, root.store));
    Index operators = 0;
    for (const Kernel& kernel : sweep.kernels) operators += std::ssize(kernel.chain.instructions);
    std::string line =
        fmt::format("sweep: {}{} write{} {}", counted(std::ssize(sweep.kernels), "kernel"),
                    operators > 0 ? fmt::format(" with {}", counted(operators, "operator")) : "",
                    sweep.kernels.size() == 1 ? "s" : "", roots);
    Shape tile = largest_shape(tables_, sweep);
    const Tiling tiling = tiling_for(sweep, tile, plan_.machine);
    for (int a = 0; a < tile.axes(); ++a) tile[a] = ceil_div(tile[a], tiling.counts[a]);
    if (!tile.empty()) line += fmt::format(", in tiles of up to {}", shape_text(tile));
    if (tiling.wave > 0)
      line += fmt::format(", {} at a time", counted(tiling.wave, tile.axes() == 2 ? "row" : "plane"));
    lines_.push_back(line);
  }

  const Blueprint& plan_;
  const Graph& graph_;
  const Tables& tables_;
  Scheduler scheduler_;
  int rank_;
  std::vector<std::string> lines_;
};

}  // namespace

std::string explanation(const Graph& written, const Blueprint& plan, int rank) {
  std::vector<std::string> fired;
  for (int number = 0; number < rule_count; ++number) {
    const auto rule = static_cast<Rule>(number);
    if (plan.rules.count(rule) > 0)
      fired.push_back(fmt::format("{}: {}", name_of(rule), plan.rules.count(rule)));
  }
  if (fired.empty()) fired.emplace_back("none");
  std::string text = fmt::format("Program as written:\n{}Program as planned:\n{}Rules that fired:\n{}",
                                 listing(written), listing(plan.graph), indented(fired, 2));
  if (!plan.restraint.empty())
    text += fmt::format("Set aside, since the plan would send more with them: {}.\n", plan.restraint);

  Explainer explainer(plan, rank);
  if (plan.blocks.procedures.empty())
    return text + explainer.section("With no state, a run is its last step", *plan.single);
  const Index steps = plan.blocks.steps();
  if (!plan.prologue.empty()) text += explainer.section("Hoisted, once per run", plan.prologue);
  text += explainer.section("One step", plan.blocks.procedures.at(1));
  if (steps > 1)
    text += explainer.section(fmt::format("A block of {} steps", steps), plan.blocks.procedures.at(steps));
  if (plan.last) text += explainer.section("The last step", *plan.last);
  return text +
         fmt::format("Blocking: {} per exchange, {}.\n", counted(steps, "step"),
                     plan.blocks.reason.empty() ? "as asked" : fmt::format("because {}", plan.blocks.reason));
}

}  // namespace selvage::detail
