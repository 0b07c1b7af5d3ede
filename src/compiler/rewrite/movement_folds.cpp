#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/access.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/rewrite/folds.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// The operand of a node with the operation `op`, if it has the operation `inner` and is not in a multi-op.
const Node* nested(const Rewriter& graph, const Node& node, Op op, Op inner) {
  if (node.op != op) return nullptr;
  const Node& operand = graph[node.operands.front()];
  return operand.op == inner && operand.multi == 0 ? &operand : nullptr;
}

bool keeps_shape(const Rewriter& graph, const Node& node, Id other) {
  return graph.graph().shape(node) == graph.graph().shape(other);
}

std::optional<Node> drop_zero_shift(Rewriter& /*graph*/, const Node& node) {
  if (node.op != Op::shift || node.number != 0) return {};
  return alias_of(node.operands.front());
}

/// Rotations along other axes may lie between the two.
std::optional<Node> merge_rotates(Rewriter& graph, const Node& node) {
  if (!node.is_rotation()) return {};
  std::vector<Node> between;
  for (Id id = node.operands.front(); graph[id].is_rotation() && graph[id].multi == 0;
       id = graph[id].operands.front()) {
    if (graph[id].axis != node.axis) {
      between.push_back(graph[id]);
      continue;
    }
    const Index amount = node.number + graph[id].number;
    Id source = graph[id].operands.front();
    for (; !between.empty(); between.pop_back()) {
      between.back().operands = {source};
      source = graph.add(between.back());
    }
    return shift_node(graph.graph(), source, node.home, node.axis, amount, periodic_side);
  }
  return {};
}

std::optional<Node> merge_slices(Rewriter& graph, const Node& node) {
  const Node* inner = nested(graph, node, Op::slice, Op::slice);
  if (inner == nullptr) return {};
  Node merged = node;
  merged.operands = inner->operands;
  for (std::size_t a = 0; a < node.slices.size(); ++a)
    merged.slices[a] = inner->slices[a].sliced(node.slices[a]);
  return merged;
}

std::optional<Node> drop_whole_slice(Rewriter& graph, const Node& node) {
  if (node.op != Op::slice || !keeps_shape(graph, node, node.operands.front())) return {};
  return alias_of(node.operands.front());
}

/// The slice must lie within one piece of the rotation, or within the part of a shift that no wall fills.
std::optional<Node> slice_of_rotate(Rewriter& graph, const Node& node) {
  const Node* shift = nested(graph, node, Op::slice, Op::shift);
  if (shift == nullptr) return {};
  Node direct = node;
  direct.operands = shift->operands;
  Stride& slice = direct.slices[shift->axis];
  if (slice.count == 0) return direct;
  const Index n = graph.graph().shape(*shift)[shift->axis];
  slice.start = shift->is_rotation() ? modulo(slice.start + shift->number, n) : slice.start + shift->number;
  if (slice.start < 0 || slice.start + (slice.count - 1) * slice.step >= n) return {};
  return direct;
}

std::optional<Node> drop_whole_update(Rewriter& graph, const Node& node) {
  if (node.op != Op::update) return {};
  if (keeps_shape(graph, node, node.operands[1])) return alias_of(node.operands[1]);
  if (product(shape_of(node.slices)) == 0) return alias_of(node.operands[0]);
  return {};
}

std::optional<Node> merge_transposes(Rewriter& graph, const Node& node) {
  if (node.op == Op::transpose && std::ranges::is_sorted(node.permutation))
    return alias_of(node.operands.front());
  const Node* inner = nested(graph, node, Op::transpose, Op::transpose);
  if (inner == nullptr) return {};
  Node merged = node;
  merged.operands = inner->operands;
  for (Index& axis : merged.permutation) axis = inner->permutation[axis];
  return merged;
}

std::optional<Node> transpose_as_reshape(Rewriter& graph, const Node& node) {
  if (node.op != Op::transpose) return {};
  Point longer;
  for (const Index axis : node.permutation) {
    if (graph.graph().shape(node.operands.front())[axis] != 1) longer.push_back(axis);
  }
  if (!std::ranges::is_sorted(longer)) return {};
  return Node{.op = Op::reshape, .type = node.type, .home = node.home, .operands = node.operands};
}

/// With `unit`, the shape in between has only gained or lost axes of one cell.
std::optional<Node> there_and_back(Rewriter& graph, const Node& node, bool unit) {
  const Node* inner = nested(graph, node, Op::reshape, Op::reshape);
  if (inner == nullptr || !keeps_shape(graph, node, inner->operands.front())) return {};
  if (differ_in_unit_axes(graph.graph().shape(node), graph.graph().shape(*inner)) != unit) return {};
  return alias_of(inner->operands.front());
}

std::optional<Node> squeeze_expand_dims(Rewriter& graph, const Node& node) {
  return there_and_back(graph, node, true);
}

std::optional<Node> cancel_reshapes(Rewriter& graph, const Node& node) {
  if (node.op == Op::reshape && keeps_shape(graph, node, node.operands.front()))
    return alias_of(node.operands.front());
  return there_and_back(graph, node, false);
}

std::optional<Node> merge_reshapes(Rewriter& graph, const Node& node) {
  const Node* inner = nested(graph, node, Op::reshape, Op::reshape);
  if (inner == nullptr) return {};
  Node merged = node;
  merged.operands = inner->operands;
  return merged;
}

}  // namespace

std::span<const NamedFold> movement_folds() {
  static constexpr NamedFold folds[] = {{Rule::drop_zero_shift, drop_zero_shift},
                                        {Rule::merge_rotates, merge_rotates},
                                        {Rule::drop_whole_slice, drop_whole_slice},
                                        {Rule::merge_slices, merge_slices},
                                        {Rule::slice_of_rotate, slice_of_rotate},
                                        {Rule::drop_whole_update, drop_whole_update},
                                        {Rule::merge_transposes, merge_transposes},
                                        {Rule::transpose_as_reshape, transpose_as_reshape},
                                        {Rule::squeeze_expand_dims, squeeze_expand_dims},
                                        {Rule::cancel_reshapes, cancel_reshapes},
                                        {Rule::merge_reshapes, merge_reshapes}};
  return folds;
}

std::optional<Node> shift_after_elementwise(Rewriter& graph, const Node& node) {
  if (node.op != Op::apply) return {};
  Node first = node;
  std::optional<Node> shift;
  bool several = false;
  for (Id& operand : first.operands) {
    const Node& given = graph[operand];
    if (graph.graph().shape(operand).empty()) continue;
    if (given.op != Op::shift || given.multi != 0 || !graph.tables().is_plain(given.sides.front())) return {};
    if (graph.uses(operand) != std::ranges::count(node.operands, operand)) return {};
    if (!shift) shift = given;
    if (given.axis != shift->axis || given.number != shift->number || given.sides != shift->sides) return {};
    several = several || given.operands != shift->operands;
    operand = given.operands.front();
  }
  if (!several) return {};
  shift->type = node.type;
  shift->home = node.home;
  shift->operands = {graph.add(std::move(first))};
  return shift;
}

}  // namespace selvage::detail
