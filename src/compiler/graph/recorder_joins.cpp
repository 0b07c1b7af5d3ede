// The operations whose results are longer than their operands, or put together from several.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/recorder.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// The grid with `before` and `after` more cells on an axis. They go to the blocks at its ends, so that the
/// old cells stay on their ranks, unless that would make those blocks far longer than the others.
Decomposition widened(const char* call, const Decomposition& grid, int axis, Index before, Index after) {
  const Cuts& cuts = grid.cuts(axis);
  Shape shape = grid.shape();
  shape[axis] += before + after;
  require_shape(call, shape);
  if (2 * (before + after) > cuts.extent() / cuts.blocks() && before + after > 4)
    return grid.with_cuts(axis, Cuts::even(shape[axis], cuts.blocks()));
  std::vector<Index> positions = {0};
  for (Index block = 1; block <= cuts.blocks(); ++block) {
    const Index at = cuts.at(block);
    positions.push_back(at == cuts.extent() ? shape[axis] : at == 0 ? 0 : at + before);
  }
  return grid.with_cuts(axis, Cuts::given(std::move(positions)));
}

}  // namespace

NodeId Recorder::flip(NodeId x, Index axis) {
  // Past a mirror lies the whole axis in reverse.
  const Shape& shape = graph_.shape(x);
  return shift(x, axis, shape[checked_axis(call_, axis, shape.axes())], Boundary::symmetric());
}

NodeId Recorder::pad(NodeId x, const Widths& widths, const Boundaries& boundaries) {
  const Shape shape = graph_.shape(x);
  const CellType type = graph_[x].type;
  boundaries.require_axes(call_, shape.axes());
  if (SeamRead::is_needed_on_any(boundaries, shape.axes())) {
    Decomposition grid = graph_.grid(x);
    Point start;
    for (const auto& [below, above] : widths.on_axes(call_, "widths", shape.axes())) {
      if (below + above > 0) grid = widened(call_, grid, start.axes(), below, above);
      start.push_back(-below);
    }
    return across_seams(x, boundaries, start, grid);
  }
  for (int a = 0; const auto& [below, above] : widths.on_axes(call_, "widths", shape.axes())) {
    const op::Pad pad{a, below, {typed(boundaries[a].wall(0), type), typed(boundaries[a].wall(1), type)}};
    ++a;
    if (below + above == 0) continue;
    const Decomposition grid = widened(call_, graph_.grid(x), pad.axis, below, above);
    if (shape[pad.axis] > 0) {
      x = add(pad, x, grid);
      continue;
    }
    if (pad.walls[0] != pad.walls[1] || tables_[pad.walls[0]].kind != Wall::Kind::constant) {
      fail("{}: axis {} of the {} array has no cells to continue; only one constant() can pad it", call_,
           pad.axis, shape_text(shape));
    }
    x = fill(grid, type, tables_[pad.walls[0]].cell.data());
  }
  return x;
}

NodeId Recorder::concatenate(const std::vector<NodeId>& parts, Index axis) {
  const Shape first = graph_.shape(parts.front());
  const int a = checked_axis(call_, axis, first.axes());
  std::vector<Index> starts = {0};
  std::size_t longest = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Shape shape = graph_.shape(parts[i]);
    const Index extent = shape.axes() > a ? std::exchange(shape[a], first[a]) : 0;
    if (shape != first) {
      fail("{}: part 0 is {} and part {} is {}; they may differ only on axis {}", call_, shape_text(first), i,
           shape_text(graph_.shape(parts[i])), a);
    }
    starts.push_back(std::min(starts.back() + extent, max_cells + 1));
    if (extent > starts[longest + 1] - starts[longest]) longest = i;
  }
  const Decomposition grid =
      widened(call_, graph_.grid(parts[longest]), a, starts[longest], starts.back() - starts[longest + 1]);
  NodeId result = fill(grid, graph_[parts.front()].type, nullptr);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Ranges ranges = Ranges::filled(first.axes(), {});
    ranges[a] = {starts[i], starts[i + 1]};
    result = update_slice(result, parts[i], ranges);
  }
  return result;
}

NodeId Recorder::stack(const std::vector<NodeId>& parts, Index axis) {
  std::vector<NodeId> slabs;
  for (const NodeId part : parts) {
    if (graph_.shape(part) != graph_.shape(parts.front())) {
      fail("{}: part 0 is {} and part {} is {}; they need equal shapes", call_,
           shape_text(graph_.shape(parts.front())), slabs.size(), shape_text(graph_.shape(part)));
    }
    slabs.push_back(expand_dims(part, axis));
  }
  return concatenate(slabs, axis);
}

}  // namespace selvage::detail
