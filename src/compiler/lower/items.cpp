#include "compiler/lower/items.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/lower/item_reader.hpp"
#include "geometry/text.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// Where a value must lie to be reduced: at `place`, unless the partial results would dwarf its shards.
int place_to_reduce(Tables& tables, const Reduction& reduction, int place) {
  const Decomposition& source = tables[place];
  if (reduction.axis < 0 || source.cuts(reduction.axis).blocks() == 1 || source.axes() == 1) return place;
  const Index depth = std::max<Index>(source.cuts(reduction.axis).longest(), 1);
  const Index results = source.largest_shard() / depth;
  if (results <= thresholds.small_partial_bytes / reduction.partial_bytes() ||
      reduction.partial_bytes() <= depth * static_cast<Index>(reduction.type.size)) {
    return place;
  }
  GridOptions options;
  for (int a = 0; a < source.axes(); ++a) options.ranks.push_back(a == reduction.axis ? 1 : 0);
  return tables.place(Decomposition::choose(source.ranks(), source.shape(), options, tables.nodes));
}

/// Visits the nodes from the last to the first, so that all readers of a node are known when its turn comes.
class ItemMaker {
 public:
  ItemMaker(Staging& staging, Rulebook& rules, std::span<const ProgramOutput> outputs, bool hoisting)
      : staging_(staging),
        graph_(staging.graph),
        rules_(rules),
        reader_(staging, rules, outputs, hoisting),
        members_(graph_.multi_ops + 1) {
    for (const ProgramOutput& output : outputs) outputs_.emplace(output.value, output);
    for (Id id = 0; id < graph_.size(); ++id) {
      items_.values.push_back({graph_[id].type, graph_[id].home, id});
      if (graph_[id].multi != 0) members_[graph_[id].multi].push_back(id);
    }
  }

  Items make() {
    for (Id id = graph_.size() - 1; id >= 0; --id) {
      for (auto [entry, past] = outputs_.equal_range(id); entry != past; ++entry) write(entry->second);
      visit(id);
    }
    for (Item& item : items_.list) {
      for (Reading& reading : item.readings) {
        if (reading.kind != Read::Kind::scalar || reading.value < graph_.size()) continue;
        const Id fill = reader_.literals()[reading.value - graph_.size()];
        reading.value = add_value(fill, graph_.tables->place({graph_.home(fill).ranks(), {}}));
        items_.values[reading.value].store = leaf_store(fill, items_.values[reading.value].place);
      }
    }
    return std::move(items_);
  }

 private:
  int add_value(Id node, int place) {
    items_.values.push_back({graph_[node].type, place, node});
    return static_cast<int>(items_.values.size()) - 1;
  }

  void add(Item item, std::vector<int> values) {
    for (const int value : values) items_.values[value].item = static_cast<int>(items_.list.size());
    item.values = std::move(values);
    items_.list.push_back(std::move(item));
  }

  void add_move(int target, Reading reading, Move::Kind kind = Move::Kind::read) {
    const Move move{kind, target, reading.access};
    add({.kind = Item::Kind::moves, .readings = {std::move(reading)}, .moves = {move}}, {target});
  }

  int leaf_store(Id id, int place) {
    const auto [entry, fresh] = staging_.leaves.try_emplace(id);
    if (!fresh) return entry->second;
    const Node& node = graph_[id];
    return entry->second = graph_.add(
               Store{node.op == Op::step ? Store::Role::step : Store::Role::constant, node.type, place,
                     node.number, node.cells ? node.cells : std::make_shared<const Bytes>(node.type.size)});
  }

  [[nodiscard]] bool is_stored(Id id) const {
    const Op op = graph_[id].op;
    return op == Op::input || op == Op::step || op == Op::constant ||
           (reader_.is_hoisted(id) && op != Op::fill && op != Op::empty);
  }

  [[nodiscard]] bool is_computed(Id id) const {
    const Op op = graph_[id].op;
    return !is_stored(id) && (op == Op::apply || op == Op::result || op == Op::update);
  }

  /// The output's array becomes the value's store if it can, and else gets a copy.
  void write(const ProgramOutput& output) {
    const Id id = output.value;
    const Node& node = graph_[id];
    const int place = graph_.stores[output.store].place;
    if (node.op == Op::empty || (node.op == Op::input && node.number == output.store)) return;
    const bool fuses = rules_.allows(Rule::fuse_shifts);
    const bool read_through =
        fuses && node.is_movement() && node.multi == 0 && !is_general_reshape(graph_, node);
    const bool alone = !reader_.is_needed(id) && outputs_.count(id) == 1;
    const bool lies_anywhere = node.is_movement() || node.op == Op::fill;
    ItemValue& value = items_.values[id];
    if (!is_stored(id) && !read_through && value.store < 0 &&
        (place == node.home || (alone && lies_anywhere))) {
      value.store = output.store;
      value.place = place;
      reader_.need(id);
      return;
    }
    const int copy = add_value(id, place);
    items_.values[copy].store = output.store;
    // A kernel takes in the work before it, and can write state in place. A move is faster by itself.
    const Id source = reader_.source_of(id);
    const bool stops_short = graph_[source].is_movement() && !is_stored(source);
    if (fuses && !stops_short && (output.when == When::each_step || is_computed(source))) {
      add(reader_.copying(id), {copy});
    } else {
      add_move(copy, reader_.moving(id, false));
    }
  }

