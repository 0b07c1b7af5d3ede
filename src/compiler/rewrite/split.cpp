#include "compiler/rewrite/split.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/access.hpp"

namespace selvage::detail {

namespace {

using Splits = std::optional<std::vector<Split>>;

/// The same split for an operand with another extent along the dropped axis, unless that is long.
Splits for_extent(Split split, const Shape& shape) {
  if (split.dropped < 0) return {{split}};
  split.factors[split.dropped] = shape[split.dropped];
  return shape[split.dropped] <= thresholds.most_lanes ? Splits({split}) : std::nullopt;
}

Splits through_walls(const Graph& graph, const Node& node, const Split& split, int axis, Index amount) {
  const Shape& source = graph.shape(node.operands.front());
  const bool is_near =
      std::max(std::abs(amount), graph.shape(node)[axis] - source[axis]) <= 2 * thresholds.near_cells;
  const bool may_negate = node.type.is_computable() || has_plain_walls(*graph.tables, node);
  const bool is_along = split.factors[axis] > 1 || axis == split.dropped;
  return !is_along || (is_near && may_negate) ? for_extent(split, source) : std::nullopt;
}

Splits through_axes(const Graph& graph, const Node& node, const Split& split) {
  const Shape& source = graph.shape(node.operands.front());
  const std::optional<Access> access = Access::identity(graph.shape(node)).through(graph, node);
  if (!access) return {};
  Split theirs = Split::whole(source.axes());
  for (int a = 0; a < source.axes(); ++a) {
    const AxisAccess& along = access->along[a];
    if (along.axis >= 0 && along.step == 1) theirs.factors[a] = split.factors[along.axis];
    if (along.axis >= 0 && along.axis == split.dropped) theirs.dropped = a;
  }
  return {{theirs}};
}

Splits through_update(const Graph& graph, const Node& node, const Split& split) {
  if (split.dropped >= 0) {
    const Splits part = for_extent(split, graph.shape(node.operands[1]));
    return part ? Splits({split, part->front()}) : std::nullopt;
  }
  Split part = split;
  for (int a = 0; const Stride& slice : node.as<op::Update>()->slices) {
    if (split.factors[a] % slice.step != 0) return {};
    part.factors[a++] /= slice.step;
  }
  return {{split, part}};
}

}  // namespace

Split Split::lanes(const Shape& shape, int axis) {
  Split split{Point::filled(shape.axes(), 1), axis};
  split.factors[axis] = shape[axis];
  return split;
}

std::vector<Point> Split::phases(const Shape& shape) const {
  Shape counts;
  for (int a = 0; a < shape.axes(); ++a) counts.push_back(std::min(factors[a], shape[a]));
  std::vector<Point> all;
  for_each_point(counts, [&](const Point& phase) { all.push_back(phase); });
  return all;
}

Selection Split::selection(const Shape& shape, const Point& phase) const {
  Selection selection{{}, dropped};
  for (int a = 0; a < shape.axes(); ++a) {
    const Index count = ceil_div(shape[a] - phase[a], factors[a]);
    selection.slices.push_back({phase[a], count > 1 ? factors[a] : 1, count});
  }
  return selection;
}

Splits operand_splits(const Graph& graph, const Node& node, const Split& split) {
  const auto has_cells = [&](NodeId operand) { return product(graph.shape(operand)) > 0; };
  if (node.is_in_multi_op() || product(graph.shape(node)) == 0 ||
      !std::ranges::all_of(node.operands, has_cells))
    return {};
  if (const auto* shift = node.as<op::Shift>())
    return through_walls(graph, node, split, shift->axis, shift->amount);
  if (const auto* pad = node.as<op::Pad>()) return through_walls(graph, node, split, pad->axis, pad->before);
  if (node.is<op::Update>()) return through_update(graph, node, split);
  if (const auto* slice = node.as<op::Slice>()) {
    Split theirs = split;
    for (int a = 0; a < split.factors.axes() && split.dropped < 0; ++a)
      theirs.factors[a] *= slice->slices[a].step;
    return for_extent(theirs, graph.shape(node.operands.front()));
  }
  if (node.is_movement()) return through_axes(graph, node, split);
  if (!node.is<op::Apply, op::Sum, op::Map, op::Result, op::Partial, op::Scatter>()) return {};
  std::vector<Split> splits;
  for (const NodeId operand : node.operands) {
    if (graph[operand].is<op::Window, op::Position>()) return {};
    splits.push_back(graph.shape(operand).empty() ? Split::whole(0) : split);
  }
  return splits;
}

}  // namespace selvage::detail
