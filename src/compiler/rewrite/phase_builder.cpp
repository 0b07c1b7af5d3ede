// Rebuilds a graph from phases. It goes through the graph twice with the same code: backwards to learn which
// phases are needed, and forwards to add them.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/access.hpp"
#include "compiler/graph/recorder.hpp"
#include "compiler/rewrite/split.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

template <class Item>
std::vector<Item> without_axis(std::vector<Item> items, int axis) {
  if (axis >= 0) items.erase(items.begin() + axis);
  return items;
}

/// The sites that lie in a selection, as cells of it.
std::shared_ptr<const Sites> sites_in(const Sites& sites, const Selection& selection) {
  std::vector<Site> inside;
  for (const Site& site : sites.list) {
    std::vector<Index> cell;
    for (int a = 0; const Stride& slice : selection.slices) {
      if (const Index at = site.cell[a++]; slice.below(at + 1) > slice.below(at))
        cell.push_back(slice.below(at));
    }
    if (cell.size() == selection.slices.size())
      inside.push_back({without_axis(cell, selection.dropped), site.slot, site.bundle});
  }
  return Sites::of(std::move(inside));
}

class PhaseBuilder {
 public:
  PhaseBuilder(const Graph& old, const Splitting& splitting)
      : old_(old),
        tables_(*old.tables),
        splitting_(splitting),
        written_(old.written_stores()),
        graph_(old.without_nodes()),
        is_needed_whole_(old.size()),
        wholes_(old.size(), NodeId::none),
        phases_(old.size()) {}

  std::optional<Graph> run() {
    const PerNode<bool> alive = old_.live();
    for (const NodeId id : old_.nodes.ids()) is_needed_whole_[id] = alive[id] && old_[id].is_in_multi_op();
    static_cast<void>(outputs());
    for (const NodeId id : old_.nodes.ids() | std::views::reverse) {
      visit(id);
      if (added_ > most_added + 2 * std::ssize(old_.nodes)) return {};
    }
    is_adding_ = true;
    for (const NodeId id : old_.nodes.ids()) visit(id);
    graph_.outputs = outputs();
    return std::move(graph_);
  }

 private:
  static constexpr Index most_added = 20000;

  /// One phase of one node.
  struct Target {
    const Node& node;
    const Split& split;
    Point phase;
    Selection selection;
    GridId grid;
  };

  NodeId add(Node node) {
    ++added_;
    return is_adding_ ? graph_.nodes.add(std::move(node)) : NodeId::none;
  }
  NodeId add(const Target& target, Op op, std::vector<NodeId> operands) {
    return add({std::move(op), target.node.type, target.grid, std::move(operands)});
  }

  Target target_of(NodeId id, const Split& split, const Point& phase) {
    const Selection selection = split.selection(old_.shape(id), phase);
    return {old_[id], split, phase, selection, tables_.intern(selection.of(old_.grid(id)))};
  }

  StoreId view_of(StoreId store, const Selection& selection) {
    std::vector<std::pair<Selection, StoreId>>& known = views_[store];
    const auto found = std::ranges::find(known, selection, &std::pair<Selection, StoreId>::first);
    return found != known.end() ? found->second
                                : known.emplace_back(selection, graph_.add_view(store, selection)).second;
  }

  NodeId input_of(const Target& target) {
    const StoreId view = view_of(target.node.store(), target.selection);
    return add({op::Input{view}, target.node.type, graph_.stores[view].grid});
  }

  std::vector<Output> outputs() {
    std::vector<Output> all;
    for (const auto& [value, store, when] : old_.outputs) {
      const auto found = splitting_.of_stores.find(store);
      if (found == splitting_.of_stores.end()) {
        all.push_back({whole(value), store, when});
        continue;
      }
      const Split& split = found->second;
      for (const Point& phase : split.phases(old_.shape(value)))
        all.push_back(
            {part(value, split, phase), view_of(store, split.selection(old_.shape(value), phase)), when});
    }
    return all;
  }

  NodeId whole(NodeId id) {
    is_needed_whole_[id] = true;
    return wholes_[id];
  }

  NodeId part(NodeId id, const Split& split, const Point& phase) {
    if (split.is_whole()) return whole(id);
    if (splitting_.of_nodes[id] == split) return phases_[id][phase];
    const Target target = target_of(id, split, phase);
    const Node& node = target.node;
    if (node.is<op::Fill, op::Empty>()) return add(target, node.op, {});
    if (node.is<op::Input>() && !written_[node.store()] && tables_[target.grid].axes() > 0)
      return input_of(target);
    const NodeId slice = add({op::Slice{target.selection.slices},
                              node.type,
                              tables_.intern(sliced(old_.grid(id), target.selection.slices)),
                              {whole(id)}});
    return split.dropped < 0 ? slice : add(target, op::Reshape{}, {slice});
  }

  std::vector<NodeId> parts(NodeId id, const Split& split) {
    std::vector<NodeId> all;
    for (const Point& phase : split.phases(old_.shape(id))) all.push_back(part(id, split, phase));
    return all;
  }

