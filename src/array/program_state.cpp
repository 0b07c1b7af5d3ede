#include "array/program_state.hpp"

#include "geometry/text.hpp"

namespace selvage::detail {

void ProgramState::meet(const char* call, const std::shared_ptr<Context>& other) {
  other->require_open(call);
  if (context && context != other) {
    fail("{}: the grid is on another communicator than the program's other arrays; make all of them on one",
         call);
  }
  if (context) return;
  // Until now there were only values with no axes, whose place is the first.
  context = other;
  graph.tables = std::make_shared<Tables>();
  graph.tables->nodes = context->node_map();
  static_cast<void>(graph.tables->place({ranks(), {}}));
}

void ProgramState::require_context(const char* call) const {
  if (!context) fail("{}: the program has no communicator yet; give it an array or a grid first", call);
}

Id ProgramState::import(const ProgramState& other, const Node& node, const std::vector<Id>& now) {
  const Tables& theirs = *other.graph.tables;
  Node copy = node;
  copy.multi = 0;
  copy.home = graph.tables->place(theirs[node.home]);
  for (Id& operand : copy.operands) operand = now[operand];
  for (int& side : copy.sides) side = graph.tables->side(theirs.side(side));
  if (node.op == Op::reduce && node.number >= 0)
    copy.number = graph.tables->place(theirs[static_cast<int>(node.number)]);
  if (node.op == Op::map) {
    copy.number = std::ssize(functors);
    functors.push_back(other.functors[node.number]);
  }
  return graph.add(std::move(copy));
}

Id ProgramState::node_of(const char* call, const AnyValue& value) {
  const std::shared_ptr<ProgramState>& other = value.program();
  if (other.get() == this) return value.node();
  if (!other->is_floating) {
    fail("{}: the {} value belongs to another program; pass its cells from one to the other in an Array",
         call, shape_text(value.shape()));
  }
  meet(call, other->context);
  // Two floating programs that held each other would never be freed, so those do not remember.
  std::vector<Id> fresh;
  std::vector<Id>& now = is_floating ? fresh : imported_[other];
  now.resize(other->graph.size(), -1);
  const std::vector<bool> needed = other->graph.reached_from(std::array{value.node()});
  for (Id id = 0; id <= value.node(); ++id) {
    if (needed[id] && now[id] < 0) now[id] = import(*other, other->graph[id], now);
  }
  return now[value.node()];
}

int ProgramState::store_of(const char* call, const AnyArray& array) {
  const GridState& grid = array.grid().state();
  meet(call, grid.context);
  const auto [entry, fresh] = stores_.try_emplace(&array.storage());
  if (fresh) {
    entry->second = graph.add(
        Store{Store::Role::bound, array.type(), graph.tables->place(grid.decomposition), std::ssize(arrays)});
    arrays.push_back(array);
    grids_.try_emplace(graph.stores.back().place, array.grid());
  }
  return entry->second;
}

Grid ProgramState::grid_at(const char* call, int place) {
  require_context(call);
  if (!grids_.contains(place))
    grids_.emplace(place, Grid(std::make_shared<GridState>(context, (*graph.tables)[place])));
  return grids_.at(place);
}

std::vector<AnyValue> ProgramState::values(const std::vector<Id>& nodes) {
  std::vector<AnyValue> result;
  result.reserve(nodes.size());
  for (const Id node : nodes) result.push_back(value(node));
  return result;
}

}  // namespace selvage::detail
