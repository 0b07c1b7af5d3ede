#include "compiler/lower/rounds.hpp"

#include <algorithm>

#include "compiler/graph/verifier.hpp"
#include "compiler/lower/bounds.hpp"
#include "compiler/lower/chain_merging.hpp"
#include "compiler/lower/exchange_grouping.hpp"
#include "compiler/lower/store_assignment.hpp"

namespace selvage::detail {

namespace {

/// Collects the tasks of one moment.
struct RoundBuilder {
  LoweringState& state;
  const Rules& rules;
  const Pipeline& pipeline;
  Round round = {};
  ExchangeGrouping exchanges = {};

  [[nodiscard]] StoreId store_of(StageValueId value) const { return pipeline.values[value].store; }

  void add_sweep(const DraftBody& draft) {
    const std::shared_ptr<SweepBody> body = draft.finish(state.graph, pipeline);
    merge_chains(*body, state.chain_limits);
    const Sweep& sweep = *round.sweeps.emplace_back(std::make_shared<Sweep>(body, 1));
    for (const LevelId id : sweep.levels.ids()) {
      const Level& level = sweep.levels[id];
      if (!level.is_loaded() || level.value->shape.empty()) continue;
      const std::vector<const Use*>& uses = draft.origins[level.id].uses;
      if (uses.front()->is_invariant) {
        state.kept_loads.push_back({&sweep, id});
      } else {
        exchanges.add(rules, {&sweep, id}, uses, is_remote(*state.graph.tables, pipeline, draft, level.id));
      }
    }
  }

  void add_stage(const Task& task, const Box& demand) {
    const Stage& stage = pipeline.stages[task.stage];
    std::vector<StoreId> reads(task.reads.size());
    std::ranges::transform(task.reads, reads.begin(), [&](StageValueId value) { return store_of(value); });
    if (stage.kind == Stage::Kind::total)
      round.totals.push_back({stage.reduction, reads, store_of(task.writes.front())});
    if (stage.kind == Stage::Kind::reduction)
      round.reductions.push_back({stage.reduction, reads[0], store_of(task.writes.front()),
                                  reads.size() > 1 ? reads[1] : StoreId::none});
    for (std::size_t i = task.first_move; i < task.past_move; ++i) {
      Move move = stage.moves[i];
      move.target = store_of(stage.result_of(i));
      move.demand = demand;
      exchanges.add(rules, store_of(stage.uses[i].value), std::move(move), stage.uses[i],
                    is_remote(*state.graph.tables, pipeline, stage, i));
    }
  }
};

}  // namespace

Procedure lower(LoweringState& state, Rules& rules, std::span<const Output> outputs, Purpose purpose,
                const StateBoundaries& next_step) {
  const Tables& tables = *state.graph.tables;
  Pipeline pipeline = find_stages(state, rules, outputs, purpose);
  const IdVector<StageId, Box> demand = infer_demand(tables, pipeline);
  const std::vector<Task> tasks =
      schedule_tasks(tables, rules, pipeline, fuse(state, rules, pipeline, purpose, next_step), demand);
  const Exchange commits = assign_stores(state.graph, pipeline, tasks);

  std::map<Moment, RoundBuilder> rounds;
  for (const Task& task : tasks) {
    if (!task.sweep && pipeline.stages[task.stage].kind == Stage::Kind::view) continue;
    RoundBuilder& round = rounds.try_emplace(task.moment, RoundBuilder{state, rules, pipeline}).first->second;
    task.sweep ? round.add_sweep(*task.sweep) : round.add_stage(task, demand[task.stage]);
  }
  Procedure procedure;
  for (auto& [moment, builder] : rounds) {
    builder.round.exchanges = builder.exchanges.finish(state.graph, rules);
    procedure.push_back(std::move(builder.round));
  }
  if (!commits.empty()) procedure.push_back({.exchanges = {commits}});
  if (verifies_passes) verify("lower", state.graph, procedure);
  return procedure;
}

}  // namespace selvage::detail
