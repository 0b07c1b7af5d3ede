#include "compiler/lower/tasks.hpp"

#include <algorithm>

#include "compiler/procedure/fetches.hpp"

namespace selvage::detail {

namespace {

struct TaskList {
  const Tables& tables;
  const Pipeline& pipeline;
  PerValue<Moment> ready = PerValue<Moment>(pipeline.values.size());
  std::vector<Task> tasks = {};

  void add(Task task, bool remote) {
    Moment after;
    for (const StageValueId value : task.reads) after = std::max(after, ready[value]);
    for (const StageValueId value : task.writes) after = std::max(after, ready[value]);
    const bool is_view = !task.sweep && pipeline.stages[task.stage].kind == Stage::Kind::view;
    task.moment = remote ? Moment{after.first + 1, 0} : Moment{after.first, after.second + (is_view ? 0 : 1)};
    for (const StageValueId value : task.writes) ready[value] = task.moment;
    tasks.push_back(std::move(task));
  }

  void add_sweep(DraftBody draft) {
    Task task{.reads = draft.scalars};
    bool remote = false;
    for (const ValueId id : draft.origins.ids()) {
      if (draft.origins[id].uses.empty()) continue;
      task.reads.push_back(draft.origins[id].value);
      remote = remote || is_remote(tables, pipeline, draft, id);
    }
    for (const Root& root : draft.body.roots) task.writes.push_back(draft.origins[root.value].value);
    task.sweep = std::move(draft);
    add(std::move(task), remote);
  }

  void add_moves(StageId id, std::size_t first, std::size_t past) {
    const Stage& stage = pipeline.stages[id];
    Task task{id, first, past, {}, stage.results};
    bool remote = false;
    for (std::size_t i = first; i < past; ++i) {
      task.reads.push_back(stage.uses[i].value);
      remote = remote || is_remote(tables, pipeline, stage, i);
    }
    add(std::move(task), remote);
  }
};

}  // namespace

bool is_remote(const Tables& tables, const Pipeline& pipeline, const Stage& stage, std::size_t move) {
  return is_remote(tables, stage.moves[move], pipeline.values[stage.uses[move].value].grid,
                   pipeline.values[stage.result_of(move)].grid);
}

bool is_remote(const Tables& tables, const Pipeline& pipeline, const DraftBody& draft, ValueId load) {
  const DraftBody::Origin& origin = draft.origins[load];
  return !origin.uses.front()->is_invariant && is_remote(tables, draft.body.values[load], origin.around,
                                                         pipeline.values[origin.value].grid, draft.body.grid);
}

std::vector<Task> schedule_tasks(const Tables& tables, const Rules& rules, const Pipeline& pipeline,
                                 const Fusion& fusion, const IdVector<StageId, Box>& demand) {
  std::vector<Group> groups(fusion.groups.rbegin(), fusion.groups.rend());
  std::ranges::stable_sort(groups, std::greater(), &Group::height);
  TaskList list{tables, pipeline};
  for (const Group& group : groups) {
    const StageId id = group.stages.front();
    const Stage& stage = pipeline.stages[id];
    if (stage.kind == Stage::Kind::kernel) {
      list.add_sweep(draft_body(tables, rules, pipeline, fusion, demand, group));
    } else if (stage.kind != Stage::Kind::moves) {
      Task task{.stage = id, .writes = stage.results};
      for (const Use& use : stage.uses) task.reads.push_back(use.value);
      list.add(std::move(task), false);
    } else if (stage.moves.front().kind == Move::Kind::read && stage.moves.back().kind == Move::Kind::into) {
      // An update with steps first copies all of the old cells, and then writes the part over them.
      list.add_moves(id, 0, 1);
      list.add_moves(id, 1, 2);
    } else {
      list.add_moves(id, 0, stage.moves.size());
    }
  }
  return std::move(list.tasks);
}

}  // namespace selvage::detail
