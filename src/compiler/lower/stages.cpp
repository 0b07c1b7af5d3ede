// From a graph to a pipeline. The nodes are visited from the last to the first, so that all users of a node
// are known when its turn comes.
#include <algorithm>

#include "base/thresholds.hpp"
#include "compiler/lower/kernel_builder.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

/// Whether its cells are those of its operand in another row-major shape, which no access describes.
bool is_general_reshape(const Graph& graph, const Node& node) {
  return node.is<op::Reshape>() &&
         !differ_in_unit_axes(graph.shape(node), graph.shape(node.operands.front()));
}

/// Where a value must lie to be reduced: on its own grid, unless the partial results would dwarf its shards
/// there.
GridId grid_to_reduce(Tables& tables, const Reduction& reduction, GridId grid) {
  const Decomposition& source = tables[grid];
  if (reduction.axis < 0 || source.cuts(reduction.axis).blocks() == 1 || source.axes() == 1) return grid;
  const Index depth = std::max<Index>(source.cuts(reduction.axis).longest(), 1);
  const Index results = source.largest_shard() / depth;
  if (results <= thresholds.small_partial_bytes / reduction.partial_bytes() ||
      reduction.partial_bytes() <= depth * static_cast<Index>(reduction.type.size)) {
    return grid;
  }
  GridOptions options;
  for (int a = 0; a < source.axes(); ++a) options.ranks.push_back(a == reduction.axis ? 1 : 0);
  return tables.intern(Decomposition::choose(source.ranks(), source.shape(), options, tables.nodes));
}

class StageFinder {
 public:
  StageFinder(LoweringState& state, Rules& rules, std::span<const Output> outputs, Purpose purpose)
      : graph_(state.graph),
        rules_(rules),
        resolver_(state, rules, pipeline_, purpose),
        kernels_(state, rules, resolver_, outputs),
        multi_ops_(graph_.multi_ops) {
    for (const Output& output : outputs) outputs_.emplace(output.value, output);
    for (const NodeId id : graph_.nodes.ids()) {
      pipeline_.values[add_value(id, graph_[id].grid)].repeated = resolver_.repeated(id);
      if (graph_[id].is_in_multi_op()) multi_ops_[graph_[id].multi_op].push_back(id);
    }
  }

  Pipeline run() {
    for (const NodeId id : graph_.nodes.ids() | std::views::reverse) {
      for (auto [entry, past] = outputs_.equal_range(id); entry != past; ++entry) write(entry->second);
      visit(id);
    }
    return std::move(pipeline_);
  }

 private:
  StageValueId add_value(NodeId node, GridId grid) {
    return pipeline_.values.add({graph_[node].type, grid, node});
  }

  void add(Stage stage, std::vector<StageValueId> results) {
    stage.results = std::move(results);
    const StageId id = pipeline_.stages.add(std::move(stage));
    for (const StageValueId result : pipeline_.stages[id].results) pipeline_.values[result].stage = id;
  }

  void add_move(StageValueId result, const Use& use, Move::Kind kind = Move::Kind::read) {
    add({.kind = Stage::Kind::moves, .uses = {use}, .moves = {{kind, use.access}}}, {result});
  }

  /// The output's store becomes the value's own if it can, and otherwise gets a copy.
  void write(const Output& output) {
    const NodeId id = output.value;
    const Node& node = graph_[id];
    const Store store = graph_.stores[output.store];
    if (node.is<op::Empty>() || node.store() == output.store) return;
    const bool fuses = rules_.allows(Rule::fuse_shifts);
    const bool read_through =
        fuses && node.is_movement() && !node.is_in_multi_op() && !is_general_reshape(graph_, node);
    const bool alone = !resolver_.is_needed(id) && outputs_.count(id) == 1;
    const bool grid_suits = store.grid == node.grid || (alone && (node.is_movement() || node.is<op::Fill>()));
    const bool strides_suit =
        store.is_dense || (alone && !node.is<op::Reduce, op::SliceAt>() && !is_general_reshape(graph_, node));
    StageValue& value = pipeline_.values[Pipeline::value_of(id)];
    if (!resolver_.is_stored(id) && !read_through && !node.is<op::Unpack, op::Interleave>() &&
        value.store == StoreId::none && grid_suits && strides_suit) {
      value.store = output.store;
      value.grid = store.grid;
      return resolver_.need(id);
    }
    const StageValueId copy = pipeline_.values.add({node.type, store.grid, id, output.store});
    // A copy by a kernel can fuse with the work before it, and can write state in place. Alone, a move is
    // faster.
    const NodeId source = resolver_.source_of(id);
    const bool is_made = !resolver_.is_stored(source);
    const bool is_computed =
        is_made && graph_[source].is<op::Apply, op::Sum, op::Result, op::Update, op::Scatter>();
    if (fuses && !(is_made && graph_[source].is_movement()) && !graph_[source].is<op::Unpack>() &&
        (output.when == When::each_step || is_computed)) {
      add(kernels_.copying(id), {copy});
    } else {
      add_move(copy, resolver_.copied(id));
    }
  }

