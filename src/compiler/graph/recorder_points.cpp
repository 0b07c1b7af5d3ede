// The operations on lists of points, and on one row of a series.
#include <algorithm>

#include "compiler/graph/recorder.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

std::vector<Site> Recorder::checked_sites(NodeId x, const std::vector<Point>& points) const {
  const Shape& shape = graph_.shape(x);
  if (shape.empty()) fail("{}: a value with no axes has no points", call_);
  if (std::ssize(points) > max_points) {
    fail("{}: there are {} points, but the limit is {}; use a whole array for so many", call_, points.size(),
         max_points);
  }
  std::vector<Site> sites;
  for (const Point& given : points) {
    Point cell = given;
    for (int a = 0; a < std::min(cell.axes(), shape.axes()); ++a) cell[a] += cell[a] < 0 ? shape[a] : 0;
    if (cell.axes() != shape.axes() || !box_of(shape).contains(cell))
      fail("{}: point {} is {}, which is no cell of the {} array", call_, sites.size(), point_text(given),
           shape_text(shape));
    sites.push_back({cell, std::ssize(sites)});
  }
  return sites;
}

NodeId Recorder::bundle(NodeId x, std::vector<Site> sites) {
  const Index slots = std::ssize(sites);
  const Decomposition grid = graph_.grid(x);
  const CellType type{graph_[x].type.size * slots};
  const NodeId own =
      add(op::Partial{.code = Operator::add, .sites = Sites::of(std::move(sites)), .slots = slots}, x, grid);
  return add({op::AllReduce{}, type, tables_.intern(reduced(grid, -1)), {own}});
}

NodeId Recorder::take(NodeId x, const std::vector<Point>& points) {
  std::vector<Site> sites = checked_sites(x, points);
  const CellType type = graph_[x].type;
  const Decomposition grid =
      Decomposition::choose(graph_.grid(x).ranks(), {points.size()}, {}, tables_.nodes);
  if (sites.empty()) return fill(grid, type, nullptr);
  return add({op::Unpack{}, type, tables_.intern(grid), {bundle(x, std::move(sites))}});
}

NodeId Recorder::add_at(NodeId x, const std::vector<Point>& points, NodeId values) {
  std::vector<Site> sites = checked_sites(x, points);
  const Shape shape = graph_.shape(values);
  if (!stretches_to(shape, {points.size()})) {
    fail("{}: there are {} points, but the values are {}; give one for each point, or one for all", call_,
         points.size(), shape_text(shape));
  }
  if (sites.empty()) return x;
  if (!shape.empty()) {
    std::vector<Site> all(shape[0]);
    for (Index i = 0; i < shape[0]; ++i) all[i] = {{i}, i};
    values = bundle(values, std::move(all));
  }
  for (Site& site : sites) site.slot = shape.empty() || shape[0] == 1 ? 0 : site.slot;
  return add({op::Scatter{Sites::of(std::move(sites)), true}, graph_[x].type, graph_[x].grid, {x, values}});
}

NodeId Recorder::slice_at(NodeId x, Index axis, NodeId index) {
  const Decomposition& grid = graph_.grid(x);
  const int a = checked_axis(call_, axis, grid.axes());
  if (grid.shape()[a] == 0)
    fail("{}: axis {} of the {} value has no cells", call_, a, shape_text(grid.shape()));
  if (!graph_.shape(index).empty())
    fail("{}: the index is {}; it must have no axes, as step() has", call_, shape_text(graph_.shape(index)));
  return add({op::SliceAt{a}, graph_[x].type, tables_.intern(reduced(grid, a)), {x, index}});
}

void Recorder::record(StoreId series, NodeId value) {
  const Decomposition& whole = graph_.grid(series);
  const Shape row = whole.axes() > 0 ? reduced(whole, 0).shape() : Shape();
  if (whole.axes() == 0 || graph_.shape(value) != row) {
    fail(
        "{}: the value is {}, but the series is {}; the series needs an axis for the steps, and then the "
        "value's",
        call_, shape_text(graph_.shape(value)), shape_text(whole.shape()));
  }
  const Index blocks = whole.cuts(0).blocks();
  const GridId grid = tables_.intern(whole.with_cuts(0, Cuts::even(blocks, blocks)));
  // Every rank holds a bundle, so its cells need not travel again.
  const Node given = graph_[value];
  const NodeId rows = given.is<op::Unpack>() ? add({op::Unpack{}, given.type, grid, given.operands})
                                             : add(op::Broadcast{}, value, tables_[grid]);
  const StoreId store = graph_.stores.add(
      {Store::Role::kept, graph_.stores[series].type, grid, "a row of " + graph_.stores[series].name});
  output(store, rows);
  graph_.records.push_back({store, series});
}

}  // namespace selvage::detail
