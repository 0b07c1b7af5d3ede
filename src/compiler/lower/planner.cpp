#include "compiler/lower/planner.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "compiler/graph/repeats.hpp"
#include "compiler/lower/rounds.hpp"
#include "compiler/rewrite/hoisting.hpp"
#include "compiler/rewrite/loop.hpp"
#include "compiler/rewrite/simplify.hpp"
#include "compiler/rewrite/sparse_work.hpp"
#include "compiler/rewrite/splitting.hpp"

namespace selvage::detail {

namespace {

std::vector<Output> outputs_at(const Graph& graph, std::initializer_list<When> times) {
  std::vector<Output> outputs = graph.outputs;
  std::erase_if(outputs, [&](const Output& output) { return std::ranges::count(times, output.when) == 0; });
  return outputs;
}

/// A program with a rewritten graph, and no procedures yet.
LoweredProgram rewritten(const Graph& written, Rules rules) {
  Graph graph = rules.allows_any() ? simplify(written, rules) : written;
  if (rules.allows(Rule::merge_point_updates)) graph = merge_point_updates(graph, rules);
  if (rules.allows(Rule::fuse_reductions)) graph = fuse_reductions(graph, rules);
  graph.find_state();
  for (const auto split : {unroll_axes, unroll_axes, split_strides}) {
    const std::optional<Graph> in_parts = split(graph, rules);
    if (!in_parts) continue;
    // These two would undo it.
    Rules folding = rules.muted();
    folding.set(Rule::reduce_cells, false);
    folding.set(Rule::shift_after_elementwise, false);
    graph = simplify(*in_parts, folding);
    graph.find_state();
  }
  if (rules.allows(Rule::broadcast_operands) &&
      std::ranges::any_of(graph.nodes, &Node::is<op::Broadcast, op::Reshape>))
    graph = broadcast_operands(graph, rules);
  if (rules.allows(Rule::recompute_slabs) && std::ranges::any_of(graph.nodes, &Node::is<op::Slice>))
    graph = recompute_slabs(graph, rules);
  graph = carry_slabs(carry_transposes(std::move(graph), rules), rules);
  if (rules.allows(Rule::recompute_reduced) && std::ranges::any_of(graph.nodes, &Node::is<op::Partial>))
    graph = recompute_reduced(graph, rules);
  return {std::move(graph), std::move(rules)};
}

/// One way to lower a program, with single steps.
struct Candidate {
  LoweredProgram program;
  LoweringState state;

  explicit Candidate(LoweredProgram start, const ChainLimits& chains = {}, Distance limit = Distance::local)
      : program(std::move(start)),
        state{program.graph, Placing(limit), chains, find_anchors(program.graph),
              repeated_axes(program.graph)} {
    const std::vector<Output> each = outputs_at(program.graph, {When::each_step});
    const std::vector<Output> all = outputs_at(program.graph, {When::each_step, When::last_step});
    if (each.empty()) {
      program.single = lower(state, program.rules, all, Purpose::whole);
      return;
    }
    state.invariant = program.invariant =
        find_invariants(program.graph, program.rules, chains.allow_merging());
    state.parts = parts_of_step(program.graph, state.invariant);
    Rules muted = program.rules.muted();
    if (all.size() > each.size()) program.last = lower(state, program.rules, all, Purpose::step);
    program.blocks.procedures[1] = lower(state, program.last ? muted : program.rules, each, Purpose::step);
    make_prologue();
    // A run of one step gains nothing by hoisting, and without it can have all its halos in one exchange.
    if (!program.prologue.empty() && all.size() == program.graph.outputs.size())
      program.single = lower(state, muted, all, Purpose::whole);
  }

  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;

  void make_prologue() {
    std::vector<Output> outputs = outputs_at(program.graph, {When::before});
    for (const auto& [value, store] : state.kept) outputs.push_back({value, store, When::before});
    Rules muted = program.rules.muted();
    program.prologue = lower(state, muted, outputs, Purpose::whole);
    std::map<StoreId, std::vector<Load>> by_store;
    for (const Load& load : state.kept_loads) by_store[load.loaded().value->store].push_back(load);
    Exchange halos;
    for (auto& [store, loads] : by_store) halos.push_back({store, {}, std::move(loads)});
    if (!halos.empty()) program.prologue.push_back({.exchanges = {std::move(halos)}});
  }
};

/// What all ranks send in a run of one step, in a run of two, and in each step after those.
class JobTraffic {
 public:
  JobTraffic(const LoweredProgram& program, const Job& job) {
    std::array<Index, 9> sums = {};
    for (const int rank : job.ranks) {
      TrafficPredictor predictor(program, rank);
      std::array<PredictedTraffic, 3> sent = {predictor.of(1), predictor.of(2), predictor.of(3)};
      sent[2].add(sent[1], -1);
      for (std::size_t i = 0; i < sent.size(); ++i) {
        sums[3 * i] += sent[i].exchanges;
        sums[3 * i + 1] += sent[i].messages;
        sums[3 * i + 2] += sent[i].bytes;
        most_exchanges_[i] = std::max<Index>(most_exchanges_[i], sent[i].exchanges);
      }
    }
    if (job.combine) job.combine(sums, most_exchanges_);
    for (std::size_t i = 0; i < totals_.size(); ++i)
      totals_[i] = {sums[3 * i], sums[3 * i + 1], sums[3 * i + 2]};
  }

