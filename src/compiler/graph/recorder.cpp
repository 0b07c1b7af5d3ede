#include "compiler/graph/recorder.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/verifier.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "schedule/axis_map.hpp"
#include "schedule/ghosts.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

std::shared_ptr<const Bytes> bytes_at(const void* data, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(data);
  return std::make_shared<const Bytes>(first, first + size);
}

}  // namespace

op::Shift least_shift(const Tables& tables, op::Shift shift, Index extent) {
  shift.amount = AxisMap::reduced_amount(extent, shift.amount, tables[shift.wall].kind);
  if (shift.wall == WallId::periodic && extent > 0) {
    shift.amount = modulo(shift.amount, extent);
    if (shift.amount > extent / 2) shift.amount -= extent;
  }
  if (shift.amount == 0) shift.wall = WallId::periodic;
  return shift;
}

NodeId Recorder::add(Node node) {
  tables_[node.grid].require_regular(call_);
  require_types(call_, graph_, node);
  return graph_.nodes.add(std::move(node));
}

NodeId Recorder::add(Op op, NodeId x, const Decomposition& grid) {
  return add({std::move(op), graph_[x].type, tables_.intern(grid), {x}});
}

WallId Recorder::typed(const Wall& wall, CellType type) {
  if (wall.kind == Wall::Kind::open) {
    fail(
        "{}: open() is for a Halo alone, since a new array has no ghosts to leave as they are; use "
        "constant()",
        call_);
  }
  require_negatable(call_, wall, type);
  Bytes cell(wall.kind == Wall::Kind::constant ? type.size : 0);
  if (!cell.empty()) wall.value.write(call_, type, cell.data());
  return tables_.intern(TypedWall{wall.kind, wall.negated, cell});
}

NodeId Recorder::stretched(NodeId x, const Decomposition& grid) {
  return graph_.shape(x) == grid.shape() ? x : add(op::Broadcast{}, x, grid);
}

GridId Recorder::broadcast_together(std::vector<NodeId>& operands) {
  Shape shape;
  for (const NodeId operand : operands) {
    const Shape& own = graph_.shape(operand);
    Shape both = own.axes() > shape.axes() ? own : shape;
    for (int back = 1; back <= std::min(own.axes(), shape.axes()); ++back) {
      const Index extent = shape[shape.axes() - back];
      both[both.axes() - back] = extent != 1 ? extent : own[own.axes() - back];
    }
    if (!stretches_to(own, both)) {
      fail(
          "{}: one operand is {} and another is {}; counted from the last, their axes must be equally long, "
          "or 1",
          call_, shape_text(shape), shape_text(own));
    }
    shape = both;
  }
  require_shape(call_, shape);
  for (const NodeId operand : operands) {
    if (!graph_[operand].is<op::Window, op::Position>() || graph_.shape(operand) == shape) continue;
    fail("{}: the {} is on a {} grid, but the operands make {}; give it the grid of that shape", call_,
         graph_[operand].is<op::Window>() ? "value given to neighbors" : "position",
         shape_text(graph_.shape(operand)), shape_text(shape));
  }
  const auto whole =
      std::ranges::find(operands, shape, [&](NodeId operand) { return graph_.shape(operand); });
  const GridId grid = whole != operands.end()
                          ? graph_[*whole].grid
                          : tables_.intern(Decomposition::choose(graph_.grid(operands.front()).ranks(), shape,
                                                                 {}, tables_.nodes));
  for (NodeId& operand : operands)
    operand = graph_.shape(operand).empty() ? operand : stretched(operand, tables_[grid]);
  return grid;
}

NodeId Recorder::input(StoreId store) {
  return add({op::Input{store}, graph_.stores[store].type, graph_.stores[store].grid});
}

NodeId Recorder::fill(const Decomposition& grid, CellType type, const void* cell) {
  return add(
      {cell != nullptr ? Op(op::Fill{bytes_at(cell, type.size)}) : op::Empty{}, type, tables_.intern(grid)});
}