  void visit(NodeId id) {
    const std::optional<Split>& split = splitting_.of_nodes[id];
    if (!split) {
      if (is_needed_whole_[id]) wholes_[id] = build_whole(id);
      return;
    }
    if (is_needed_whole_[id]) static_cast<void>(parts(id, *split));
    for (auto& [phase, made] : phases_[id]) made = build_phase(target_of(id, *split, phase));
    if (!is_needed_whole_[id]) return;
    op::Interleave interleave;
    for (const Point& phase : split->phases(old_.shape(id)))
      interleave.selections.push_back(split->selection(old_.shape(id), phase));
    wholes_[id] = add({std::move(interleave), old_[id].type, old_[id].grid, parts(id, *split)});
  }

  NodeId build_whole(NodeId id) {
    Node node = old_[id];
    const std::optional<Split>& split = splitting_.of_operands[id];
    if (!split) {
      for (NodeId& operand : node.operands) operand = whole(operand);
      return add(std::move(node));
    }
    if (node.is<op::Slice>()) {
      const Split none = Split::whole(split->factors.axes());
      return slice_phase(target_of(id, none, Point::filled(none.factors.axes(), 0)), *split);
    }
    std::vector<NodeId> operands = parts(node.operands.front(), *split);
    if (node.is<op::AllReduce>()) {
      for (const NodeId other : node.operands | std::views::drop(1)) operands.push_back(whole(other));
    }
    const auto* reduce = node.as<op::Reduce>();
    if (reduce == nullptr) return add({node.op, node.type, node.grid, operands});
    if (reduce->code == Operator::add && reduce->exact && node.type.rounds())
      return add({op::Sum{}, node.type, node.grid, operands});
    NodeId total = operands.front();
    for (const NodeId lane : operands | std::views::drop(1))
      total = add({op::Apply{reduce->code}, node.type, node.grid, {total, lane}});
    return total;
  }

  NodeId build_phase(const Target& target) {
    const Node& node = target.node;
    if (node.is<op::Input>()) return input_of(target);
    const std::vector<Split> splits = operand_splits(old_, node, target.split).value();
    if (node.is<op::Shift, op::Pad>()) return shift_phase(target, splits.front());
    if (node.is<op::Slice>()) return slice_phase(target, splits.front());
    if (node.is<op::Update>()) return update_phase(target, splits[1]);
    if (node.is_movement()) return rearranged_phase(target, splits.front());
    std::vector<NodeId> operands(splits.size());
    for (std::size_t i = 0; i < splits.size(); ++i)
      operands[i] = part(node.operands[i], splits[i], target.phase);
    Op op = node.op;
    std::visit(
        [&](auto& some) {
          if constexpr (requires { some.sites; })
            some.sites = some.sites ? sites_in(*some.sites, target.selection) : nullptr;
        },
        op);
    return add(target, std::move(op), std::move(operands));
  }

  NodeId slice_phase(const Target& target, const Split& theirs) {
    std::vector<Stride> slices = target.node.as<op::Slice>()->slices;
    Point phase = target.phase;
    for (int a = 0; a < phase.axes(); ++a) {
      const Index first = slices[a].start + slices[a].step * target.phase[a];
      phase[a] = first % theirs.factors[a];
      if (theirs.factors[a] > 1) slices[a] = {first / theirs.factors[a], 1, target.selection.slices[a].count};
    }
    return add(target, op::Slice{without_axis(slices, theirs.dropped)},
               {part(target.node.operands.front(), theirs, phase)});
  }

  NodeId update_phase(const Target& target, const Split& of_part) {
    const NodeId base = part(target.node.operands[0], target.split, target.phase);
    std::vector<Stride> slices = target.node.as<op::Update>()->slices;
    Point phase = target.phase;
    for (int a = 0; a < phase.axes(); ++a) {
      const auto [start, step, count] = slices[a];
      const Index factor = target.split.factors[a];
      if (factor == 1) continue;
      phase[a] = (target.phase[a] - start) / step;
      if (a != of_part.dropped) phase[a] = modulo(phase[a], of_part.factors[a]);
      if ((target.phase[a] - start) % step != 0 || phase[a] < 0 || phase[a] >= count) return base;
      slices[a] = {(start + step * phase[a]) / factor, 1, ceil_div(count - phase[a], of_part.factors[a])};
    }
    return add(target, op::Update{without_axis(slices, of_part.dropped)},
               {base, part(target.node.operands[1], of_part, phase)});
  }

