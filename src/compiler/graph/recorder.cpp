#include "compiler/graph/recorder.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "schedule/axis_map.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

std::shared_ptr<const Bytes> bytes_at(const void* data, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(data);
  return std::make_shared<const Bytes>(first, first + size);
}

}  // namespace

Node shift_node(const Graph& graph, Id x, int home, int axis, Index amount, int side) {
  const Index n = graph.shape(x)[axis];
  amount = AxisMap::reduced_amount(n, amount, graph.tables->side(side).kind);
  if (side == periodic_side && n > 0) {
    amount = modulo(amount, n);
    if (amount > n / 2) amount -= n;
  }
  return {.op = Op::shift,
          .type = graph[x].type,
          .home = home,
          .operands = {x},
          .axis = axis,
          .number = amount,
          .sides = {amount == 0 ? periodic_side : side}};
}

Decomposition transposed(const Decomposition& source, const Point& permutation) {
  std::vector<Decomposition::Axis> axes;
  for (const Index old : permutation) axes.push_back({static_cast<int>(old)});
  return source.rearranged(axes);
}

Decomposition reduced(const Decomposition& source, int axis) {
  return axis < 0 ? Decomposition(source.ranks(), {}) : source.without(axis);
}

Node Recorder::moving(Op op, Id x, const Decomposition& home) {
  return {.op = op, .type = graph_[x].type, .home = tables_.place(home), .operands = {x}};
}

int Recorder::side_of(const Wall& wall, CellType type) {
  if (wall.kind == Wall::Kind::open) {
    fail(
        "{}: open() is for a Halo alone, since a new array has no ghosts to leave as they are; use "
        "constant()",
        call_);
  }
  require_negatable(call_, wall, type);
  Side side{wall.kind, wall.negated};
  if (wall.kind == Wall::Kind::constant) {
    side.cell.resize(type.size);
    wall.value.write(call_, type, side.cell.data());
  }
  return tables_.side(side);
}

int Recorder::common_home(const std::vector<Id>& operands) const {
  Id first = operands.front();
  for (const Id operand : operands) {
    if (graph_.shape(operand).empty()) continue;
    if (graph_.shape(first).empty()) first = operand;
    if (graph_.shape(operand) != graph_.shape(first)) {
      fail("{}: one operand is {} and another is {}; they need equal shapes, so slice or broadcast one",
           call_, shape_text(graph_.shape(first)), shape_text(graph_.shape(operand)));
    }
  }
  return graph_[first].home;
}

Id Recorder::input(int store) {
  const Store& array = graph_.stores[store];
  return graph_.add(Node{.op = Op::input, .type = array.type, .home = array.place, .number = store});
}

Id Recorder::fill(const Decomposition& home, CellType type, const void* cell) {
  if (cell == nullptr) return graph_.add(Node{.op = Op::empty, .type = type, .home = tables_.place(home)});
  return graph_.add(
      Node{.op = Op::fill, .type = type, .home = tables_.place(home), .cells = bytes_at(cell, type.size)});
}

Id Recorder::constant(const Decomposition& home, CellType type, const void* cells, std::size_t count) {
  if (static_cast<Index>(count) != product(home.shape())) {
    fail("{}: there are {} values, but the {} grid has {} cells", call_, count, shape_text(home.shape()),
         product(home.shape()));
  }
  return graph_.add(Node{.op = Op::constant,
                         .type = type,
                         .home = tables_.place(home),
                         .cells = bytes_at(cells, count * type.size)});
}

Id Recorder::step(int ranks) {
  return graph_.add(Node{.op = Op::step, .type = cell_type_of<Index>(), .home = tables_.place({ranks, {}})});
}

Id Recorder::position(const Decomposition& home) {
  return graph_.add(Node{.op = Op::position, .home = tables_.place(home)});
}