NodeId Recorder::constant(const Decomposition& grid, CellType type, const void* cells, std::size_t count) {
  if (static_cast<Index>(count) != product(grid.shape())) {
    fail("{}: there are {} values, but the {} grid has {} cells", call_, count, shape_text(grid.shape()),
         product(grid.shape()));
  }
  return add({op::Constant{bytes_at(cells, count * type.size)}, type, tables_.intern(grid)});
}

NodeId Recorder::step(int ranks) {
  return add({op::Step{}, cell_type_of<Index>(), tables_.intern(Decomposition(ranks, {}))});
}

NodeId Recorder::position(const Decomposition& grid) {
  return add({op::Position{}, {}, tables_.intern(grid)});
}

NodeId Recorder::shift(NodeId x, Index axis, Index amount, const Boundaries& boundaries) {
  const Shape& shape = graph_.shape(x);
  const int a = checked_axis(call_, axis, shape.axes());
  boundaries.require_axes(call_, shape.axes());
  if (SeamRead::is_needed(boundaries, a)) return shift_across_seams(x, a, amount, boundaries);
  const WallId low = typed(boundaries[a].wall(0), graph_[x].type);
  const WallId high = typed(boundaries[a].wall(1), graph_[x].type);
  return add({least_shift(tables_, {a, amount, amount < 0 ? low : high}, shape[a]),
              graph_[x].type,
              graph_[x].grid,
              {x}});
}

std::vector<NodeId> Recorder::multi_rotate(NodeId x, Index axis, Index left, Index right) {
  const int a = checked_axis(call_, axis, graph_.shape(x).axes());
  std::vector<NodeId> results(checked_result_count(call_, left, right));
  const auto multi_op = static_cast<MultiOpId>(graph_.multi_ops++);
  for (Index i = 0; i < std::ssize(results); ++i) {
    results[i] = shift(x, a, left - i, Boundary::periodic());
    graph_.nodes.back().multi_op = multi_op;
  }
  return results;
}

NodeId Recorder::slice(NodeId x, const Ranges& ranges) {
  const std::vector<Stride> slices = checked_slices(call_, graph_.shape(x), ranges);
  return add(op::Slice{slices}, x, sliced(graph_.grid(x), slices));
}

std::vector<NodeId> Recorder::multi_slice(NodeId x, const Ranges& ranges, Index axis, Index left,
                                          Index right) {
  const std::vector<std::vector<Stride>> windows =
      checked_windows(call_, graph_.shape(x), ranges, axis, left, right);
  const GridId grid = tables_.intern(sliced(graph_.grid(x), windows[left]));
  const auto multi_op = static_cast<MultiOpId>(graph_.multi_ops++);
  std::vector<NodeId> results;
  results.reserve(windows.size());
  for (const std::vector<Stride>& window : windows)
    results.push_back(add({op::Slice{window}, graph_[x].type, grid, {x}, multi_op}));
  return results;
}

NodeId Recorder::update_slice(NodeId x, NodeId part, const Ranges& ranges) {
  const std::vector<Stride> slices = checked_slices(call_, graph_.shape(x), ranges);
  if (!stretches_to(graph_.shape(part), shape_of(slices))) {
    fail(
        "{}: the ranges select {} cells, but the part is {}; counted from the last, each of its axes must be "
        "as long, or 1",
        call_, shape_text(shape_of(slices)), shape_text(graph_.shape(part)));
  }
  part = stretched(part, sliced(graph_.grid(x), slices));
  return add({op::Update{slices}, graph_[x].type, graph_[x].grid, {x, part}});
}

NodeId Recorder::transpose(NodeId x, const Point& permutation) {
  const Shape& shape = graph_.shape(x);
  Point order = permutation;
  for (Index& axis : order) axis += axis < 0 ? shape.axes() : 0;
  bool valid = order.axes() == shape.axes();
  for (int a = 0; a < shape.axes(); ++a) valid = valid && std::ranges::count(order, a) == 1;
  if (!valid) {
    fail("{}: {} is no permutation of the axes of the {} array; name each of its {} once", call_,
         point_text(permutation), shape_text(shape), axes_text(shape.axes()));
  }
  std::vector<Decomposition::Axis> axes;
  for (const Index old : order) axes.push_back({static_cast<int>(old)});
  return add(op::Transpose{order}, x, graph_.grid(x).rearranged(axes));
}

