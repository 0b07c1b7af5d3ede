#include "compiler/graph/graph.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

std::uint64_t digest_of_bytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Index)) {
    Index word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof(Index), bytes.size() - at));
    seed = digest({&word, 1}, seed);
  }
  return seed;
}

/// The padding in a struct may hold anything.
bool has_padding(CellType type) { return !type.is_computable(); }

}  // namespace

Id Graph::add(Node node) {
  nodes.push_back(std::move(node));
  return size() - 1;
}

int Graph::add(Store store) {
  stores.push_back(std::move(store));
  return static_cast<int>(stores.size()) - 1;
}

std::vector<Id> Graph::roots(std::optional<When> when) const {
  std::vector<Id> values;
  for (const ProgramOutput& output : outputs) {
    if (!when || output.when == *when) values.push_back(output.value);
  }
  return values;
}

std::vector<bool> Graph::reached_from(std::span<const Id> roots) const {
  std::vector<bool> reached(nodes.size());
  for (const Id root : roots) reached[root] = true;
  for (Id id = size() - 1; id >= 0; --id) {
    if (!reached[id]) continue;
    for (const Id operand : nodes[id].operands) reached[operand] = true;
  }
  return reached;
}

std::vector<bool> Graph::live(std::span<const Id> roots) const {
  std::vector<bool> alive = reached_from(roots);
  std::vector<bool> runs(multi_ops + 1);
  for (Id id = 0; id < size(); ++id) runs[nodes[id].multi] = runs[nodes[id].multi] || alive[id];
  for (Id id = 0; id < size(); ++id) alive[id] = alive[id] || (nodes[id].multi != 0 && runs[nodes[id].multi]);
  return alive;
}

std::vector<int> Graph::use_counts() const {
  const std::vector<bool> alive = live(roots());
  std::vector<int> uses(nodes.size());
  for (const ProgramOutput& output : outputs) ++uses[output.value];
  for (Id id = 0; id < size(); ++id) {
    if (!alive[id]) continue;
    for (const Id operand : nodes[id].operands) ++uses[operand];
  }
  return uses;
}

void Graph::find_state() {
  const std::vector<bool> alive = reached_from(roots());
  std::vector<bool> read(stores.size());
  for (Id id = 0; id < size(); ++id) {
    if (alive[id] && nodes[id].op == Op::input) read[nodes[id].number] = true;
  }
  for (ProgramOutput& output : outputs) output.when = read[output.store] ? When::each_step : When::last_step;
}

bool same_value(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.home == b.home && a.operands == b.operands &&
         a.code == b.code && a.axis == b.axis && a.number == b.number && a.sides == b.sides &&
         a.slices == b.slices && a.permutation == b.permutation && a.footprint == b.footprint &&
         (a.cells == b.cells || (a.cells && b.cells && !has_padding(a.type) && *a.cells == *b.cells));
}

std::uint64_t digest_of(const Node& node) {
  std::uint64_t seed =
      digest(Point{static_cast<int>(node.op), node.type.size, static_cast<int>(node.type.kind),
                   static_cast<int>(node.code), node.axis, node.number});
  seed = digest(node.permutation, digest(Point{node.home}, seed));
  for (const Id operand : node.operands) seed = digest(Point{operand}, seed);
  for (const int side : node.sides) seed = digest(Point{side}, seed);
  for (const Stride& slice : node.slices) seed = digest(Point{slice.start, slice.step, slice.count}, seed);
  for (const Box& box : node.footprint) seed = digest(box.hi, digest(box.lo, seed));
  return node.cells && !has_padding(node.type) ? digest_of_bytes(*node.cells, seed) : seed;
}

std::uint64_t digest_of(const Graph& graph) {
  std::uint64_t seed = 0;
  for (const Node& node : graph.nodes) {
    seed = (*graph.tables)[node.home].digest(digest(Point{digest_of(node), node.multi}, seed));
    for (const int number : node.sides) {
      if (number == no_side) continue;
      const Side& side = graph.tables->side(number);
      seed = digest(Point{static_cast<int>(side.kind), side.negated}, seed);
      if (!has_padding(node.type)) seed = digest_of_bytes(side.cell, seed);
    }
  }
  for (const ProgramOutput& output : graph.outputs) {
    seed = (*graph.tables)[graph.stores[output.store].place].digest(
        digest(Point{output.value, output.store}, seed));
  }
  return seed;
}

bool differ_in_unit_axes(const Shape& a, const Shape& b) {
  const auto others = [](const Shape& shape) {
    Shape extents;
    for (const Index extent : shape) {
      if (extent != 1) extents.push_back(extent);
    }
    return extents;
  };
  return others(a) == others(b);
}

}  // namespace selvage::detail
