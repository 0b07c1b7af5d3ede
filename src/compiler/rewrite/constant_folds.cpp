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

const Node* moved_operand(const Rewriter& graph, const Node& node, Op op) {
  return node.is_movement() && graph[node.operands.front()].op == op ? &graph[node.operands.front()]
                                                                     : nullptr;
}

Node at_home_of(const Node& node, Node leaf) {
  leaf.home = node.home;
  return leaf;
}

std::optional<Node> slice_of_fill(Rewriter& graph, const Node& node) {
  const Node* fill = node.op == Op::slice ? moved_operand(graph, node, Op::fill) : nullptr;
  return fill != nullptr ? std::optional(at_home_of(node, *fill)) : std::nullopt;
}

std::optional<Node> slice_of_empty(Rewriter& graph, const Node& node) {
  const Node* empty = node.op == Op::slice ? moved_operand(graph, node, Op::empty) : nullptr;
  return empty != nullptr ? std::optional(at_home_of(node, *empty)) : std::nullopt;
}

/// The fill `result`, with what a shift's wall makes of it as other fills laid over it.
Node walled(Rewriter& graph, const Node& shift, Node result, const Bytes& cell) {
  const Decomposition home = graph.tables()[shift.home];
  const int side = shift.sides.front();
  const Index n = home.shape()[shift.axis];
  for (const Run& run : past_sides(graph.tables(), n, shift.number, side, side).runs(0, n)) {
    if (run.constant < 0 && !run.negate) continue;
    Bytes other = run.constant >= 0 ? graph.tables().side(side).cell : cell;
    if (run.negate) flip_sign(shift.type, other.data());
    std::vector<Stride> slices;
    for (const Index extent : home.shape()) slices.push_back({0, 1, extent});
    slices[shift.axis] = {run.to, 1, run.count};
    const int part_home =
        graph.tables().place(home.with_cuts(shift.axis, home.cuts(shift.axis).sliced(slices[shift.axis])));
    const Id old = graph.add(std::move(result));
    const Id part = graph.add({.op = Op::fill,
                               .type = shift.type,
                               .home = part_home,
                               .cells = std::make_shared<const Bytes>(std::move(other))});
    result = {
        .op = Op::update, .type = shift.type, .home = shift.home, .operands = {old, part}, .slices = slices};
  }
  return result;
}

std::optional<Node> move_fill(Rewriter& graph, const Node& node) {
  const Node* fill = node.op != Op::slice ? moved_operand(graph, node, Op::fill) : nullptr;
  if (fill == nullptr) return {};
  const Node result = at_home_of(node, *fill);
  return node.op == Op::shift ? walled(graph, node, result, *result.cells) : result;
}

std::optional<Node> move_empty(Rewriter& graph, const Node& node) {
  const Node* empty = node.op != Op::slice ? moved_operand(graph, node, Op::empty) : nullptr;
  if (empty == nullptr || (node.op == Op::shift && !graph.tables().is_plain(node.sides.front()))) return {};
  return at_home_of(node, *empty);
}

std::optional<Node> move_constant(Rewriter& graph, const Node& node) {
  const Node* constant = moved_operand(graph, node, Op::constant);
  if (constant == nullptr) return {};
  Node result = at_home_of(node, *constant);
  const Shape& shape = graph.graph().shape(node);
  const Shape& source = graph.graph().shape(*constant);
  if (node.op == Op::reshape) return result;
  if (node.op == Op::broadcast && product(shape) > thresholds.largest_folded_broadcast) return {};

  const Access access = *Access::identity(shape).through(graph.graph(), node);
  std::vector<std::vector<Run>> along(source.axes());
  for (int a = 0; a < source.axes() && product(shape) > 0; ++a) {
    along[a] = map_of(graph.tables(), access, a, source[a]).runs(0, shape[access.along[a].axis]);
  }
  const std::size_t size = node.type.size;
  Bytes cells(product(shape) * size);
  std::byte* cell = cells.data();
  for_each_point(shape, [&](const Point& point) {
    Index from = 0;
    bool negate = false;
    bool wall = false;
    for (int a = 0; a < source.axes(); ++a) {
      const Index i = point[access.along[a].axis];
      const Run& run =
          *std::ranges::find_if(along[a], [&](const Run& some) { return i < some.to + some.count; });
      from = from * source[a] + run.from + (i - run.to) * run.from_step;
      negate = negate || run.negate;
      wall = wall || run.constant >= 0;
    }
    std::copy_n(
        wall ? graph.tables().side(node.sides.front()).cell.data() : result.cells->data() + from * size, size,
        cell);
    if (negate) flip_sign(node.type, cell);
    cell += size;
  });
  result.cells = std::make_shared<const Bytes>(std::move(cells));
  return result;
}

}  // namespace

std::span<const NamedFold> constant_folds() {
  static constexpr NamedFold folds[] = {{Rule::slice_of_fill, slice_of_fill},
                                        {Rule::slice_of_empty, slice_of_empty},
                                        {Rule::move_fill, move_fill},
                                        {Rule::move_empty, move_empty},
                                        {Rule::move_constant, move_constant}};
  return folds;
}

}  // namespace selvage::detail
