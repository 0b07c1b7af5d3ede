#include "compiler/graph/graph.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// The padding in a struct may hold anything, so the bytes of such cells are never compared.
bool has_padding(CellType type) { return !type.is_computable(); }

class Hasher {
 public:
  explicit Hasher(std::uint64_t seed = 0) : state(seed) {}

  template <class... Numbers>
  void add(Numbers... numbers) {
    state = digest(std::array{static_cast<Index>(numbers)...}, state);
  }

  void add_cells(CellType type, const Bytes& bytes) {
    for (std::size_t at = 0; at < bytes.size() && !has_padding(type); at += sizeof(Index)) {
      Index word = 0;
      std::memcpy(&word, bytes.data() + at, std::min(sizeof(Index), bytes.size() - at));
      add(word);
    }
  }

  void operator()(const op::Input& input) { add(input.store); }
  void operator()(const op::Shift& shift) { add(shift.axis, shift.amount, shift.wall); }
  void operator()(const op::Transpose& transpose) { state = digest(transpose.permutation, state); }
  void operator()(const op::Reduce& reduce) { add(reduce.code, reduce.axis, reduce.operand_grid); }
  void operator()(const op::Pad& pad) { add(pad.axis, pad.before, pad.walls[0], pad.walls[1]); }
  void operator()(const op::AcrossSeams& across) { add(across.read.digest()); }
  void operator()(const op::SliceAt& slice) { add(slice.axis); }
  void operator()(const op::Partial& partial) {
    add(partial.code, partial.sites ? partial.sites->digest : 0);
  }
  void operator()(const op::Scatter& scatter) { add(scatter.adds, scatter.sites->digest); }
  void operator()(const op::Apply& apply) { add(apply.code); }
  void operator()(const op::Map& map) { add(map.functor, map.results); }
  void operator()(const op::Result& result) { add(result.index); }
  void operator()(const op::Window& window) {
    for (const Box& box : window.footprint) state = digest(box.hi, digest(box.lo, state));
    for (const WallId wall : window.walls) add(wall);
  }
  void operator()(const auto& other) {
    if constexpr (requires { other.slices; }) {
      for (const Stride& slice : other.slices) add(slice.start, slice.step, slice.count);
    }
  }

  std::uint64_t state;
};

}  // namespace

Decomposition Selection::of(const Decomposition& grid) const {
  return dropped < 0 ? sliced(grid, slices) : sliced(grid, slices).without(dropped);
}

std::shared_ptr<const Sites> Sites::of(std::vector<Site> list) {
  std::ranges::stable_sort(list, {}, [](const Site& site) { return site.cell[0]; });
  Hasher hasher;
  for (const Site& site : list) hasher.add(detail::digest(site.cell), site.slot, site.bundle);
  return std::make_shared<const Sites>(Sites{std::move(list), hasher.state});
}

std::shared_ptr<const Bytes> Node::cells() const {
  if (is<op::Fill>()) return as<op::Fill>()->cell;
  return is<op::Constant>() ? as<op::Constant>()->cells : nullptr;
}

StoreId Graph::borrow(CellType type, const Decomposition& grid, bool is_dense) {
  return stores.add(
      {Store::Role::borrowed, type, tables->intern(grid), "array " + std::to_string(borrowed++), is_dense});
}

StoreId Graph::add_view(StoreId parent, const Selection& selection) {
  std::string name = stores[parent].name + "[";
  for (int a = 0; const auto& [start, step, count] : selection.slices) {
    name += (a > 0 ? ", " : "") + (start > 0 || a == selection.dropped ? std::to_string(start) : "");
    if (a++ != selection.dropped) name += step > 1 ? "::" + std::to_string(step) : ":";
  }
  return stores.add({.role = Store::Role::view,
                     .type = stores[parent].type,
                     .grid = tables->intern(selection.of(grid(parent))),
                     .name = name + "]",
                     .is_dense = false,
                     .parent = parent,
                     .selection = selection});
}

StoreId Graph::owner(StoreId store) const {
  while (stores[store].parent != StoreId::none) store = stores[store].parent;
  return store;
}

IdVector<StoreId, bool> Graph::written_stores() const {
  IdVector<StoreId, bool> written(stores.size());
  for (const Output& output : outputs) written[output.store] = true;
  for (const Record& record : records) written[record.series] = true;
  return written;
}

std::vector<NodeId> Graph::roots(std::optional<When> when) const {
  std::vector<NodeId> values;
  for (const Output& output : outputs) {
    if (!when || output.when == *when) values.push_back(output.value);
  }
  return values;
}