NodeId Recorder::reshape(NodeId x, Shape shape) {
  const Shape given = shape;
  const Index cells = product(graph_.shape(x));
  Index* const rest = std::ranges::count(shape, -1) == 1 ? std::ranges::find(shape, -1) : nullptr;
  if (rest != nullptr) *rest = 1;
  require_shape(call_, shape);
  const bool ambiguous = rest != nullptr && product(shape) == 0;
  if (rest != nullptr && !ambiguous) *rest = cells / product(shape);
  if (ambiguous || product(shape) != cells) {
    fail("{}: the {} array has {} cells, which do not make the shape {}", call_, shape_text(graph_.shape(x)),
         cells, shape_text(given));
  }
  return add(op::Reshape{}, x, Decomposition::choose(graph_.grid(x).ranks(), shape, {}, tables_.nodes));
}

NodeId Recorder::expand_dims(NodeId x, Index axis) {
  const Decomposition& grid = graph_.grid(x);
  if (grid.axes() == max_axes) {
    fail("{}: the {} array has {} already, which is the limit", call_, shape_text(grid.shape()),
         axes_text(max_axes));
  }
  std::vector<Decomposition::Axis> axes(grid.axes());
  for (int a = 0; a < grid.axes(); ++a) axes[a].old = a;
  axes.insert(axes.begin() + checked_axis(call_, axis, grid.axes() + 1), {.extent = 1});
  return add(op::Reshape{}, x, grid.rearranged(axes));
}

NodeId Recorder::squeeze(NodeId x, Index axis) {
  const Decomposition& grid = graph_.grid(x);
  const int a = checked_axis(call_, axis, grid.axes());
  if (grid.shape()[a] != 1) {
    fail("{}: axis {} of the {} array has {} cells; only an axis of one cell can go", call_, a,
         shape_text(grid.shape()), grid.shape()[a]);
  }
  return add(op::Reshape{}, x, grid.without(a));
}

NodeId Recorder::broadcast(NodeId x, const Decomposition& grid) {
  if (!stretches_to(graph_.shape(x), grid.shape())) {
    fail(
        "{}: the {} array does not stretch to {}; counted from the last, each of its axes must be as long, "
        "or 1",
        call_, shape_text(graph_.shape(x)), shape_text(grid.shape()));
  }
  return add(op::Broadcast{}, x, grid);
}

NodeId Recorder::reduce(Operator code, NodeId x, std::optional<Index> axis) {
  const Decomposition& grid = graph_.grid(x);
  const int a = axis ? checked_axis(call_, *axis, grid.axes()) : -1;
  if ((code == Operator::minimum || code == Operator::maximum) &&
      (axis ? grid.shape()[a] : product(grid.shape())) == 0) {
    fail("{}: the {} array has no cells {}to choose from", call_, shape_text(grid.shape()),
         axis ? fmt::format("along axis {} ", a) : "");
  }
  // A floating product depends on the order, and so on the cuts.
  const bool depends_on_cuts = code == Operator::multiply && graph_[x].type.rounds();
  return add(
      op::Reduce{.code = code, .axis = a, .operand_grid = depends_on_cuts ? graph_[x].grid : GridId::none}, x,
      reduced(grid, a));
}

NodeId Recorder::apply(Operator code, std::vector<NodeId> operands, bool swapped) {
  const GridId grid = broadcast_together(operands);
  const CellType type = is_comparison(code) ? cell_type_of<bool>() : graph_[operands.back()].type;
  if (swapped) std::swap(operands[0], operands[1]);
  return add({op::Apply{code}, type, grid, std::move(operands)});
}

NodeId Recorder::cast(NodeId x, CellType type) {
  return add({op::Apply{Operator::cast}, type, graph_[x].grid, {x}});
}

