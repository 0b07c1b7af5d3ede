#include "array/program_state.hpp"

#include <algorithm>

#include "array/borrowed.hpp"
#include "compiler/graph/recorder.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

void ProgramState::meet(const char* call, const std::shared_ptr<Context>& other) {
  other->require_open(call);
  if (context && context != other) {
    fail("{}: the grid is on another communicator than the program's other arrays; make all of them on one",
         call);
  }
  if (context) return;
  // Until now there were only values with no axes, whose grid is the first.
  context = other;
  graph.tables = std::make_shared<Tables>();
  graph.tables->nodes = context->node_map();
  static_cast<void>(graph.tables->intern(Decomposition(ranks(), {})));
}

void ProgramState::require_context(const char* call) const {
  if (!context) fail("{}: the program has no communicator yet; give it an array or a grid first", call);
}

NodeId ProgramState::import(const ProgramState& other, const Node& node, const PerNode<NodeId>& renamed) {
  const auto intern = [&](auto& id) { id = graph.tables->intern((*other.graph.tables)[id]); };
  Node copy = node;
  copy.multi_op = MultiOpId::none;
  intern(copy.grid);
  for (NodeId& operand : copy.operands) operand = renamed[operand];
  std::visit(Overloaded{[&](op::Shift& shift) { intern(shift.wall); },
                        [&](op::Pad& pad) { std::ranges::for_each(pad.walls, intern); },
                        [&](op::Window& window) { std::ranges::for_each(window.walls, intern); },
                        [&](op::Reduce& reduce) {
                          if (reduce.operand_grid != GridId::none) intern(reduce.operand_grid);
                        },
                        [&](op::Map& map) { map.functor = functors.add(other.functors[map.functor]); },
                        [](auto& /*other*/) {}},
             copy.op);
  return graph.nodes.add(std::move(copy));
}

NodeId ProgramState::node_of(const char* call, const AnyValue& value) {
  const std::shared_ptr<ProgramState>& other = value.program();
  if (other.get() == this) return value.node();
  if (!other->is_floating) {
    fail("{}: the {} value belongs to another program; pass its cells from one to the other in an Array",
         call, shape_text(value.shape()));
  }
  meet(call, other->context);
  // Two floating programs that held each other would never be freed, so those do not remember.
  PerNode<NodeId> fresh;
  PerNode<NodeId>& renamed = is_floating ? fresh : imported_[other];
  renamed.resize(other->graph.size(), NodeId::none);
  const PerNode<bool> needed = other->graph.reached_from(std::array{value.node()});
  for (const NodeId id : needed.ids()) {
    if (needed[id] && renamed[id] == NodeId::none) renamed[id] = import(*other, other->graph[id], renamed);
  }
  return renamed[value.node()];
}

AnyValue ProgramState::input(const AnyArray& array) {
  const StoreId store = store_of("program.input", array);
  const auto [entry, fresh] = inputs.try_emplace(store);
  if (fresh) entry->second = Recorder(graph, "program.input").input(store);
  return value(entry->second);
}

StoreId ProgramState::unwritten_store(const char* call, const AnyArray& array) {
  const StoreId store = store_of(call, array);
  if (written.contains(store)) {
    fail("{}: the {} array is an output already; give each output an array of its own", call,
         shape_text(array.shape()));
  }
  return store;
}

void ProgramState::output(const AnyArray& array, const AnyValue& value) {
  const NodeId node = node_of(output_call, value);
  const StoreId store = unwritten_store(output_call, array);
  Recorder(graph, output_call).output(store, node);
  written.insert(store);
}

void ProgramState::record(const AnyArray& series, const AnyValue& value) {
  constexpr const char* call = "program.record";
  const NodeId node = node_of(call, value);
  const StoreId store = unwritten_store(call, series);
  Recorder(graph, call).record(store, node);
  written.insert(store);
}

AnyValue ProgramState::parameter(CellType type, std::shared_ptr<const void> cell) {
  const StoreId store =
      graph.stores.add({Store::Role::parameter, type, graph.tables->intern(Decomposition(ranks(), {})),
                        fmt::format("parameter {}", parameters.size())});
  parameters.emplace(store, std::move(cell));
  return value(Recorder(graph, "program.parameter").input(store));
}

StoreId ProgramState::store_of(const char* call, const AnyArray& array) {
  const GridState& grid = array.grid().state();
  meet(call, grid.context);
  const auto [entry, fresh] = stores_.try_emplace(&array.storage());
  if (fresh) {
    entry->second = graph.borrow(array.type(), grid.decomposition);
    arrays.emplace(entry->second, array);
    grids_.try_emplace(graph.stores.back().grid, array.grid());
  }
  return entry->second;
}

StoreId ProgramState::store_of(const char* call, const Field& field) {
  const Borrowed cells = field;
  meet(call, cells.grid().context);
  return fields.emplace(graph.borrow(cells.type(), cells.split(), false), field).first->first;
}

Grid ProgramState::grid_for(const char* call, GridId id) {
  require_context(call);
  if (!grids_.contains(id))
    grids_.emplace(id, Grid(std::make_shared<GridState>(context, (*graph.tables)[id])));
  return grids_.at(id);
}

std::vector<AnyValue> ProgramState::values(const std::vector<NodeId>& nodes) {
  std::vector<AnyValue> result;
  result.reserve(nodes.size());
  for (const NodeId node : nodes) result.push_back(value(node));
  return result;
}

}  // namespace selvage::detail