Id Recorder::shift(Id x, Index axis, Index amount, const Boundaries& boundaries) {
  const int a = checked_axis(call_, axis, graph_.shape(x).axes());
  boundaries.require_axes(call_, graph_.shape(x).axes());
  const int low = side_of(boundaries[a].wall(0), graph_[x].type);
  const int high = side_of(boundaries[a].wall(1), graph_[x].type);
  return graph_.add(shift_node(graph_, x, graph_[x].home, a, amount, amount < 0 ? low : high));
}

std::vector<Id> Recorder::multi_rotate(Id x, Index axis, Index left, Index right) {
  const int a = checked_axis(call_, axis, graph_.shape(x).axes());
  std::vector<Id> results(checked_result_count(call_, left, right));
  ++graph_.multi_ops;
  for (Index i = 0; i < std::ssize(results); ++i) {
    results[i] = graph_.add(shift_node(graph_, x, graph_[x].home, a, left - i, periodic_side));
    graph_.nodes.back().multi = graph_.multi_ops;
  }
  return results;
}

Id Recorder::slice(Id x, const Ranges& ranges) {
  const std::vector<Stride> slices = checked_slices(call_, graph_.shape(x), ranges);
  Node node = moving(Op::slice, x, sliced(graph_.home(x), slices));
  node.slices = slices;
  return graph_.add(std::move(node));
}

std::vector<Id> Recorder::multi_slice(Id x, const Ranges& ranges, Index axis, Index left, Index right) {
  Node node = moving(Op::slice, x, graph_.home(x));
  const std::vector<std::vector<Stride>> windows =
      checked_windows(call_, graph_.shape(x), ranges, axis, left, right);
  node.home = tables_.place(sliced(graph_.home(x), windows[left]));
  node.multi = ++graph_.multi_ops;
  std::vector<Id> results;
  for (const std::vector<Stride>& window : windows) {
    node.slices = window;
    results.push_back(graph_.add(node));
  }
  return results;
}

Id Recorder::update_slice(Id x, Id part, const Ranges& ranges) {
  const std::vector<Stride> slices = checked_slices(call_, graph_.shape(x), ranges);
  if (shape_of(slices) != graph_.shape(part)) {
    fail("{}: the ranges select {} cells, but the part is {}; the two shapes must be equal", call_,
         shape_text(shape_of(slices)), shape_text(graph_.shape(part)));
  }
  return graph_.add(Node{.op = Op::update,
                         .type = graph_[x].type,
                         .home = graph_[x].home,
                         .operands = {x, part},
                         .slices = slices});
}

Id Recorder::transpose(Id x, const Point& permutation) {
  const Shape shape = graph_.shape(x);
  Point order = permutation;
  for (Index& axis : order) axis += axis < 0 ? shape.axes() : 0;
  bool valid = order.axes() == shape.axes();
  for (int a = 0; a < shape.axes(); ++a) valid = valid && std::ranges::count(order, a) == 1;
  if (!valid) {
    fail("{}: {} is no permutation of the axes of the {} array; name each of its {} once", call_,
         point_text(permutation), shape_text(shape), axes_text(shape.axes()));
  }
  Node node = moving(Op::transpose, x, transposed(graph_.home(x), order));
  node.permutation = order;
  return graph_.add(std::move(node));
}

Id Recorder::reshape(Id x, Shape shape) {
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
  return graph_.add(
      moving(Op::reshape, x, Decomposition::choose(graph_.home(x).ranks(), shape, {}, tables_.nodes)));
}

Id Recorder::expand_dims(Id x, Index axis) {
  const Decomposition& home = graph_.home(x);
  if (home.axes() == max_axes) {
    fail("{}: the {} array has {} already, which is the limit", call_, shape_text(home.shape()),
         axes_text(max_axes));
  }
  std::vector<Decomposition::Axis> axes(home.axes());
  for (int a = 0; a < home.axes(); ++a) axes[a].old = a;
  axes.insert(axes.begin() + checked_axis(call_, axis, home.axes() + 1), {.extent = 1});
  return graph_.add(moving(Op::reshape, x, home.rearranged(axes)));
}