  void visit(NodeId id) {
    const Node& node = graph_[id];
    const StageValueId value = Pipeline::value_of(id);
    if (node.is_in_multi_op() && !resolver_.is_hoisted(id)) return add_multi_op(id);
    if (!resolver_.is_needed(id)) return;
    if (resolver_.is_stored(id)) {
      pipeline_.values[value].store = resolver_.store_of(id);
    } else if (const auto* result = node.as<op::Result>()) {
      resolver_.need(node.operands.front());
      results_[{node.operands.front(), result->index}] = value;
    } else if (const auto* map = node.as<op::Map>()) {
      std::vector<StageValueId> results(map->results);
      for (int i = 0; i < map->results; ++i)
        results[i] = results_.contains({id, i}) ? results_[{id, i}] : add_value(id, node.grid);
      Stage stage = kernels_.computing(id);
      if (map->results == 1 && lattices_.contains(id) &&
          std::ranges::count(stage.uses, Argument::Kind::position, &Use::kind) == 0)
        stage.kernel.lattice = lattices_[id];
      add(std::move(stage), results);
    } else if (is_general_reshape(graph_, node)) {
      const NodeId operand = node.operands.front();
      add_dense_user(operand, graph_[operand].grid,
                     [&](const Use& use) { add_move(value, use, Move::Kind::reshape); });
    } else if (const auto* across = node.as<op::AcrossSeams>()) {
      const Use use = resolver_.whole(node.operands.front());
      add({.kind = Stage::Kind::moves,
           .uses = {use},
           .moves = {{.kind = Move::Kind::seams, .access = use.access, .across = across->read}}},
          {value});
    } else if (is_view(id)) {
      add_view(id);
    } else if (node.is<op::Interleave>()) {
      add_interleave(id);
    } else if (node.is<op::AllReduce>()) {
      Stage total{.kind = Stage::Kind::total, .reduction = reduction_of(graph_[node.operands.front()])};
      for (const NodeId partial : node.operands) total.uses.push_back(resolver_.whole(partial));
      add(std::move(total), {value});
    } else if (node.is<op::SliceAt>()) {
      add_slice_at(id);
    } else if (node.is_movement()) {
      add_move(value, resolver_.moved_by(id));
    } else if (node.is<op::Reduce>()) {
      add_reduction(id);
    } else if (node.is<op::Update>() &&
               !(box_of(node.as<op::Update>()->slices) && rules_.allows(Rule::fuse_operators))) {
      add_update(id);
    } else {
      if (node.is<op::Partial>()) pipeline_.values[value].partial_bytes = reduction_of(node).partial_bytes();
      add(kernels_.computing(id), {value});
    }
  }

  /// Whether a value is read where the cells of its operand lie.
  [[nodiscard]] bool is_view(NodeId id) const {
    const Node& node = graph_[id];
    if (!node.is<op::Slice>()) return node.is<op::Unpack>();
    return rules_.allows(Rule::fuse_shifts) && !node.is_in_multi_op() &&
           !box_of(node.as<op::Slice>()->slices) &&
           pipeline_.values[Pipeline::value_of(id)].store == StoreId::none &&
           !graph_[node.operands.front()].is_movement();
  }

  void add_view(NodeId id) {
    Use parent = resolver_.whole(graph_[id].operands.front());
    StageValue& value = pipeline_.values[Pipeline::value_of(id)];
    value.parent = parent.value;
    if (const auto* slice = graph_[id].as<op::Slice>()) {
      value.selection = {slice->slices};
      parent.access = Access::identity(graph_.shape(id)).through(graph_, graph_[id]).value_or(parent.access);
      if (graph_[parent.operand].is<op::Result>() && kernels_.uses(parent.operand) == 1)
        lattices_[graph_[parent.operand].operands.front()] = slice->slices;
      value.grid = graph_.tables->intern(value.selection.of(graph_.grid(parent.operand)));
    }
    add({.kind = Stage::Kind::view, .uses = {parent}}, {Pipeline::value_of(id)});
  }

  /// Each part is written straight to its cells of the whole.
  void add_interleave(NodeId id) {
    const Node& node = graph_[id];
    const std::vector<Selection>& selections = node.as<op::Interleave>()->selections;
    Stage stage{.kind = Stage::Kind::view};
    for (std::size_t i = 0; i < selections.size(); ++i) {
      const StageValueId part =
          add_value(node.operands[i], graph_.tables->intern(selections[i].of(graph_.grid(id))));
      pipeline_.values[part].parent = Pipeline::value_of(id);
      pipeline_.values[part].selection = selections[i];
      stage.uses.push_back({.value = part, .access = Access::identity(graph_.shape(node.operands[i]))});
    }
    add(stage, {Pipeline::value_of(id)});
    for (std::size_t i = 0; i < selections.size(); ++i)
      add(kernels_.copying(node.operands[i]), {stage.uses[i].value});
  }