  void visit(Id id) {
    const Node& node = graph_[id];
    if (node.multi != 0 && !reader_.is_hoisted(id)) return add_multi(id);
    if (!reader_.is_needed(id)) return;
    if (node.op != Op::map && is_stored(id)) return find_store(id);
    if (node.op == Op::result) {
      reader_.need(node.operands.front());
      results_[{node.operands.front(), node.number}] = id;
    } else if (node.op == Op::map) {
      std::vector<int> values;
      values.reserve(node.axis);
      for (Index i = 0; i < node.axis; ++i) {
        values.push_back(results_.contains({id, i}) ? results_[{id, i}] : add_value(id, node.home));
      }
      add(reader_.kernel(id), values);
    } else if (is_general_reshape(graph_, node)) {
      add_move(id, reader_.whole(node.operands.front()), Move::Kind::reshape);
    } else if (node.is_movement()) {
      add_move(id, reader_.moving(id, true));
    } else if (node.op == Op::reduce || node.op == Op::spread) {
      add_reduction(id);
    } else if (node.op == Op::update && !(box_of(node.slices) && rules_.allows(Rule::fuse_operators))) {
      add_update(id);
    } else {
      add(reader_.kernel(id), {id});
    }
  }

  void find_store(Id id) {
    const Node& node = graph_[id];
    int& store = items_.values[id].store;
    if (node.op == Op::input) {
      store = static_cast<int>(node.number);
    } else if (node.operands.empty()) {
      store = leaf_store(id, node.home);
    } else {
      const auto [entry, fresh] = staging_.kept.try_emplace(id);
      if (fresh) entry->second = graph_.add(Store{Store::Role::kept, node.type, node.home, id});
      store = entry->second;
    }
  }

  /// A multi-op that was not lowered stores all of its results, or none.
  void add_multi(Id id) {
    const std::vector<Id>& members = members_[graph_[id].multi];
    if (id != members.front() ||
        std::ranges::none_of(members, [&](Id member) { return reader_.is_needed(member); }))
      return;
    Item item{.kind = Item::Kind::moves};
    for (const Id member : members) {
      Reading& reading = item.readings.emplace_back(reader_.moving(member, true));
      reading.operand = id;
      item.moves.push_back({Move::Kind::read, member, reading.access});
    }
    add(std::move(item), members);
  }

  void add_update(Id id) {
    const Node& node = graph_[id];
    Item item{.kind = Item::Kind::moves,
              .readings = {reader_.whole(node.operands[0]), reader_.whole(node.operands[1])}};
    item.moves = {{box_of(node.slices) ? Move::Kind::around : Move::Kind::read, id, item.readings[0].access,
                   node.slices},
                  {Move::Kind::into, id, item.readings[1].access, node.slices}};
    add(std::move(item), {id});
  }

  void add_reduction(Id id) {
    const Node& node = graph_[id];
    Tables& tables = *graph_.tables;
    const Id operand = node.operands.front();
    const Reduction reduction{node.code, node.type, node.axis, node.op == Op::spread,
                              node.number != any_order};
    const int place = node.number >= 0 ? static_cast<int>(node.number)
                                       : place_to_reduce(tables, reduction, graph_[operand].home);
    const int lands = reduction.spread ? place : tables.place(reduced(tables[place], node.axis));
    const auto reading_of = [&](int value) {
      return Reading{.value = value, .access = Access::identity(tables[items_.values[value].place].shape())};
    };
    const int result = lands == node.home ? id : add_value(id, lands);
    if (result != id) add_move(id, reading_of(result));
    const Reading given = reader_.whole(operand);
    const int source = place == graph_[operand].home ? operand : add_value(operand, place);
    add({.kind = Item::Kind::reduction, .readings = {reading_of(source)}, .reduction = reduction}, {result});
    if (source != operand) add_move(source, given);
  }

  Staging& staging_;
  Graph& graph_;
  Rulebook& rules_;
  ItemReader reader_;
  std::vector<std::vector<Id>> members_;
  std::multimap<Id, ProgramOutput> outputs_;
  std::map<std::pair<Id, Index>, Id> results_;
  Items items_;
};

}  // namespace

Items items_of(Staging& staging, Rulebook& rules, std::span<const ProgramOutput> outputs, bool hoisting) {
  return ItemMaker(staging, rules, outputs, hoisting).make();
}

}  // namespace selvage::detail
