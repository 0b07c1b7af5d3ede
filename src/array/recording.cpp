#include "array/recording.hpp"

#include "base/text.hpp"
#include "compiler/graph/printing.hpp"
#include "halo/grid_state.hpp"

namespace selvage::detail {

const char* name_of(const Movement& movement) {
  if (movement.call != nullptr) return movement.call;
  if (movement.kind == Movement::Kind::reduce_axis || movement.kind == Movement::Kind::reduce_all)
    return reduction_name(movement.code);
  if (movement.swapped) return movement.code == Operator::less ? "operator>" : "operator>=";
  if (movement.kind == Movement::Kind::apply) return info_of(movement.code).name;
  constexpr const char* names[] = {"copy",
                                   "rotate",
                                   "multi_rotate",
                                   "shift",
                                   "slice",
                                   "multi_slice",
                                   "update_slice",
                                   "transpose",
                                   "reshape",
                                   "expand_dims",
                                   "squeeze",
                                   "broadcast",
                                   "",
                                   "",
                                   "pad",
                                   "flip",
                                   "concatenate",
                                   "stack",
                                   "take",
                                   "add_at",
                                   "slice_at"};
  return names[static_cast<int>(movement.kind)];
}

void require_operands(const char* call, std::size_t count) {
  if (count == 0) fail("{}: the list is empty; give at least one part", call);
}

std::vector<NodeId> record_in(Graph& graph, const Movement& movement, const std::vector<NodeId>& operands) {
  const NodeId x = operands.front();
  using enum Movement::Kind;
  Recorder recorder(graph, name_of(movement));
  Point reversed;
  for (int a = graph.shape(x).axes() - 1; a >= 0; --a) reversed.push_back(a);
  switch (movement.kind) {
    case rotate: return {recorder.shift(x, movement.axis, movement.amount, Boundary::periodic())};
    case multi_rotate: return recorder.multi_rotate(x, movement.axis, movement.left, movement.right);
    case shift: return {recorder.shift(x, movement.axis, movement.amount, *movement.boundaries)};
    case slice: return {recorder.slice(x, *movement.ranges)};
    case multi_slice:
      return recorder.multi_slice(x, *movement.ranges, movement.axis, movement.left, movement.right);
    case transpose:
      return {recorder.transpose(x, movement.numbers != nullptr ? *movement.numbers : reversed)};
    case reshape: return {recorder.reshape(x, *movement.numbers)};
    case expand_dims: return {recorder.expand_dims(x, movement.axis)};
    case squeeze: return {recorder.squeeze(x, movement.axis)};
    case broadcast: return {recorder.broadcast(x, movement.grid->state().decomposition)};
    case reduce_axis: return {recorder.reduce(movement.code, x, movement.axis)};
    case reduce_all: return {recorder.reduce(movement.code, x, {})};
    case update_slice: return {recorder.update_slice(x, operands[1], *movement.ranges)};
    case pad: return {recorder.pad(x, *movement.widths, *movement.boundaries)};
    case flip: return {recorder.flip(x, movement.axis)};
    case concatenate: return {recorder.concatenate(operands, movement.axis)};
    case stack: return {recorder.stack(operands, movement.axis)};
    case take: return {recorder.take(x, *movement.points)};
    case add_at: return {recorder.add_at(x, *movement.points, operands[1])};
    case slice_at: return {recorder.slice_at(x, movement.axis, operands[1])};
    case apply:
      return {movement.code == Operator::cast ? recorder.cast(x, movement.type)
                                              : recorder.apply(movement.code, operands, movement.swapped)};
    case copy: break;
  }
  return {x};
}

}  // namespace selvage::detail
