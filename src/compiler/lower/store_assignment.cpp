#include "compiler/lower/store_assignment.hpp"

#include <algorithm>
#include <set>

#include "compiler/graph/printing.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

struct Reader {
  const Task* task;
  bool is_direct;  ///< and not through a view

  /// Whether it is done with a store's old cells before `writer` overwrites them. A sweep sees to that for
  /// its own loads of the store, and moves have read their cells when the sweeps of their round start.
  [[nodiscard]] bool comes_before(const Task& writer) const {
    return task->moment < writer.moment || (writer.sweep && task->moment == writer.moment &&
                                            ((task == &writer && is_direct) || task->past_move > 0));
  }
};

class StoreAssigner {
 public:
  StoreAssigner(Graph& graph, Pipeline& pipeline, std::span<const Task> tasks)
      : graph_(graph),
        values_(pipeline.values),
        stages_(pipeline.stages),
        tasks_(tasks),
        readers_(values_.size()) {
    for (const Task& task : tasks) {
      for (const StageValueId id : std::set(task.reads.begin(), task.reads.end())) {
        const StageValueId owner = values_[id].parent != StageValueId::none ? values_[id].parent : id;
        readers_[owner].push_back({&task, owner == id});
        add_old_reader(id, {&task, true});
      }
      for (const StageValueId id : task.writes) writers_[id] = &task;
    }
  }

  Exchange run() {
    Exchange commits;
    for (const auto& [id, task] : writers_) {
      const StoreId output = values_[id].store;
      if (output == StoreId::none || is_free(output, *task)) continue;
      values_[id].store = StoreId::none;
      values_[id].repeated = graph_.stores[output].repeated;
      const Shape& shape = graph_.grid(output).shape();
      commits.push_back(
          {store_of(id), {{Move::Kind::read, Access::identity(shape), {}, output, box_of(shape)}}});
    }
    for (const Task& task : tasks_ | std::views::reverse) {
      for (const StageValueId id : task.sweep ? task.writes : std::span<const StageValueId>())
        donate(id, task);
    }
    for (const auto& [id, task] : writers_) static_cast<void>(store_of(id));
    return commits;
  }

 private:
  /// Notes a reader of the cells that a store has when the procedure starts.
  void add_old_reader(StageValueId id, Reader reader) {
    if (values_[id].stage == StageId::none) old_readers_.emplace(values_[id].store, reader);
    if (values_[id].parent != StageValueId::none) add_old_reader(values_[id].parent, {reader.task, false});
  }

  [[nodiscard]] bool is_free(StoreId store, const Task& writer) const {
    const auto [first, past] = old_readers_.equal_range(store);
    return std::all_of(first, past, [&](const auto& reader) { return reader.second.comes_before(writer); });
  }

  StoreId store_of(StageValueId id) {
    StageValue& value = values_[id];
    if (value.store != StoreId::none) return value.store;
    if (value.parent != StageValueId::none && !value.selection.slices.empty())
      return value.store = graph_.add_view(store_of(value.parent), value.selection);
    const bool is_unpacked = value.parent != StageValueId::none;
    const StoreId parent = is_unpacked ? store_of(value.parent) : StoreId::none;
    return value.store = graph_.stores.add({.role = is_unpacked ? Store::Role::view : Store::Role::temporary,
                                            .type = value.type,
                                            .grid = value.grid,
                                            .name = name_of(value.node),
                                            .is_dense = !is_unpacked && value.repeated == 0,
                                            .repeated = value.repeated,
                                            .partial_bytes = value.partial_bytes,
                                            .parent = parent});
  }

  /// If the sweep makes a result by updating one of an earlier sweep, which nothing else needs, the two get
  /// one store. The updates then cost only their parts.
  void donate(StageValueId result, const Task& sweep) {
    StageValueId base = result;
    while (values_[base].stage != StageId::none && (base == result || !writers_.contains(base))) {
      const Stage& stage = stages_[values_[base].stage];
      if (!stage.kernel.window || stage.uses.back().kind != Argument::Kind::cells ||
          stage.uses.back().value != Pipeline::value_of(stage.uses.back().operand))
        return;
      base = stage.uses.back().value;
    }
    StageValue& value = values_[base];
    if (!writers_.contains(base) || !writers_[base]->sweep || writers_[base] == &sweep ||
        value.store != StoreId::none || value.parent != StageValueId::none ||
        value.grid != values_[result].grid || values_[result].parent != StageValueId::none ||
        !std::ranges::all_of(readers_[base],
                             [&](const Reader& reader) { return reader.comes_before(sweep); }))
      return;
    const StoreId store = store_of(result);
    if (graph_.stores[store].role == Store::Role::per_step || graph_.stores[store].repeated != 0 ||
        !is_free(store, *writers_[base]))
      return;
    // Reductions and reshapes that read the base need it to be dense.
    if (graph_.stores[store].is_dense) value.store = store;
  }

  Graph& graph_;
  PerValue<StageValue>& values_;
  const IdVector<StageId, Stage>& stages_;
  std::span<const Task> tasks_;
  PerValue<std::vector<Reader>> readers_;
  std::multimap<StoreId, Reader> old_readers_;
  std::map<StageValueId, const Task*> writers_;
};

}  // namespace

Exchange assign_stores(Graph& graph, Pipeline& pipeline, std::span<const Task> tasks) {
  return StoreAssigner(graph, pipeline, tasks).run();
}

}  // namespace selvage::detail
