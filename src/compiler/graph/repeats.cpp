#include "compiler/graph/repeats.hpp"

#include <bit>

namespace selvage::detail {

namespace {

/// The axes along which a node is constant. Those of its operands are known.
unsigned constant_axes(const Graph& graph, const Node& node, const PerNode<unsigned>& known) {
  constexpr unsigned all = (1U << max_axes) - 1;
  if (node.is<op::Fill, op::Empty>() || graph.shape(node).empty()) return all;
  if (const auto* map = node.as<op::Map>(); map != nullptr && map->only_axis >= 0)
    return ~(1U << map->only_axis);
  if (node.is<op::Broadcast>()) {
    const Shape& source = graph.shape(node.operands.front());
    const int added = graph.shape(node).axes() - source.axes();
    unsigned axes = known[node.operands.front()] << added | ((1U << added) - 1);
    for (int a = 0; a < source.axes(); ++a) axes |= source[a] == 1 ? 1U << (a + added) : 0;
    return axes;
  }
  if (!node.is<op::Apply, op::Sum, op::Map, op::Result, op::Slice, op::Shift>() || node.is_in_multi_op())
    return 0;
  unsigned axes = has_plain_walls(*graph.tables, node) ? all : ~(1U << node.as<op::Shift>()->axis);
  for (const NodeId operand : node.operands) axes &= known[operand];
  return axes;
}

}  // namespace

PerNode<unsigned> repeated_axes(const Graph& graph) {
  PerNode<unsigned> axes;
  for (const Node& node : graph.nodes) axes.add(constant_axes(graph, node, axes));
  for (const NodeId id : axes.ids()) {
    const Shape& shape = graph.shape(id);
    unsigned longer = 0;
    for (int a = 0; a < shape.axes(); ++a) longer |= shape[a] > 1 ? 1U << a : 0;
    axes[id] &= longer;
    if (std::popcount(axes[id]) > 1) axes[id] &= ~(1U << (shape.axes() - 1));
  }
  return axes;
}

Box without_repeats(Box shard, unsigned repeated) {
  for (int a = 0; a < shard.axes(); ++a) {
    if ((repeated >> a & 1U) != 0) shard.hi[a] = std::min(shard.hi[a], shard.lo[a] + 1);
  }
  return shard;
}

}  // namespace selvage::detail
