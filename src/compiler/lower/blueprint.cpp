#include "compiler/lower/blueprint.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/lower/rounds.hpp"
#include "compiler/rewrite/loop.hpp"
#include "compiler/rewrite/simplify.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

std::vector<ProgramOutput> outputs_at(const Graph& graph, std::initializer_list<When> times) {
  std::vector<ProgramOutput> outputs = graph.outputs;
  std::erase_if(outputs,
                [&](const ProgramOutput& output) { return std::ranges::count(times, output.when) == 0; });
  return outputs;
}

void count_hoisted(Blueprint& plan) {
  const Graph& graph = plan.graph;
  const std::vector<bool> alive = graph.live(graph.roots());
  for (Id id = 0; id < graph.size(); ++id) {
    if (!alive[id] || !plan.invariant[id] || graph[id].operands.empty() || graph[id].op == Op::result)
      continue;
    plan.rules.fire(hoisting_rule(graph[id]),
                    [&] { return fmt::format("v{} = {} leaves the loop", id, node_text(graph, graph[id])); });
  }
}

void add_prologue(Blueprint& plan, Staging& staging) {
  std::vector<ProgramOutput> outputs = outputs_at(plan.graph, {When::before});
  for (const auto& [value, store] : staging.kept) outputs.push_back({value, store, When::before});
  Rulebook muted = plan.rules.muted();
  plan.prologue = outputs.empty() ? Procedure() : procedure_for(staging, muted, outputs, {});
  if (!staging.kept_loads.empty()) plan.prologue.push_back(round_of_kept_loads(staging));
}

/// A blueprint that has not been blocked, with the rewrites that led to it.
struct Candidate {
  Blueprint plan;
  Staging staging;
  std::vector<std::string> trace;

  /// One with a simplified graph, and no procedures yet.
  Candidate(const Graph& written, const Rulebook& rules, const Machine& machine)
      : plan{{written.tables}, rules, machine}, staging{plan.graph, {}, Placing(Distance::local)} {
    collect_trace();
    plan.graph = rules.allows_any() ? simplify(written, plan.rules) : written;
    plan.graph.find_state();
    plan.graph = carry_transposes(std::move(plan.graph), plan.rules);
  }

  Candidate(const Candidate& simplified, Distance limit)
      : plan(simplified.plan), staging{plan.graph, {}, Placing(limit)}, trace(simplified.trace) {
    collect_trace();
    add_procedures();
  }

  void collect_trace() {
    if (plan.rules.trace) plan.rules.trace = [this](const std::string& line) { trace.push_back(line); };
  }

  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;

  void add_procedures() {
    const std::vector<ProgramOutput> state = outputs_at(plan.graph, {When::each_step});
    const std::vector<ProgramOutput> all = outputs_at(plan.graph, {When::each_step, When::last_step});
    if (state.empty()) {
      plan.single = procedure_for(staging, plan.rules, all, {});
      return;
    }
    staging.invariant = plan.invariant = invariant_values(plan.graph, plan.rules);
    count_hoisted(plan);
    Rulebook muted = plan.rules.muted();
    if (all.size() > state.size()) plan.last = procedure_for(staging, plan.rules, all, {.hoisting = true});
    plan.blocks.procedures[1] =
        procedure_for(staging, plan.last ? muted : plan.rules, state, {.hoisting = true});
    add_prologue(plan, staging);
    // One step gains nothing by hoisting, and can have its halos in one exchange.
    if (!plan.prologue.empty() && all.size() == plan.graph.outputs.size())
      plan.single = procedure_for(staging, muted, all, {});
  }
};

/// What all ranks send in a run of one step, in a run of two, and in each step after those.
struct Cost {
  std::array<Index, 9> sums = {};    ///< exchanges, messages and bytes of each
  std::array<Index, 3> maxima = {};  ///< the most exchanges of one rank

  explicit Cost(const Blueprint& plan) {
    for (const int rank : plan.machine.ranks) {
      RunTally run(plan, rank);
      std::array<Tally, 3> sent = {run.of(1), run.of(2), run.of(3)};
      sent[2].add(sent[1], -1);
      for (std::size_t i = 0; i < sent.size(); ++i) {
        sums[3 * i] += sent[i].exchanges;
        sums[3 * i + 1] += sent[i].messages;
        sums[3 * i + 2] += sent[i].bytes;
        maxima[i] = std::max(maxima[i], sent[i].exchanges);
      }
    }
    if (plan.machine.combine) plan.machine.combine(sums, maxima);
  }

