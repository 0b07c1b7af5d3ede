#include "compiler/lower/body_builder.hpp"

#include "base/thresholds.hpp"
#include "compiler/lower/bounds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

bool lie_close(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.axes(); ++axis) {
    if (std::max(a.lo[axis] - b.hi[axis], b.lo[axis] - a.hi[axis]) > thresholds.near_cells) return false;
  }
  return true;
}

bool is_strided(const Graph& graph, StoreId store) {
  const auto& [slices, dropped] = graph.stores[store].selection;
  return !slices.empty() && (slices.back().step > 1 || dropped + 1 == std::ssize(slices));
}

struct BodyBuilder {
  const Tables& tables;
  const Rules& rules;
  const Pipeline& pipeline;
  DraftBody draft = {};
  std::map<StageValueId, ValueId> computed = {};
  std::map<std::tuple<StageValueId, NodeId, bool>, std::vector<ValueId>> loads = {};

  [[nodiscard]] const Shape& shape_of(StageValueId value) const {
    return tables[pipeline.values[value].grid].shape();
  }

  ValueId add(StageValueId value, const AxisBoundaries& boundaries) {
    draft.origins.add({value});
    return draft.body.values.add({pipeline.values[value].type, shape_of(value), boundaries});
  }

  ValueId load_for(const Use& use, const AxisBoundaries& boundaries, const Box& around) {
    std::vector<ValueId>& known =
        loads[{use.value, use.travels_alone(rules) ? use.operand : NodeId::none, use.is_invariant}];
    for (const ValueId load : known) {
      const std::optional<AxisBoundaries> both = merged(draft.body.values[load].boundaries, boundaries);
      if (!both || !lie_close(draft.origins[load].around, around)) continue;
      draft.body.values[load].boundaries = *both;
      return load;
    }
    return known.emplace_back(add(use.value, boundaries));
  }

  Argument argument_for(const Use& use, const Membership& user) {
    if (use.kind == Argument::Kind::scalar) return {.kind = use.kind, .scalar = draft.scalars.add(use.value)};
    Argument argument{.kind = use.kind,
                      .offsets = offsets_of(tables, use, shape_of(use.value)),
                      .footprint = use.footprint};
    if (use.kind == Argument::Kind::position) return argument;
    if (computed.contains(use.value)) {
      argument.value = computed[use.value];
      return argument;
    }
    const Box around = dilated(user.around, argument.offsets.read);
    argument.value = load_for(use, boundaries_for(use, shape_of(use.value), user.periods).value(), around);
    DraftBody::Origin& load = draft.origins[argument.value];
    load.around = hull(load.around, around);
    load.uses.push_back(&use);
    return argument;
  }
};

}  // namespace

DraftBody draft_body(const Tables& tables, const Rules& rules, const Pipeline& pipeline, const Fusion& fusion,
                     const IdVector<StageId, Box>& demand, const Group& group) {
  BodyBuilder builder{tables, rules, pipeline};
  SweepBody& body = builder.draft.body;
  body.grid = group.grid;
  body.shape = tables[group.grid].shape();
  for (const StageId id : group.stages | std::views::reverse) {
    const Stage& stage = pipeline.stages[id];
    Kernel kernel = stage.kernel;
    kernel.demand = demand[id];
    for (const Use& use : stage.uses)
      kernel.arguments.push_back(builder.argument_for(use, fusion.members[id]));
    for (const StageValueId result : stage.results) {
      kernel.results.push_back(builder.computed[result] = builder.add(result, fusion.boundaries[result]));
      if (!fusion.is_root[result]) continue;
      const GridId grid = pipeline.values[result].grid;
      const Companion& root = fusion.members[id].as_root;
      body.roots.push_back(
          {kernel.results.back(), StoreId::none, grid, root.around, demand[id], root.origin});
    }
    body.kernels.push_back(std::move(kernel));
  }
  return std::move(builder.draft);
}

std::shared_ptr<SweepBody> DraftBody::finish(const Graph& graph, const Pipeline& pipeline) const {
  auto result = std::make_shared<SweepBody>(body);
  for (const ValueId id : origins.ids()) {
    if (origins[id].uses.empty()) continue;
    result->values[id].store = pipeline.values[origins[id].value].store;
    result->values[id].is_strided = is_strided(graph, result->values[id].store);
  }
  for (const StageValueId scalar : scalars) result->scalars.add(pipeline.values[scalar].store);
  for (Root& root : result->roots) {
    root.store = pipeline.values[origins[root.value].value].store;
    result->values[root.value].is_strided = is_strided(graph, root.store);
    root.repeated = graph.stores[root.store].repeated;
    root.is_tap = graph.stores[root.store].role == Store::Role::per_step;
  }
  return result;
}

}  // namespace selvage::detail