NodeId Recorder::window(NodeId x, const Stencil& stencil, const Boundaries& boundaries) {
  const int axes = graph_.shape(x).axes();
  if (axes == 0) fail("{}: a value with no axes has no neighbours; pass it to map as it is", call_);
  boundaries.require_axes(call_, axes);
  op::Window window{stencil.boxes(call_, axes), {}};
  if (window.footprint.empty()) fail("{}: the stencil has no offsets; give at least one", call_);
  const Shape span = hull(window.footprint).shape();
  if (std::ranges::max(span) > 4096) {
    fail("{}: the stencil spans {} cells, but the limit is 4096 on an axis; use shift for the far offsets",
         call_, shape_text(span));
  }
  if (SeamRead::is_needed_on_any(boundaries, axes)) {
    const PerAxis<Width> reach = reach_of(window.footprint, axes);
    window.walls.assign(2 * axes, WallId::periodic);  // which no read crosses
    return add(std::move(window), pad(x, std::vector(reach.begin(), reach.end()), boundaries),
               graph_.grid(x));
  }
  for (int a = 0; a < 2 * axes; ++a)
    window.walls.push_back(typed(boundaries[a / 2].wall(a % 2), graph_[x].type));
  return add(std::move(window), x, graph_.grid(x));
}

NodeId Recorder::neighbor(NodeId window, std::span<const Index> offset) {
  const Node node = graph_[window];
  const auto& [footprint, walls] = *node.as<op::Window>();
  const Shape shape = graph_.shape(window);
  if (std::ssize(offset) != shape.axes()) {
    fail("{}: the offset is ({}), but the {} value has {}; give one number for each", call_,
         fmt::join(offset, ", "), shape_text(shape), axes_text(shape.axes()));
  }
  Point point;
  for (const Index amount : offset) point.push_back(amount);
  if (std::ranges::none_of(footprint, [&](const Box& box) { return box.contains(point); })) {
    fail("{}: the offset {} is outside the stencil; give a stencil that has it", call_, point_text(point));
  }
  if (graph_.shape(node.operands.front()) != shape) {
    std::vector<Stride> slices;
    for (int a = 0; const Width& reach : reach_of(footprint, shape.axes())) {
      slices.push_back({reach.below + point[a], 1, shape[a]});
      ++a;
    }
    return add({op::Slice{slices}, node.type, node.grid, node.operands});
  }
  // Later axes go round earlier ones, so their walls decide the corners, as in a padded array.
  NodeId x = node.operands.front();
  for (int a = 0; a < shape.axes(); ++a) {
    if (point[a] == 0) continue;
    const WallId wall = walls[2 * a + (point[a] < 0 ? 0 : 1)];
    x = add({least_shift(tables_, {a, point[a], wall}, shape[a]), node.type, node.grid, {x}});
  }
  return x;
}

std::vector<NodeId> Recorder::map(FunctorId functor, CellType type, int results,
                                  std::vector<NodeId> arguments) {
  const GridId grid = broadcast_together(arguments);
  const NodeId call = add({op::Map{functor, results}, type, grid, arguments});
  std::vector<NodeId> values(results);
  for (int i = 0; i < results; ++i) values[i] = add({op::Result{i}, type, grid, {call}});
  return values;
}

NodeId Recorder::index(FunctorId functor, const Decomposition& grid, int axis) {
  const NodeId at = position(grid);
  const NodeId call = add({op::Map{functor, 1, axis}, cell_type_of<Index>(), graph_[at].grid, {at}});
  return add({op::Result{0}, cell_type_of<Index>(), graph_[at].grid, {call}});
}

void Recorder::output(StoreId store, NodeId value) {
  const Shape& shape = graph_.grid(store).shape();
  if (shape != graph_.shape(value))
    fail("{}: the value is {}, but the array is {}; they need equal shapes", call_,
         shape_text(graph_.shape(value)), shape_text(shape));
  if (graph_.stores[store].type != graph_[value].type) {
    fail("{}: the value holds {}, but the array holds {}; convert the value with cast", call_,
         to_string(graph_[value].type), to_string(graph_.stores[store].type));
  }
  graph_.outputs.push_back({value, store});
}

}  // namespace selvage::detail
