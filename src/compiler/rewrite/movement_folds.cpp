#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/rewrite/folds.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// The operand of an `Outer` node, if that is an `Inner` and not in a multi-op.
template <class Outer, class Inner = Outer>
const Node* nested(const Rewriter& graph, const Node& node) {
  if (!node.is<Outer>()) return nullptr;
  const Node& operand = graph[node.operands.front()];
  return operand.is<Inner>() && !operand.is_in_multi_op() ? &operand : nullptr;
}

/// What stands for both `node` and its operand `inner`.
Node merged(Op op, const Node& node, const Node& inner) {
  return {std::move(op), node.type, node.grid, inner.operands};
}

bool keeps_shape(const Rewriter& graph, const Node& node, NodeId other) {
  return graph.graph().shape(node) == graph.graph().shape(other);
}

Folded drop_zero_shift(Rewriter& /*graph*/, const Node& node) {
  if (!node.is<op::Shift>() || node.as<op::Shift>()->amount != 0) return {};
  return node.operands.front();
}

/// Rotations along other axes may lie between the two.
Folded merge_rotates(Rewriter& graph, const Node& node) {
  if (node.as_rotation() == nullptr) return {};
  op::Shift rotation = *node.as_rotation();
  std::vector<Node> between;
  for (NodeId id = node.operands.front(); graph[id].as_rotation() != nullptr && !graph[id].is_in_multi_op();
       id = graph[id].operands.front()) {
    if (graph[id].as_rotation()->axis != rotation.axis) {
      between.push_back(graph[id]);
      continue;
    }
    rotation.amount += graph[id].as_rotation()->amount;
    NodeId source = graph[id].operands.front();
    for (Node& other : between | std::views::reverse) {
      other.operands = {source};
      source = graph.add(other);
    }
    return Node{least_shift(graph.tables(), rotation, graph.graph().shape(node)[rotation.axis]),
                node.type,
                node.grid,
                {source}};
  }
  return {};
}

Folded merge_slices(Rewriter& graph, const Node& node) {
  const Node* inner = nested<op::Slice>(graph, node);
  if (inner == nullptr) return {};
  op::Slice both = *inner->as<op::Slice>();
  for (std::size_t a = 0; a < both.slices.size(); ++a)
    both.slices[a] = both.slices[a].sliced(node.as<op::Slice>()->slices[a]);
  return merged(both, node, *inner);
}

Folded drop_whole_slice(Rewriter& graph, const Node& node) {
  if (!node.is<op::Slice>() || !keeps_shape(graph, node, node.operands.front())) return {};
  return node.operands.front();
}

/// The slice must lie within one piece of the rotation, or within the part of a shift that no wall fills.
Folded slice_of_rotate(Rewriter& graph, const Node& node) {
  const Node* inner = nested<op::Slice, op::Shift>(graph, node);
  if (inner == nullptr) return {};
  const auto [axis, amount, wall] = *inner->as<op::Shift>();
  op::Slice direct = *node.as<op::Slice>();
  if (Stride& slice = direct.slices[axis]; slice.count > 0) {
    const Index n = graph.graph().shape(*inner)[axis];
    slice.start = wall == WallId::periodic ? modulo(slice.start + amount, n) : slice.start + amount;
    if (slice.start < 0 || slice.start + (slice.count - 1) * slice.step >= n) return {};
  }
  return merged(direct, node, *inner);
}

Folded drop_whole_update(Rewriter& graph, const Node& node) {
  if (!node.is<op::Update>()) return {};
  if (keeps_shape(graph, node, node.operands[1])) return node.operands[1];
  if (product(graph.graph().shape(node.operands[1])) == 0) return node.operands[0];
  return {};
}

Folded merge_transposes(Rewriter& graph, const Node& node) {
  if (!node.is<op::Transpose>()) return {};
  op::Transpose both = *node.as<op::Transpose>();
  if (std::ranges::is_sorted(both.permutation)) return node.operands.front();
  const Node* inner = nested<op::Transpose>(graph, node);
  if (inner == nullptr) return {};
  for (Index& axis : both.permutation) axis = inner->as<op::Transpose>()->permutation[axis];
  return merged(both, node, *inner);
}

Folded transpose_as_reshape(Rewriter& graph, const Node& node) {
  if (!node.is<op::Transpose>()) return {};
  Point longer;
  for (const Index axis : node.as<op::Transpose>()->permutation) {
    if (graph.graph().shape(node.operands.front())[axis] != 1) longer.push_back(axis);
  }
  if (!std::ranges::is_sorted(longer)) return {};
  return Node{op::Reshape{}, node.type, node.grid, node.operands};
}

/// With `Unit`, the shape in between has only gained or lost axes of one cell.
template <bool Unit>
Folded reshape_there_and_back(Rewriter& graph, const Node& node) {
  if (!Unit && node.is<op::Reshape>() && keeps_shape(graph, node, node.operands.front()))
    return node.operands.front();
  const Node* inner = nested<op::Reshape>(graph, node);
  if (inner == nullptr || !keeps_shape(graph, node, inner->operands.front())) return {};
  if (differ_in_unit_axes(graph.graph().shape(node), graph.graph().shape(*inner)) != Unit) return {};
  return inner->operands.front();
}

Folded merge_reshapes(Rewriter& graph, const Node& node) {
  const Node* inner = nested<op::Reshape>(graph, node);
  return inner != nullptr ? Folded(merged(op::Reshape{}, node, *inner)) : std::nullopt;
}

}  // namespace

std::span<const Fold> movement_folds() {
  static constexpr Fold folds[] = {{Rule::drop_zero_shift, drop_zero_shift},
                                   {Rule::merge_rotates, merge_rotates},
                                   {Rule::drop_whole_slice, drop_whole_slice},
                                   {Rule::merge_slices, merge_slices},
                                   {Rule::slice_of_rotate, slice_of_rotate},
                                   {Rule::drop_whole_update, drop_whole_update},
                                   {Rule::merge_transposes, merge_transposes},
                                   {Rule::transpose_as_reshape, transpose_as_reshape},
                                   {Rule::squeeze_expand_dims, reshape_there_and_back<true>},
                                   {Rule::cancel_reshapes, reshape_there_and_back<false>},
                                   {Rule::merge_reshapes, merge_reshapes}};
  return folds;
}

Folded shift_after_elementwise(Rewriter& graph, const Node& node) {
  if (!node.is<op::Apply>()) return {};
  Node unshifted = node;
  const Node* first = nullptr;
  bool several = false;
  for (NodeId& operand : unshifted.operands) {
    const Node& given = graph[operand];
    if (graph.graph().shape(operand).empty()) continue;
    if (!given.is<op::Shift>() || given.is_in_multi_op() ||
        !graph.tables().is_plain(given.as<op::Shift>()->wall))
      return {};
    if (first == nullptr) first = &given;
    if (given.op != first->op || graph.uses(operand) != std::ranges::count(node.operands, operand)) return {};
    several = several || given.operands != first->operands;
    operand = given.operands.front();
  }
  if (!several) return {};
  const Op shift = first->op;
  return Node{shift, node.type, node.grid, {graph.add(std::move(unshifted))}};
}

}  // namespace selvage::detail