  void add_slice_at(NodeId id) {
    const Node& node = graph_[id];
    const Reduction reduction{.type = {node.type.size}, .axis = node.as<op::SliceAt>()->axis};
    const NodeId x = node.operands.front();
    const StageValueId result = landing(id, graph_.tables->intern(reduced(graph_.grid(x), reduction.axis)));
    const auto add_user = [&](const Use& source) {
      add({.kind = Stage::Kind::reduction,
           .uses = {source, resolver_.whole(node.operands[1])},
           .reduction = reduction},
          {result});
    };
    is_view(x) ? add_dense_user(x, graph_[x].grid, add_user) : add_user(resolver_.whole(x));
  }

  /// The value into which a reduction is made on the grid `lands`. If that is not its own, it is moved from
  /// there.
  StageValueId landing(NodeId id, GridId lands) {
    if (lands == graph_[id].grid) return Pipeline::value_of(id);
    const StageValueId result = add_value(id, lands);
    add_move(Pipeline::value_of(id), {.value = result, .access = Access::identity(graph_.shape(id))});
    return result;
  }

  /// A multi-op that was not lowered stores all of its results, or none.
  void add_multi_op(NodeId id) {
    const std::vector<NodeId>& members = multi_ops_[graph_[id].multi_op];
    if (id != members.front() ||
        std::ranges::none_of(members, [&](NodeId member) { return resolver_.is_needed(member); }))
      return;
    Stage stage{.kind = Stage::Kind::moves};
    std::vector<StageValueId> results;
    for (const NodeId member : members) {
      stage.uses.emplace_back(resolver_.moved_by(member)).operand = id;
      stage.moves.push_back({Move::Kind::read, stage.uses.back().access});
      results.push_back(Pipeline::value_of(member));
    }
    add(std::move(stage), results);
  }

  void add_update(NodeId id) {
    const std::vector<Stride>& slices = graph_[id].as<op::Update>()->slices;
    const Use base = resolver_.whole(graph_[id].operands[0]);
    const Use part = resolver_.whole(graph_[id].operands[1]);
    add({.kind = Stage::Kind::moves,
         .uses = {base, part},
         .moves = {{box_of(slices) ? Move::Kind::around : Move::Kind::read, base.access, slices},
                   {Move::Kind::into, part.access, slices}}},
        {Pipeline::value_of(id)});
  }

  /// Calls `add_user` with a use of `operand` that is dense and lies on `grid`. That may take a copy.
  void add_dense_user(NodeId operand, GridId grid, const std::function<void(const Use&)>& add_user) {
    const Use given = resolver_.whole(operand);
    const StoreId input = graph_[operand].store();
    const bool is_dense = input != StoreId::none ? graph_.stores[input].is_dense
                                                 : resolver_.repeated(operand) == 0 && !is_view(operand);
    if (grid == graph_[operand].grid && is_dense) return add_user(given);
    const StageValueId copy = add_value(operand, grid);
    add_user({.value = copy, .access = given.access});
    add_move(copy, given);
  }

  void add_reduction(NodeId id) {
    const Node& node = graph_[id];
    const op::Reduce& reduce = *node.as<op::Reduce>();
    Tables& tables = *graph_.tables;
    const Reduction reduction{reduce.code, node.type, reduce.axis, reduce.spread, reduce.exact};
    const GridId grid = reduce.operand_grid != GridId::none
                            ? reduce.operand_grid
                            : grid_to_reduce(tables, reduction, graph_[node.operands.front()].grid);
    const GridId lands = reduce.spread ? grid : tables.intern(reduced(tables[grid], reduce.axis));
    const StageValueId result = landing(id, lands);
    add_dense_user(node.operands.front(), grid, [&](const Use& use) {
      add({.kind = Stage::Kind::reduction, .uses = {use}, .reduction = reduction}, {result});
    });
  }

  Graph& graph_;
  Rules& rules_;
  Pipeline pipeline_;
  UseResolver resolver_;
  KernelBuilder kernels_;
  IdVector<MultiOpId, std::vector<NodeId>> multi_ops_;
  std::multimap<NodeId, Output> outputs_;
  std::map<std::pair<NodeId, int>, StageValueId> results_;  ///< of maps
  std::map<NodeId, std::vector<Stride>> lattices_;          ///< of maps
};

}  // namespace

Reduction reduction_of(const Node& partial) {
  const auto& [code, exact, sites, slots] = *partial.as<op::Partial>();
  return {.code = code, .type = sites ? CellType{partial.type.size * slots} : partial.type, .exact = exact};
}

Pipeline find_stages(LoweringState& state, Rules& rules, std::span<const Output> outputs, Purpose purpose) {
  return StageFinder(state, rules, outputs, purpose).run();
}

}  // namespace selvage::detail
