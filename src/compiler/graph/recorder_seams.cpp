// Shifts, pads and windows across seams. Each is one stored read, which nothing is fused or blocked through.
#include "base/arithmetic.hpp"
#include "compiler/graph/recorder.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

NodeId Recorder::across_seams(NodeId x, const Boundaries& boundaries, const Point& start,
                              const Decomposition& grid) {
  const Shape shape = graph_.shape(x);
  const CellType type = graph_[x].type;
  PerAxis<Width> reach;
  for (int a = 0; a < shape.axes(); ++a) {
    reach.push_back(
        {std::max<Index>(-start[a], 0), std::max<Index>(start[a] + grid.shape()[a] - shape[a], 0)});
    for (const int side : {0, 1}) static_cast<void>(typed(boundaries[a].wall(side), type));
  }
  const SeamRead read(call_, boundaries, shape, type, start, reach);
  if (product(shape) > 0) return add(op::AcrossSeams{read}, x, grid);
  if (product(grid.shape()) > 0) fail("{}: the {} array has no cells to continue", call_, shape_text(shape));
  return fill(grid, type, nullptr);
}

NodeId Recorder::shift_across_seams(NodeId x, int axis, Index amount, const Boundaries& boundaries) {
  const Shape shape = graph_.shape(x);
  // One boundary for all axes is meant for that of the shift, so the axis that a fold turns about is
  // periodic.
  std::vector<Boundary> list;
  for (int a = 0; a < shape.axes(); ++a) {
    const bool is_stand_in =
        a != axis && &boundaries[a] == &boundaries[axis] && boundaries[a].wall(0).seams == nullptr;
    list.push_back(is_stand_in ? Boundary::periodic() : boundaries[a]);
  }
  const Wall& crossed = boundaries[axis].wall(amount < 0 ? 0 : 1);
  Point start = Point::filled(shape.axes(), 0);
  start[axis] = is_seam(crossed) || list[0].wall(0).seams != nullptr
                    ? std::clamp(amount, -max_cells, max_cells)
                    : AxisMap::reduced_amount(shape[axis], amount, crossed.kind, crossed.negated);
  return across_seams(x, list, start, graph_.grid(x));
}

}  // namespace selvage::detail