PerNode<bool> Graph::reached_from(std::span<const NodeId> roots) const {
  PerNode<bool> reached(size());
  for (const NodeId root : roots) reached[root] = true;
  for (const NodeId id : nodes.ids() | std::views::reverse) {
    if (!reached[id]) continue;
    for (const NodeId operand : nodes[id].operands) reached[operand] = true;
  }
  return reached;
}

PerNode<bool> Graph::live() const {
  PerNode<bool> alive = reached_from(roots());
  IdVector<MultiOpId, bool> runs(multi_ops);
  for (const NodeId id : nodes.ids()) {
    if (alive[id] && nodes[id].is_in_multi_op()) runs[nodes[id].multi_op] = true;
  }
  for (const NodeId id : nodes.ids())
    alive[id] = alive[id] || (nodes[id].is_in_multi_op() && runs[nodes[id].multi_op]);
  return alive;
}

PerNode<int> Graph::use_counts() const {
  const PerNode<bool> alive = live();
  PerNode<int> uses(size());
  for (const Output& output : outputs) ++uses[output.value];
  for (const NodeId id : nodes.ids()) {
    for (const NodeId operand : nodes[id].operands) uses[operand] += alive[id] ? 1 : 0;
  }
  return uses;
}

void Graph::find_state() {
  const PerNode<bool> alive = reached_from(roots());
  IdVector<StoreId, bool> is_read(stores.size());
  for (const NodeId id : nodes.ids()) {
    if (alive[id] && nodes[id].is<op::Input>()) is_read[nodes[id].store()] = true;
  }
  for (const Record& record : records) is_read[record.row] = true;
  for (Output& output : outputs) output.when = is_read[output.store] ? When::each_step : When::last_step;
}

bool same_value(const Node& a, const Node& b) {
  if (a.op.index() != b.op.index() || a.type != b.type || a.grid != b.grid || a.operands != b.operands)
    return false;
  return a.op == b.op || (a.cells() && !has_padding(a.type) && *a.cells() == *b.cells());
}

std::uint64_t digest_of(const Node& node) {
  Hasher hasher;
  hasher.add(node.op.index(), node.type.size, node.type.kind, node.grid);
  for (const NodeId operand : node.operands) hasher.add(operand);
  std::visit(hasher, node.op);
  if (node.cells()) hasher.add_cells(node.type, *node.cells());
  return hasher.state;
}

std::uint64_t digest_of(const Graph& graph) {
  const Tables& tables = *graph.tables;
  Hasher hasher;
  for (const Node& node : graph.nodes) {
    hasher.add(digest_of(node), node.multi_op, tables[node.grid].digest(0));
    const auto add_wall = [&](WallId wall) {
      hasher.add(tables[wall].kind, tables[wall].negated);
      hasher.add_cells(node.type, tables[wall].cell);
    };
    if (node.is<op::Shift>()) add_wall(node.as<op::Shift>()->wall);
    if (const auto* across = node.as<op::AcrossSeams>())
      hasher.add_cells(node.type, across->read.constants());
    if (node.is<op::Pad>()) std::ranges::for_each(node.as<op::Pad>()->walls, add_wall);
    if (node.is<op::Window>()) std::ranges::for_each(node.as<op::Window>()->walls, add_wall);
  }
  for (const Output& output : graph.outputs)
    hasher.add(output.value, output.store, graph.grid(output.store).digest(0));
  for (const Record& record : graph.records) hasher.add(record.series, graph.grid(record.series).digest(0));
  for (const Store& store : graph.stores) hasher.add(store.is_dense);
  return hasher.state;
}

bool differ_in_unit_axes(const Shape& a, const Shape& b) {
  const auto longer = std::views::filter([](Index extent) { return extent != 1; });
  return std::ranges::equal(a | longer, b | longer);
}

bool stretches_to(const Shape& from, const Shape& to) {
  return from.axes() <= to.axes() && std::equal(from.begin(), from.end(), to.end() - from.axes(),
                                                [](Index a, Index b) { return a == 1 || a == b; });
}

bool has_plain_walls(const Tables& tables, const Node& movement) {
  if (const auto* pad = movement.as<op::Pad>())
    return tables.is_plain(pad->walls[0]) && tables.is_plain(pad->walls[1]);
  return !movement.is<op::Shift>() || tables.is_plain(movement.as<op::Shift>()->wall);
}

Decomposition reduced(const Decomposition& source, int axis) {
  return axis < 0 ? Decomposition(source.ranks(), {}) : source.without(axis);
}

}  // namespace selvage::detail
