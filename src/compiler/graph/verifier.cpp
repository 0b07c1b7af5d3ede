#include "compiler/graph/verifier.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "compiler/graph/printing.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// Whether a node has the shape that its operation makes from its operands.
bool has_right_shape(const Graph& graph, const Node& node) {
  if (node.operands.empty()) return !node.is<op::Input>() || graph.stores[node.store()].grid == node.grid;
  const Shape& shape = graph.shape(node);
  const Shape& first = graph.shape(node.operands.front());
  const auto fits = [&](NodeId operand) {
    return graph.shape(operand).empty() || graph.shape(operand) == shape;
  };
  return std::visit(
      Overloaded{
          [&](const op::Slice& slice) { return shape == shape_of(slice.slices); },
          [&](const op::Pad& pad) {
            Shape kept = shape;
            kept[pad.axis] = first[pad.axis];
            return kept == first;
          },
          [&](const op::SliceAt& slice) {
            return shape == reduced(graph.grid(node.operands.front()), slice.axis).shape() &&
                   graph.shape(node.operands[1]).empty();
          },
          [&](const op::AcrossSeams&) { return shape.axes() == first.axes(); },
          [&](const op::Window&) { return std::ranges::equal(shape, first, std::less_equal()); },
          [&](const op::AllReduce&) { return shape.empty(); },
          [&](const op::Unpack&) {
            return first.empty() && !shape.empty() &&
                   graph[node.operands.front()].type.size == shape[shape.axes() - 1] * node.type.size;
          },
          [&](const op::Interleave& interleave) {
            return std::ranges::equal(
                node.operands, interleave.selections, {}, [&](NodeId part) { return graph.shape(part); },
                [&](const Selection& selection) { return selection.of((*graph.tables)[node.grid]).shape(); });
          },
          [&](const op::Reshape&) { return product(shape) == product(first); },
          [&](const op::Broadcast&) { return stretches_to(first, shape); },
          [&](const op::Update& update) {
            return shape == first && graph.shape(node.operands[1]) == shape_of(update.slices);
          },
          [&](const op::Transpose& transpose) {
            return std::ranges::equal(shape, transpose.permutation, {}, {},
                                      [&](Index axis) { return first[axis]; });
          },
          [&](const op::Reduce& reduce) {
            return shape ==
                   (reduce.spread ? first : reduced(graph.grid(node.operands.front()), reduce.axis).shape());
          },
          [&](const auto&) { return std::ranges::all_of(node.operands, fits); }},
      node.op);
}

/// Windows and positions are for maps alone, maps for their results, and partial results for all-reduces.
bool may_use(const Node& user, const Node& operand) {
  return user.is<op::Result>() == operand.is<op::Map>() &&
         user.is<op::AllReduce>() == operand.is<op::Partial>() &&
         (user.is<op::Map>() || !operand.is<op::Window, op::Position>());
}

}  // namespace

void require_types(const char* call, const Graph& graph, const Node& node) {
  if (node.is<op::Map, op::AllReduce, op::Unpack>() || node.operands.empty()) return;
  const op::Apply* apply = node.as<op::Apply>();
  const op::Reduce* reduce = node.as<op::Reduce>();
  std::span<const NodeId> operands = node.operands;
  if (apply != nullptr && apply->code == Operator::select) {
    if (graph[operands.front()].type != cell_type_of<bool>())
      fail("{}: the condition holds {}; it must hold bool", call, to_string(graph[operands.front()].type));
    operands = operands.subspan(1);
  }
  if (node.is<op::Scatter, op::SliceAt>()) operands = operands.first(1);
  const CellType type = graph[operands.front()].type;
  for (const NodeId operand : operands) {
    if (graph[operand].type == type) continue;
    fail("{}: one operand holds {} and another {}; convert one with cast", call, to_string(type),
         to_string(graph[operand].type));
  }
  if ((apply != nullptr || reduce != nullptr) &&
      !contains(info_of(apply != nullptr ? apply->code : reduce->code).domain, type))
    fail("{}: it is not defined for cells of {}", call, to_string(type));

  const bool casts = apply != nullptr && apply->code == Operator::cast;
  const bool gives_type =
      casts
          ? node.type.is_computable() && (type.kind != CellType::Kind::complex || node.type.kind == type.kind)
          : node.type == (apply != nullptr && is_comparison(apply->code) ? cell_type_of<bool>() : type);
  if (!gives_type) fail("{}: it does not make {} from {}", call, to_string(node.type), to_string(type));
}

void verify(const char* pass, const Graph& graph) {
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    const auto require = [&](bool holds, const char* fault) {
      if (!holds) fail("{}: v{}, a {}, {}", pass, index_of(id), info_of(node.op).name, fault);
    };
    const int arity =
        node.is<op::Apply>() ? info_of(node.as<op::Apply>()->code).arity : info_of(node.op).operands;
    require(arity == std::ssize(node.operands) || arity == OpInfo::variadic,
            "has the wrong number of operands");
    for (const NodeId operand : node.operands) {
      require(operand > NodeId::none && operand < id, "does not come after its operands");
      require(may_use(node, graph[operand]), "has an operand of a kind that it cannot use");
    }
    require(!node.is_in_multi_op() || node.is<op::Shift, op::Slice>(), "is in a multi-op");
    require(has_right_shape(graph, node), "has the wrong shape");
    require_types(pass, graph, node);
  }
  for (const Output& output : graph.outputs) {
    if (graph[output.value].type != graph.stores[output.store].type ||
        graph.shape(output.value) != graph.grid(output.store).shape())
      fail("{}: v{} does not fit {}", pass, index_of(output.value), graph.stores[output.store].name);
  }
}

}  // namespace selvage::detail
