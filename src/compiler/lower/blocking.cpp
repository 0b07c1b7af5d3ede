#include "compiler/lower/blocking.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/graph/verifier.hpp"
#include "compiler/lower/rounds.hpp"

namespace selvage::detail {

namespace {

constexpr Index most_chosen_steps = 64;

/// The most levels in one block, and the most images of a small periodic array in its halo.
constexpr Index most_levels = 16384;
constexpr double most_images = 4096;

constexpr const char* not_one_sweep =
    "the work is not one sweep: fields lie on other grids, or are read with other boundaries or from far "
    "away";

/// Why a procedure cannot be part of a block, or null.
const char* obstacle_in(const Procedure& procedure) {
  for (const Round& round : procedure) {
    if (!round.reductions.empty()) return "a field depends on a reduction or on slice_at in each step";
    for (const Fetch& fetch : round.exchanges | std::views::join) {
      if (!fetch.moves.empty())
        return "each step stores a transpose, a reshape or another movement that is no stencil";
    }
  }
  return nullptr;
}

/// Why a block's halo is too deep, or null.
const char* excess_in(const Sweep& sweep) {
  double images = 1;
  for (int a = 0; a < sweep.levels.front().around.axes(); ++a) {
    for (const Level& level : sweep.levels) {
      // Only state has a place in the sweep that its loads can be far from.
      const Root* root = level.is_loaded() ? sweep.body->root_of(level.value->store) : nullptr;
      const Index middle =
          root != nullptr ? -root->origin[a] : std::midpoint(level.around.lo[a], level.around.hi[a] - 1);
      if (level.is_loaded() && std::max(middle - level.around.lo[a], level.around.hi[a] - 1 - middle) >
                                   thresholds.near_cells * sweep.count)
        return "a step reads cells that lie far away";
    }
    const Index extent = std::max<Index>(sweep.body->shape[a], 1);
    images *= 1 + static_cast<double>(sweep.margin(a)) / static_cast<double>(extent);
  }
  return images > most_images ? "the halo would hold thousands of images of the array" : nullptr;
}

/// Whether the copies of the `per_step` stores stay within a quarter of the caller's arrays.
bool has_room_for(const Graph& graph, Index steps) {
  auto room = static_cast<double>(thresholds.small_kept_bytes + thresholds.small_partial_bytes);
  for (const Store& store : graph.stores) {
    const double bytes = store.partial_bytes > 0
                             ? static_cast<double>(store.partial_bytes)
                             : static_cast<double>((*graph.tables)[store.grid].largest_shard()) *
                                   static_cast<double>(store.type.size);
    if (store.role == Store::Role::borrowed) room += bytes / 4;
    if (store.role == Store::Role::per_step) room -= bytes * static_cast<double>(steps + 1);
  }
  return room >= 0;
}

/// Adds the boundaries with which a body loads its state. False if they conflict, or if none is new.
bool add_state_boundaries(const SweepBody& body, StateBoundaries& known) {
  const StateBoundaries before = known;
  for (const BodyValue& load : body.values) {
    if (body.root_of(load.store) == nullptr) continue;
    const std::optional<AxisBoundaries> both =
        merged(known.try_emplace(load.store, load.boundaries).first->second, load.boundaries);
    if (!both) return false;
    known[load.store] = *both;
  }
  return known != before;
}

/// One step, lowered so that a sweep can repeat it.
class RepeatableStep {
 public:
  RepeatableStep(LoweringState& state, Rules rules) : state_(state) {
    Graph& graph = state.graph;
    obstacle = state.parts.obstacle;
    if (obstacle != nullptr) return;
    std::vector<Output> arrays = state.parts.fields;
    for (const NodeId tap : state.parts.taps) {
      const Node& node = graph[tap];
      Store store{Store::Role::per_step, node.type, node.grid, name_of(tap)};
      if (node.is<op::Partial>()) store.partial_bytes = reduction_of(node).partial_bytes();
      arrays.push_back({tap, state.taps[tap] = graph.stores.add(store), When::each_step});
    }
    // The boundaries that one field is given may ask for more of the fields that it reads.
    StateBoundaries next_step;
    const Sweep* sweep = nullptr;
    do {
      const std::vector<Load> kept_before = std::exchange(state.kept_loads, {});
      step_ = lower(state, rules, arrays, Purpose::block, next_step);
      kept_loads_ = std::exchange(state.kept_loads, kept_before);
      sweep = main_sweep(*graph.tables, step_);
    } while (sweep != nullptr && !sweep->body->can_repeat() && add_state_boundaries(*sweep->body, next_step));

    obstacle = obstacle_in(step_);
    if (obstacle == nullptr && (sweep == nullptr || step_.size() > 1 || !sweep->body->can_repeat()))
      obstacle = not_one_sweep;
    if (obstacle != nullptr) return;

    after = lower(state, rules, state.parts.after, Purpose::after);
    std::vector<Output> early = state.parts.before;
    for (const auto& [value, store] : state.per_step) early.push_back({value, store});
    before = lower(state, rules, early, Purpose::step);
  }