Id Recorder::squeeze(Id x, Index axis) {
  const Decomposition& home = graph_.home(x);
  const int a = checked_axis(call_, axis, home.axes());
  if (home.shape()[a] != 1) {
    fail("{}: axis {} of the {} array has {} cells; only an axis of one cell can go", call_, a,
         shape_text(home.shape()), home.shape()[a]);
  }
  return graph_.add(moving(Op::reshape, x, home.without(a)));
}

Id Recorder::broadcast(Id x, const Decomposition& home) {
  const Shape& shape = graph_.shape(x);
  const int added = home.axes() - shape.axes();
  bool fits = added >= 0;
  for (int a = 0; fits && a < shape.axes(); ++a) fits = shape[a] == 1 || shape[a] == home.shape()[a + added];
  if (!fits) {
    fail(
        "{}: the {} array does not stretch to {}; counted from the last, each of its axes must be as long, "
        "or 1",
        call_, shape_text(shape), shape_text(home.shape()));
  }
  return graph_.add(moving(Op::broadcast, x, home));
}

Id Recorder::reduce(Operator code, Id x, std::optional<Index> axis) {
  const Decomposition& home = graph_.home(x);
  const int a = axis ? checked_axis(call_, *axis, home.axes()) : -1;
  if ((code == Operator::minimum || code == Operator::maximum) &&
      (axis ? home.shape()[a] : product(home.shape())) == 0) {
    fail("{}: the {} array has no cells {}to choose from", call_, shape_text(home.shape()),
         axis ? fmt::format("along axis {} ", a) : "");
  }
  Node node = moving(Op::reduce, x, reduced(home, a));
  node.code = code;
  node.axis = a;
  // A floating product depends on the order, and so on the cuts.
  node.number = code == Operator::multiply && node.type.rounds() ? graph_[x].home : -1;
  return graph_.add(std::move(node));
}

Id Recorder::apply(Operator code, CellType result, std::vector<Id> operands, bool swapped) {
  const int home = common_home(operands);
  if (swapped) std::swap(operands[0], operands[1]);
  return graph_.add(
      Node{.op = Op::apply, .type = result, .home = home, .operands = std::move(operands), .code = code});
}

Id Recorder::window(Id x, const Stencil& stencil, const Boundaries& boundaries) {
  const int axes = graph_.shape(x).axes();
  if (axes == 0) fail("{}: a value with no axes has no neighbours; pass it to map as it is", call_);
  boundaries.require_axes(call_, axes);
  Node node = moving(Op::window, x, graph_.home(x));
  node.footprint = stencil.boxes(call_, axes);
  if (node.footprint.empty()) fail("{}: the stencil has no offsets; give at least one", call_);
  Box span;
  for (const Box& box : node.footprint) span = hull(span, box);
  if (std::ranges::any_of(span.shape(), [](Index extent) { return extent > 4096; })) {
    fail("{}: the stencil spans {} cells, but the limit is 4096 on an axis; use shift for the far offsets",
         call_, shape_text(span.shape()));
  }
  for (int a = 0; a < 2 * axes; ++a) node.sides.push_back(side_of(boundaries[a / 2].wall(a % 2), node.type));
  return graph_.add(std::move(node));
}

std::vector<Id> Recorder::map(int functor, CellType result, int results, std::vector<Id> arguments) {
  const int home = common_home(arguments);
  for (const Id argument : arguments) {
    if (graph_[argument].op == Op::position && graph_.shape(argument) != tables_[home].shape()) {
      fail("{}: the position is on a grid with no axes, but another operand is {}; give the grid of that one",
           call_, shape_text(tables_[home].shape()));
    }
  }
  const Id call = graph_.add(Node{.op = Op::map,
                                  .type = result,
                                  .home = home,
                                  .operands = std::move(arguments),
                                  .axis = results,
                                  .number = functor});
  std::vector<Id> values(results);
  for (int i = 0; i < results; ++i) {
    values[i] =
        graph_.add(Node{.op = Op::result, .type = result, .home = home, .operands = {call}, .number = i});
  }
  return values;
}

}  // namespace selvage::detail