  /// A cell that two exchanges relayed may come straight from its owner, in a message of its own.
  [[nodiscard]] bool exceeds(const Cost& other) const {
    for (std::size_t i = 0; i < maxima.size(); ++i) {
      if (maxima[i] > other.maxima[i] || sums[3 * i + 2] > other.sums[3 * i + 2]) return true;
      if (maxima[i] == other.maxima[i] && sums[3 * i + 1] > other.sums[3 * i + 1]) return true;
    }
    return false;
  }

  [[nodiscard]] std::pair<Index, Index> weight() const {
    return {sums[6] * thresholds.exchange_bytes + sums[8], sums[0] * thresholds.exchange_bytes + sums[2]};
  }
};

Rulebook without(Rulebook rules, Rule first, Rule last) {
  for (int rule = static_cast<int>(first); rule <= static_cast<int>(last); ++rule)
    rules.set(static_cast<Rule>(rule), false);
  return rules;
}

/// Of the ways to place values, the one that sends least. If all send more than no rule would, rules are
/// dropped.
std::unique_ptr<Candidate> best_candidate(const Graph& written, const Rulebook& rules,
                                          const Machine& machine) {
  const auto make = [&](const Rulebook& some) {
    auto candidate = std::make_unique<Candidate>(written, some, machine);
    candidate->add_procedures();
    return candidate;
  };
  const Candidate simplified(written, rules, machine);
  auto best = std::make_unique<Candidate>(simplified, Distance::near);
  if (written.size() == 0 || written.home(0).ranks() == 1 || !rules.allows_any()) return best;
  std::unique_ptr<Candidate> plain = make(without(rules, Rule{}, Rule::block_steps));
  const Cost ceiling(plain->plan);
  Cost least(best->plan);
  const Placing placing = best->staging.placing;
  for (const Distance limit : {Distance::local, Distance::far}) {
    if (!placing.met(limit == Distance::local ? Distance::near : Distance::far)) continue;
    auto other = std::make_unique<Candidate>(simplified, limit);
    const Cost cost(other->plan);
    if (cost.exceeds(ceiling) || (!least.exceeds(ceiling) && cost.weight() >= least.weight())) continue;
    best = std::move(other);
    least = cost;
  }
  if (!least.exceeds(ceiling)) return best;

  Rulebook fewer = without(rules, Rule::drop_zero_shift, Rule::place_values);
  for (const char* dropped :
       {"the rules that fold or place values", "the rules that fold, place or fuse movements"}) {
    best = make(fewer);
    best->plan.restraint = dropped;
    if (!Cost(best->plan).exceeds(ceiling)) return best;
    fewer.set(Rule::fuse_shifts, false);
  }
  plain->plan.restraint = "all rules";
  return plain;
}

Blueprint finished(Candidate& candidate, const Rulebook& rules) {
  for (const std::string& line : candidate.trace) rules.trace(line);
  candidate.plan.rules.trace = nullptr;
  return std::move(candidate.plan);
}

}  // namespace

std::vector<const Procedure*> Blueprint::procedures() const {
  std::vector<const Procedure*> all = {&prologue};
  if (single) all.push_back(&*single);
  for (const auto& [steps, procedure] : blocks.procedures) all.push_back(&procedure);
  if (last) all.push_back(&*last);
  return all;
}

Blueprint draft_blueprint(const Graph& written, const Rulebook& rules, const Machine& machine) {
  Candidate candidate(written, rules, machine);
  candidate.add_procedures();
  return finished(candidate, rules);
}

Blueprint make_blueprint(const Graph& written, const Rulebook& rules, const Machine& machine,
                         Index steps_per_exchange) {
  const std::unique_ptr<Candidate> best = best_candidate(written, rules, machine);
  Blueprint& plan = best->plan;
  if (!plan.blocks.procedures.empty()) {
    block_steps(best->staging, plan.rules, machine, steps_per_exchange, plan.blocks);
    if (plan.blocks.steps() > 1) add_prologue(plan, best->staging);
  }
  return finished(*best, rules);
}

Tally RunTally::of(Index steps) {
  Tally sent;
  blueprint_.for_each_part(steps,
                           [&](const Procedure& procedure, Index /*first*/, Index /*stride*/, Index times) {
                             const auto [entry, fresh] = known_.try_emplace(&procedure);
                             if (fresh) entry->second = scheduler_.tally(procedure);
                             sent.add(entry->second, times);
                           });
  return sent;
}

}  // namespace selvage::detail