  [[nodiscard]] const std::shared_ptr<const SweepBody>& body() const {
    return step_.front().sweeps.front()->body;
  }

  /// The procedure that runs a sweep of this body.
  [[nodiscard]] Procedure procedure_of(const std::shared_ptr<const Sweep>& sweep) {
    const auto renamed = [&](const std::vector<Load>& loads) {
      std::vector<Load> result;
      for (const Load& load : loads) {
        const auto level = std::ranges::find(sweep->levels, load.loaded().id, &Level::id);
        if (level != sweep->levels.end())
          result.push_back({sweep.get(), static_cast<LevelId>(level - sweep->levels.begin())});
      }
      return result;
    };
    Procedure procedure = {{step_.front().exchanges, {sweep}}};
    for (Fetch& fetch : procedure.front().exchanges | std::views::join) fetch.loads = renamed(fetch.loads);
    std::ranges::copy(renamed(kept_loads_), std::back_inserter(state_.kept_loads));
    if (verifies_passes) verify("block_steps", state_.graph, procedure);
    return procedure;
  }

  Procedure before;
  Procedure after;
  const char* obstacle = nullptr;

 private:
  LoweringState& state_;
  Procedure step_;
  std::vector<Load> kept_loads_;
};

}  // namespace

const Sweep* main_sweep(const Tables& tables, const Procedure& procedure) {
  const Sweep* found = nullptr;
  for (const Round& round : procedure) {
    for (const auto& sweep : round.sweeps) {
      if (tables[sweep->body->grid].axes() > 0 && std::exchange(found, sweep.get()) != nullptr)
        return nullptr;
    }
  }
  return found;
}

void block_steps(LoweringState& state, Rules& rules, const CostModel& costs, Index wanted, Blocks& blocks) {
  if (wanted == 1) return;
  for (const Rule rule : {Rule::block_steps, Rule::fuse_stencils, Rule::fuse_shifts, Rule::fuse_operators}) {
    if (rules.allows(rule)) continue;
    blocks.reason = fmt::format("{} is off", name_of(rule));
    return;
  }
  const Tables& tables = *state.graph.tables;
  const std::map<NodeId, StoreId> kept = state.kept;
  const std::size_t kept_loads = state.kept_loads.size();
  RepeatableStep step(state, rules.muted());
  const Sweep* single = main_sweep(tables, blocks.procedures[1]);
  double best = single != nullptr && wanted == 0 ? costs.seconds(tables, *single) : CostModel::never;
  const auto try_block = [&](Index steps) -> std::string {
    if (step.obstacle != nullptr) return step.obstacle;
    if (steps * std::ssize(step.body()->values) > most_levels)
      return fmt::format("a block may have {} values", most_levels);
    if (!has_room_for(state.graph, steps)) return "what is kept of each step would take too much memory";
    const auto sweep = std::make_shared<const Sweep>(step.body(), steps);
    if (const char* excess = excess_in(*sweep)) return excess;
    if (const char* obstacle = costs.obstacle_to_block(tables, *sweep)) return obstacle;
    if (wanted == 0) {
      const double seconds = costs.seconds(tables, *sweep) / static_cast<double>(steps);
      // The predictions favour deep blocks, since they ignore that loads overlap with computing.
      if (seconds >= (steps > 16 ? 0.85 : 0.96) * std::exchange(best, seconds))
        return "more would not be faster";
    }
    blocks.procedures[steps] = step.procedure_of(sweep);
    return wanted == 0 && steps == most_chosen_steps ? fmt::format("it chooses up to {}", steps) : "";
  };
  const bool takes_all_sizes = wanted > 0 && wanted <= thresholds.most_steps_with_all_rests;
  for (Index steps = 1; blocks.reason.empty() && steps != wanted;) {
    steps = takes_all_sizes ? steps + 1 : std::min(2 * steps, wanted > 0 ? wanted : most_chosen_steps);
    blocks.reason = try_block(steps);
  }
  if (blocks.steps() == 1) {
    // What only blocks would need takes no memory.
    for (const auto& [value, store] : std::exchange(state.kept, kept)) {
      if (!kept.contains(value)) state.graph.stores[store].role = Store::Role::temporary;
    }
    for (Store& store : state.graph.stores)
      store.role = store.role == Store::Role::per_step ? Store::Role::temporary : store.role;
    state.kept_loads.resize(kept_loads);
    return;
  }
  blocks.before = std::move(step.before);
  blocks.after = std::move(step.after);
  rules.fire(Rule::block_steps,
             [&] { return fmt::format("{} steps share an exchange and a sweep", blocks.steps()); });
}

}  // namespace selvage::detail