  /// More messages are allowed with fewer exchanges: a corner then comes straight from its owner, and is not
  /// relayed.
  [[nodiscard]] bool exceeds(const JobTraffic& other) const {
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      if (most_exchanges_[i] > other.most_exchanges_[i] || totals_[i].bytes > other.totals_[i].bytes)
        return true;
      if (most_exchanges_[i] == other.most_exchanges_[i] && totals_[i].messages > other.totals_[i].messages)
        return true;
    }
    return false;
  }

  /// The steps of a long run count first, and then a run of one step.
  [[nodiscard]] std::pair<Index, Index> weight() const {
    const auto bytes = [](const PredictedTraffic& sent) {
      return sent.exchanges * thresholds.exchange_bytes + sent.bytes;
    };
    return {bytes(totals_[2]), bytes(totals_[0])};
  }

 private:
  std::array<PredictedTraffic, 3> totals_ = {};
  std::array<Index, 3> most_exchanges_ = {};  ///< of any one rank
};

/// Tries the ways to place values, and returns the one that sends least. If all of them send more than a plan
/// with no rules would, it sets rules aside.
std::unique_ptr<Candidate> best_candidate(const Graph& written, Rules rules, const Job& job,
                                          const ChainLimits& chains) {
  const LoweredProgram simplified = rewritten(written, rules);
  auto best = std::make_unique<Candidate>(simplified, chains, Distance::near);
  if (written.nodes.empty() || written.grid(NodeId{0}).ranks() == 1 || !rules.allows_any()) return best;
  Rules none = rules;
  for (const RuleInfo& info : rule_table) none.set(info.rule, false);
  auto plain = std::make_unique<Candidate>(rewritten(written, none));
  const JobTraffic ceiling(plain->program, job);
  JobTraffic least(best->program, job);
  const Placing placing = best->state.placing;
  for (const Distance limit : {Distance::local, Distance::far}) {
    if (!placing.met(limit == Distance::local ? Distance::near : Distance::far)) continue;
    auto other = std::make_unique<Candidate>(simplified, chains, limit);
    const JobTraffic traffic(other->program, job);
    if (traffic.exceeds(ceiling) || (!least.exceeds(ceiling) && traffic.weight() >= least.weight())) continue;
    best = std::move(other);
    least = traffic;
  }
  if (!least.exceeds(ceiling)) return best;

  for (const Rule rule : {Rule::recompute_reduced, Rule::carry_slabs, Rule::recompute_slabs,
                          Rule::broadcast_operands, Rule::split_strides, Rule::unroll_axes}) {
    if (simplified.rules.count(rule) == 0) continue;
    rules.set(rule, false);
    best = best_candidate(written, rules, job, chains);
    if (best->program.set_aside.empty()) best->program.set_aside = name_of(rule);
    return best;
  }
  for (const RuleInfo& info : rule_table)
    rules.set(info.rule, rules.allows(info.rule) && !info.changes_traffic);
  for (const char* dropped :
       {"the rules that fold or place values", "the rules that fold, place or fuse movements"}) {
    best = std::make_unique<Candidate>(rewritten(written, rules));
    best->program.set_aside = dropped;
    if (!JobTraffic(best->program, job).exceeds(ceiling)) return best;
    rules.set(Rule::fuse_shifts, false);
  }
  plain->program.set_aside = "all rules";
  return plain;
}

}  // namespace

std::vector<const Procedure*> LoweredProgram::procedures() const {
  std::vector<const Procedure*> all = {&prologue, &blocks.before, &blocks.after};
  if (single) all.push_back(&*single);
  for (const auto& [steps, procedure] : blocks.procedures) all.push_back(&procedure);
  if (last) all.push_back(&*last);
  return all;
}

LoweredProgram lower_program(const Graph& written, const Rules& rules) {
  return std::move(Candidate(rewritten(written, rules)).program);
}

LoweredProgram plan_program(const Graph& written, const Rules& rules, const Job& job, const CostModel& costs,
                            Index steps_per_exchange) {
  Rules usable = rules;
  for (const Rule rule : {Rule::fuse_reductions, Rule::unroll_axes})
    usable.set(rule, rules.allows(rule) && costs.reduces_in_sweeps());
  // Only in generated code is an operator cheaper than a pass through memory.
  if (!costs.chain_limits().allow_merging()) usable.set(Rule::recompute_reduced, false);
  const std::unique_ptr<Candidate> best = best_candidate(written, usable, job, costs.chain_limits());
  LoweredProgram& program = best->program;
  if (!program.blocks.procedures.empty()) {
    block_steps(best->state, program.rules, costs, steps_per_exchange, program.blocks);
    if (program.blocks.steps() > 1) best->make_prologue();
  }
  return std::move(program);
}

PredictedTraffic TrafficPredictor::of(Index steps) {
  PredictedTraffic sent;
  const auto add = [&](const Procedure& procedure, Index times) {
    const auto [entry, fresh] = known_.try_emplace(&procedure);
    if (fresh) entry->second = scheduler_.traffic(procedure);
    sent.add(entry->second, times);
  };
  program_.for_each_part(steps, Start::alone,
                         [&](const Procedure& procedure, Index /*first*/, Index size, Index times) {
                           add(procedure, times);
                           if (size <= 1) return;
                           add(program_.blocks.before, size * times);
                           add(program_.blocks.after, size * times);
                         });
  return sent;
}

}  // namespace selvage::detail
