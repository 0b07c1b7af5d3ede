#include "array/recording.hpp"

#include "compiler/graph/printing.hpp"
#include "halo/grid_state.hpp"

namespace selvage::detail {

const char* name_of(const Movement& movement) {
  if (movement.call != nullptr) return movement.call;
  if (movement.kind == Movement::Kind::reduce_axis || movement.kind == Movement::Kind::reduce_all)
    return reduction_name(movement.code);
  constexpr const char* names[] = {"copy",    "rotate",      "multi_rotate", "shift",
                                   "slice",   "multi_slice", "update_slice", "transpose",
                                   "reshape", "expand_dims", "squeeze",      "broadcast"};
  return names[static_cast<int>(movement.kind)];
}

std::vector<NodeId> record_in(Graph& graph, const Movement& movement, NodeId x) {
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
    case copy:
    case update_slice: break;
  }
  return {x};
}

}  // namespace selvage::detail