  /// A broadcast, a transpose, or a reshape that only adds or removes axes of one cell.
  NodeId rearranged_phase(const Target& target, const Split& theirs) {
    const Node& node = target.node;
    Point phase;
    for (const AxisAccess& along :
         Access::identity(old_.shape(node)).through(old_, node).value_or(Access()).along)
      phase.push_back(along.axis >= 0 && along.step == 1 ? target.phase[along.axis] : 0);
    const NodeId x = part(node.operands.front(), theirs, phase);
    const auto* transpose = node.as<op::Transpose>();
    if (transpose == nullptr)
      return is_adding_ && graph_.shape(x) == tables_[target.grid].shape() ? x : add(target, node.op, {x});
    Point permutation = without_axis<Index>(transpose->permutation, target.split.dropped);
    for (Index& axis : permutation) axis -= theirs.dropped >= 0 && axis > theirs.dropped ? 1 : 0;
    return add(target, op::Transpose{permutation}, {x});
  }

  /// The cells of the target with the indices `run.to` and on along `axis`. They read `run.from` and on, a
  /// factor apart, of the operand as it is whole.
  NodeId run_of(const Target& target, const Split& theirs, int axis, const Run& run,
                const std::array<WallId, 2>& walls) {
    Target piece = target;
    piece.selection.slices[axis] = piece.selection.slices[axis].sliced({run.to, 1, run.count});
    piece.grid = tables_.intern(piece.selection.of(tables_[target.node.grid]));
    if (run.constant >= 0)
      return add(piece, op::Fill{std::make_shared<Bytes>(tables_[walls[run.constant]].cell)}, {});
    piece.phase[axis] = run.from % theirs.factors[axis];
    NodeId x = part(target.node.operands.front(), theirs, piece.phase);
    if (axis != theirs.dropped)
      x = add(piece, op::Slice{with_run(target, axis, run.from / theirs.factors[axis], run.count)}, {x});
    return run.negate ? add(piece, op::Apply{Operator::negate}, {x}) : x;
  }

  /// All cells of the target, but just those on one axis.
  static std::vector<Stride> with_run(const Target& target, int axis, Index start, Index count) {
    std::vector<Stride> slices;
    slices.reserve(target.selection.slices.size());
    for (const Stride& slice : target.selection.slices) slices.push_back({0, 1, slice.count});
    slices[axis] = {start, 1, count};
    return without_axis(slices, target.split.dropped);
  }

  NodeId shift_phase(const Target& target, const Split& theirs) {
    const NodeId x = target.node.operands.front();
    const auto* shift = target.node.as<op::Shift>();
    const auto [axis, before, walls] = shift != nullptr
                                           ? op::Pad{shift->axis, -shift->amount, {shift->wall, shift->wall}}
                                           : *target.node.as<op::Pad>();
    const Index extent = old_.shape(x)[axis];
    const Index factor = theirs.factors[axis];
    const AxisMap map = past_walls(tables_, extent, -before, walls[0], walls[1]);
    const auto cell = [&, axis = axis](Index j) {
      const Index i = target.phase[axis] + j * factor;
      Run run = map.runs(i, i + 1).front();
      run.to = j;
      return run;
    };
    if (axis == theirs.dropped) return run_of(target, theirs, axis, cell(0), walls);

    // Inside the walls, cell j is cell `j + amount` of one phase of the operand.
    const Index amount = floor_div(target.phase[axis] - before, factor);
    Point phase = target.phase;
    phase[axis] = modulo(phase[axis] - before, factor);
    const Index available = std::max<Index>(ceil_div(extent - phase[axis], factor), 0);
    const Index count = target.selection.slices[axis].count;
    const auto suits_phase = [&](WallId wall) {
      return factor == 1 ||
             (wall == WallId::periodic ? extent % factor == 0 : tables_[wall].kind == Wall::Kind::constant);
    };
    if (available > 0 && std::ranges::all_of(walls, suits_phase)) {
      const int along = axis - (theirs.dropped >= 0 && theirs.dropped < axis ? 1 : 0);
      const bool is_shift = available == count && walls[0] == walls[1];
      return add(target,
                 is_shift ? Op(least_shift(tables_, {along, amount, walls[0]}, count))
                          : op::Pad{along, -amount, walls},
                 {part(x, theirs, phase)});
    }
    NodeId result = add(target, op::Empty{}, {});
    for (Index j = 0; j < count;) {
      Run run = cell(j);
      if (j + amount >= 0 && j + amount < available) run.count = std::min(available - amount, count) - j;
      result = add(target, op::Update{with_run(target, axis, j, run.count)},
                   {result, run_of(target, theirs, axis, run, walls)});
      j += run.count;
    }
    return result;
  }

  const Graph& old_;
  Tables& tables_;
  const Splitting& splitting_;
  IdVector<StoreId, bool> written_;
  Graph graph_;
  bool is_adding_ = false;
  Index added_ = 0;
  PerNode<bool> is_needed_whole_;
  PerNode<NodeId> wholes_;
  PerNode<std::map<std::vector<Index>, NodeId>> phases_;
  std::map<StoreId, std::vector<std::pair<Selection, StoreId>>> views_;
};

}  // namespace

std::optional<Graph> in_phases(const Graph& graph, const Splitting& splitting) {
  return PhaseBuilder(graph, splitting).run();
}

}  // namespace selvage::detail
