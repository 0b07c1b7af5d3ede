#include "compiler/lower/kernel_builder.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/printing.hpp"
#include "geometry/box_set.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

static_assert(Thresholds().chain_instructions <= Chain::max_instructions &&
              Thresholds().chain_arguments <= Chain::max_arguments);

KernelBuilder::KernelBuilder(LoweringState& state, Rules& rules, UseResolver& resolver,
                             std::span<const Output> outputs)
    : placing_(state.placing),
      graph_(state.graph),
      rules_(rules),
      resolver_(resolver),
      uses_(graph_.size()),
      has_cheap_operators_(state.chain_limits.allow_merging()) {
  for (const Output& output : outputs) ++uses_[output.value];
  for (const NodeId id : graph_.nodes.ids() | std::views::reverse) {
    for (const NodeId operand : graph_[id].operands) uses_[operand] += uses_[id] > 0 ? 1 : 0;
  }
}

bool KernelBuilder::is_recomputed(NodeId id) const {
  using enum Operator;
  const auto* apply = graph_[id].as<op::Apply>();
  if (!has_cheap_operators_ || apply == nullptr ||
      std::ranges::count(std::array{add, subtract, multiply, negate}, apply->code) == 0)
    return false;
  // Its one array must lie in memory anyway.
  int arrays = 0;
  for (const NodeId operand : graph_[id].operands) {
    if (!graph_.shape(operand).empty())
      arrays += graph_[operand].is<op::Apply>() && uses_[operand] == 1 ? 2 : 1;
  }
  return arrays == 1;
}

bool KernelBuilder::inlines(NodeId id, GridId grid, const Point& origin) {
  if (!rules_.allows(Rule::fuse_operators) || resolver_.is_stored(id) || resolver_.is_hoisted(id))
    return false;
  Box around = no_offset(origin.axes());
  for (int a = 0; a < origin.axes(); ++a) around.hi[a] = (around.lo[a] = -origin[a]) + 1;
  const std::optional<Distance> distance =
      placing_.pull(*graph_.tables, rules_, grid, around, graph_[id].grid);
  if (!distance) return false;
  const auto describe = [&] { return name_of(id) + " is computed in the kernel that uses it"; };
  rules_.fire(Rule::fuse_operators, describe);
  if (distance != Distance::local) rules_.fire(Rule::place_values, describe);
  return true;
}

void KernelBuilder::add_chain(Stage& stage, NodeId root, GridId grid, const Point& origin) {
  std::vector<NodeId> members;
  std::vector<NodeId> arguments;
  std::map<NodeId, int> open = {{root, 0}};  // with how often the members use each
  while (!open.empty()) {
    const auto [id, seen] = *open.rbegin();
    open.erase(id);
    const bool fits = std::ssize(members) < thresholds.chain_instructions &&
                      std::ssize(arguments) + std::ssize(open) + 3 <= thresholds.chain_arguments;
    if (id == root || (fits && joins_chains(id) && (seen == uses_[id] || is_recomputed(id)) &&
                       graph_.shape(id) == graph_.shape(root) && inlines(id, grid, origin))) {
      members.push_back(id);
      for (const NodeId operand : graph_[id].operands)
        open[operand] += id == root || seen == uses_[id] ? 1 : 0;
    } else {
      arguments.push_back(id);
    }
  }
  Chain& chain = stage.kernel.chain;
  std::map<NodeId, int> terms;
  for (const NodeId id : arguments | std::views::reverse) {
    terms[id] = static_cast<int>(chain.arguments.size());
    stage.uses.push_back(resolver_.argument(id, graph_.shape(root)));
    chain.arguments.push_back({graph_[id].type, stage.uses.back().kind == Argument::Kind::scalar});
  }
  for (const NodeId id : members | std::views::reverse) {
    terms[id] = static_cast<int>(chain.arguments.size() + chain.instructions.size());
    const Node& node = graph_[id];
    Chain::Instruction& instruction = chain.instructions.emplace_back(Chain::Instruction{.type = node.type});
    if (node.is<op::Apply>()) instruction.code = node.as<op::Apply>()->code;
    instruction.addends.resize(node.is<op::Sum>() ? node.operands.size() : 0);
    std::ranges::transform(node.operands,
                           node.is<op::Sum>() ? instruction.addends.data() : instruction.terms.data(),
                           [&](NodeId operand) { return terms[operand]; });
  }
  chain.results = {terms[root]};
}

void KernelBuilder::add_computation(Stage& stage, NodeId id, GridId grid, const Point& origin) {
  const auto* map = graph_[id].as<op::Map>();
  stage.kernel.kind = map != nullptr ? Kernel::Kind::map : Kernel::Kind::chain;
  if (map == nullptr) return add_chain(stage, id, grid, origin);
  stage.kernel.functor = map->functor;
  for (const NodeId operand : graph_[id].operands)
    stage.uses.push_back(resolver_.argument(operand, graph_.shape(id)));
}

Stage KernelBuilder::computing(NodeId id) {
  const Node& node = graph_[id];
  if (node.is<op::Fill, op::Empty>()) return copying(id);
  if (node.is<op::Update>()) return updating(id);
  Stage stage;
  Kernel& kernel = stage.kernel;
  const Shape& shape = graph_.shape(id);
  if (joins_chains(id) || node.is<op::Map>()) {
    add_computation(stage, id, node.grid, Point::filled(shape.axes(), 0));
    return stage;
  }
  std::vector<NodeId> operands = node.operands;
  if (const auto* scatter = node.as<op::Scatter>()) {
    kernel = {.kind = Kernel::Kind::scatter,
              .window = box_of(Shape::filled(shape.axes(), 0)),
              .is_patch = true,
              .sites = scatter->sites,
              .adds = scatter->adds};
    std::ranges::rotate(operands, operands.begin() + 1);
  } else if (const auto* partial = node.as<op::Partial>()) {
    kernel = {.kind = Kernel::Kind::partial, .sites = partial->sites, .reduction = reduction_of(node)};
  } else {
    kernel.kind = Kernel::Kind::sum;
  }
  for (const NodeId operand : operands) stage.uses.push_back(resolver_.argument(operand, shape));
  return stage;
}

Stage KernelBuilder::updating(NodeId id) {
  const Node& node = graph_[id];
  Stage stage;
  const Box window = box_of(node.as<op::Update>()->slices).value();
  const NodeId part = node.operands[1];
  const NodeId maker = graph_[part].is<op::Result>() ? graph_[part].operands.front() : part;
  const bool has_one_result = graph_[maker].is<op::Apply>() ||
                              (graph_[maker].is<op::Map>() && graph_[maker].as<op::Map>()->results == 1);
  // A small part is made beside its base, and then copied over it. Around a large one, the base is copied.
  const Index cells = product(graph_.shape(id));
  stage.kernel.is_patch = window.size() <= cells / 8;
  if (has_one_result && window.size() >= cells - cells / 2 && !resolver_.is_stored(part) &&
      uses_[part] == 1 && inlines(part, node.grid, window.lo)) {
    add_computation(stage, maker, node.grid, window.lo);
  } else {
    stage.uses.push_back(resolver_.argument(part, window.shape()));
  }
  for (Use& use : stage.uses) use.origin = window.lo;
  stage.kernel.window = window;
  stage.uses.push_back(resolver_.argument(node.operands[0], graph_.shape(id)));
  return stage;
}

}  // namespace selvage::detail
