#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/cell_types.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/access.hpp"
#include "compiler/rewrite/folds.hpp"

namespace selvage::detail {

namespace {

void flip_sign(CellType type, std::byte* cell) {
  const std::size_t part = part_of(type).size;
  const auto byte = [&](std::size_t i) {
    return std::endian::native == std::endian::little ? i : part - 1 - i;
  };
  if (type.rounds()) {
    for (std::size_t at = 0; at < type.size; at += part) cell[at + byte(part - 1)] ^= std::byte{0x80};
    return;
  }
  unsigned carry = 1;
  for (std::size_t i = 0; i < part; ++i, carry >>= 8U) {
    carry += std::to_integer<unsigned>(~cell[byte(i)]);
    cell[byte(i)] = static_cast<std::byte>(carry);
  }
}

/// If the node is a movement of a `Leaf`, that leaf on the node's grid.
template <class Leaf>
std::optional<Node> moved_leaf(const Rewriter& graph, const Node& node) {
  if (!node.is_movement() || !graph[node.operands.front()].is<Leaf>()) return {};
  if (node.is<op::Pad>() && !has_plain_walls(graph.tables(), node)) return {};
  return Node{graph[node.operands.front()].op, node.type, node.grid};
}

template <class Leaf>
Folded slice_of_leaf(Rewriter& graph, const Node& node) {
  return node.is<op::Slice>() ? moved_leaf<Leaf>(graph, node) : std::nullopt;
}

/// A shift's wall may change some cells of a fill. Those become other fills, which are laid over it.
Folded move_fill(Rewriter& graph, const Node& node) {
  std::optional<Node> result = node.is<op::Slice>() ? std::nullopt : moved_leaf<op::Fill>(graph, node);
  if (!result || !node.is<op::Shift>()) return result;
  const auto [axis, amount, wall] = *node.as<op::Shift>();
  Tables& tables = graph.tables();
  const Decomposition& grid = tables[node.grid];
  const Bytes cell = *result->cells();
  for (const Run& run :
       past_walls(tables, grid.shape()[axis], amount, wall, wall).runs(0, grid.shape()[axis])) {
    if (run.constant < 0 && !run.negate) continue;
    const auto other = std::make_shared<Bytes>(run.constant >= 0 ? tables[wall].cell : cell);
    if (run.negate) flip_sign(node.type, other->data());
    std::vector<Stride> slices;
    for (const Index extent : grid.shape()) slices.push_back({0, 1, extent});
    slices[axis] = {run.to, 1, run.count};
    const GridId part_grid = tables.intern(grid.with_cuts(axis, grid.cuts(axis).sliced(slices[axis])));
    const NodeId old = graph.add(std::move(*result));
    result = Node{
        op::Update{slices}, node.type, node.grid, {old, graph.add({op::Fill{other}, node.type, part_grid})}};
  }
  return result;
}

Folded move_empty(Rewriter& graph, const Node& node) {
  if (node.is<op::Slice>() || !has_plain_walls(graph.tables(), node)) return {};
  return moved_leaf<op::Empty>(graph, node);
}

Folded move_constant(Rewriter& graph, const Node& node) {
  std::optional<Node> result = moved_leaf<op::Constant>(graph, node);
  if (!result || node.is<op::Reshape>()) return result;
  const Shape& shape = graph.graph().shape(node);
  const Shape& source = graph.graph().shape(node.operands.front());
  // A kernel takes a fill as a scalar. Each lane of a table of weights comes to this.
  if (node.is<op::Broadcast>() && product(source) == 1)
    return Node{op::Fill{result->cells()}, node.type, node.grid};
  if (node.is<op::Pad>() ||
      (node.is<op::Broadcast>() && product(shape) > thresholds.largest_folded_broadcast))
    return {};
  if (shape.empty()) return result;

  const Access access = *Access::identity(shape).through(graph.graph(), node);
  std::vector<std::vector<Run>> along(source.axes());
  for (int a = 0; a < source.axes() && product(shape) > 0; ++a) {
    along[a] = map_of(graph.tables(), access, a, source[a]).runs(0, shape[access.along[a].axis]);
  }
  const std::size_t size = node.type.size;
  const std::byte* const old_cells = result->cells()->data();
  const auto cells = std::make_shared<Bytes>(product(shape) * size);
  std::byte* cell = cells->data();
  for_each_point(shape, [&](const Point& point) {
    Index from = 0;
    bool negate = false;
    bool past_wall = false;
    for (int a = 0; a < source.axes(); ++a) {
      const Index i = point[access.along[a].axis];
      const Run& run =
          *std::ranges::find_if(along[a], [&](const Run& some) { return i < some.to + some.count; });
      from = from * source[a] + run.from + (i - run.to) * run.from_step;
      negate = negate || run.negate;
      past_wall = past_wall || run.constant >= 0;
    }
    std::copy_n(past_wall ? graph.tables()[node.as<op::Shift>()->wall].cell.data() : old_cells + from * size,
                size, cell);
    if (negate) flip_sign(node.type, cell);
    cell += size;
  });
  return Node{op::Constant{cells}, node.type, node.grid};
}

}  // namespace

std::span<const Fold> constant_folds() {
  static constexpr Fold folds[] = {{Rule::slice_of_fill, slice_of_leaf<op::Fill>},
                                   {Rule::slice_of_empty, slice_of_leaf<op::Empty>},
                                   {Rule::move_fill, move_fill},
                                   {Rule::move_empty, move_empty},
                                   {Rule::move_constant, move_constant}};
  return folds;
}

}  // namespace selvage::detail
