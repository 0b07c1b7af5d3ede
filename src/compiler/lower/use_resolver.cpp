#include "compiler/lower/use_resolver.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compiler/graph/printing.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

void step_through(Use& use, const Node& movement, const Access& access) {
  use.access = access;
  use.value = Pipeline::value_of(movement.operands.front());
  if (use.recognizer) return;
  if (movement.is<op::Shift>()) use.recognizer = Rule::recognize_multi_rotate;
  if (movement.is<op::Slice>()) use.recognizer = Rule::recognize_multi_slice;
}

bool is_uniform(const Node& node) { return node.is<op::Fill, op::Empty>(); }

}  // namespace

UseResolver::UseResolver(LoweringState& state, Rules& rules, Pipeline& pipeline, Purpose purpose)
    : state_(state),
      graph_(state.graph),
      rules_(rules),
      pipeline_(pipeline),
      purpose_(purpose),
      needed_(graph_.size()) {}

bool UseResolver::is_per_step(NodeId id) const {
  if (purpose_ == Purpose::after)
    return graph_[id].is<op::Input>() &&
           std::ranges::count(state_.parts.before, graph_[id].store(), &Output::store) > 0;
  return purpose_ == Purpose::block && graph_.shape(id).empty() && !is_hoisted(id);
}

bool UseResolver::is_stored(NodeId id) const {
  if (is_uniform(graph_[id]) || graph_[id].is<op::Map>()) return false;
  return graph_[id].is<op::Input, op::Step, op::Constant>() || is_hoisted(id) || is_per_step(id) ||
         is_tap(id);
}

StoreId UseResolver::store_of(NodeId id) {
  const Node& node = graph_[id];
  const auto find_in = [&](std::map<NodeId, StoreId>& known, Store store) {
    return known.contains(id) ? known[id] : known[id] = graph_.stores.add(std::move(store));
  };
  if (is_tap(id)) return state_.taps.at(id);
  if (is_per_step(id))
    return find_in(state_.per_step, {Store::Role::per_step, node.type, node.grid, name_of(id)});
  if (node.is<op::Input>()) return node.store();
  if (node.is<op::Step>()) return find_in(state_.leaves, {Store::Role::step, node.type, node.grid, "step()"});
  if (!node.operands.empty())
    return find_in(
        state_.kept,
        {Store::Role::kept, node.type, node.grid, name_of(id), repeated(id) == 0, {}, repeated(id)});
  const GridId grid =
      is_uniform(node) ? graph_.tables->intern(Decomposition(graph_.grid(id).ranks(), {})) : node.grid;
  return find_in(state_.leaves,
                 {Store::Role::constant, node.type, grid, "a constant", true,
                  node.cells() ? node.cells() : std::make_shared<const Bytes>(node.type.size)});
}

Use UseResolver::start(NodeId x) const {
  const Shape& shape = graph_.shape(x);
  return {.value = Pipeline::value_of(x),
          .operand = x,
          .access = Access::identity(shape),
          .footprint = {no_offset(shape.axes())},
          .origin = Point::filled(shape.axes(), 0)};
}

Use UseResolver::followed(Use use, bool for_kernel) const {
  const bool has_window = graph_[use.operand].is<op::Window>();
  Use readable = use;  // later movements may undo what a kernel cannot read through
  while (rules_.allows(Rule::fuse_shifts)) {
    const Node& node = graph_[node_of(use)];
    // A hoisted movement is stored before the loop. If all of a kernel's argument is invariant, its halo is
    // instead.
    const bool is_stored_before = is_hoisted(node_of(use)) && !(for_kernel && is_hoisted(use.operand));
    if (!node.is_movement() || node.is_in_multi_op() || is_stored_before || is_tap(node_of(use))) break;
    const std::optional<Access> access = use.access.through(graph_, node);
    if (!access) break;
    step_through(use, node, *access);
    if (!for_kernel || access->is_uniform() || (!has_window && access->along.axes() == 0)) readable = use;
  }
  return readable;
}

Use UseResolver::needed(Use use) {
  need(node_of(use));
  const NodeId operand =
      graph_[use.operand].is<op::Window>() ? graph_[use.operand].operands.front() : use.operand;
  if (operand != node_of(use)) {
    rules_.fire(Rule::fuse_shifts, [&] {
      return fmt::format("{} is read from {}, and not stored", name_of(operand), name_of(node_of(use)));
    });
  }
  return use;
}

Use UseResolver::copied(NodeId x) { return needed(followed(start(x), false)); }

Use UseResolver::moved_by(NodeId x) {
  Use use = start(x);
  step_through(use, graph_[x], use.access.through(graph_, graph_[x]).value());
  use = followed(use, false);
  need(node_of(use));
  return node_of(use) == graph_[x].operands.front() ? use : needed(use);
}

Use UseResolver::argument(NodeId operand, const Shape& shape) {
  const Node& node = graph_[operand];
  Use use = start(operand);
  if (node.is<op::Position>()) {
    use.kind = Argument::Kind::position;
    return use;
  }
  if (const auto* window = node.as<op::Window>()) {
    use.access = Access::of_window(graph_, node);
    use.footprint = window->footprint;
    use.value = Pipeline::value_of(node.operands.front());
  }
  use = followed(use, true);
  const NodeId source = node_of(use);
  if (!node.is<op::Window>() && is_uniform(graph_[source]) && use.access.is_plain(*graph_.tables)) {
    const StoreId cell = store_of(source);
    return {Argument::Kind::scalar, pipeline_.values.add({node.type, graph_.stores[cell].grid, source, cell}),
            source};
  }
  if (graph_.shape(source).empty() && !shape.empty()) use.kind = Argument::Kind::scalar;
  use.is_invariant = is_hoisted(operand) && !is_uniform(graph_[source]) &&
                     (!node.operands.empty() || rules_.allows(Rule::hoist_invariant));
  return needed(use);
}

}  // namespace selvage::detail
