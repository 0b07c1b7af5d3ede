#include "compiler/lower/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "compiler/graph/printing.hpp"
#include "compiler/lower/sweep_builder.hpp"
#include "compiler/procedure/fetches.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// When work runs: after so many exchanges, and after so many local rounds since the last of those.
using Moment = std::pair<int, int>;

/// Sorts the moves and loads of one round into exchanges and fetches.
class ExchangeSorter {
 public:
  /// `readings` are the readings that the new part serves.
  Fetch& fetch_for(int source, int arrangement, std::span<const Reading* const> readings, bool remote,
                   const Rulebook& rules) {
    const Reading& first = *readings.front();
    const std::pair key = travels_alone(first, rules)           ? std::pair(0, first.operand)
                          : rules.allows(Rule::merge_exchanges) ? std::pair(2, 0)
                                                                : std::pair(1, source);
    Entry& entry = exchanges_[key].try_emplace({source, arrangement}, Entry{{source}}).first->second;
    entry.remote = entry.remote || remote;
    for (const Reading* reading : readings) {
      if (reading->recognizer) entry.operands[*reading->recognizer].insert(reading->operand);
    }
    return entry.fetch;
  }

  std::vector<Exchange> finish(const Graph& graph, Rulebook& rules) {
    std::vector<Exchange> result;
    for (auto& [key, entries] : exchanges_) {
      int remote = 0;
      Exchange& exchange = result.emplace_back();
      for (auto& named : entries) {
        Entry& entry = named.second;
        for (const auto& readers : entry.operands) {
          if (readers.second.size() < 2) continue;
          rules.fire(readers.first, [&] {
            return fmt::format("{} readings of {} become one", readers.second.size(),
                               store_text(graph, entry.fetch.source));
          });
        }
        remote += entry.remote ? 1 : 0;
        exchange.push_back(std::move(entry.fetch));
      }
      if (remote > 1 && rules.allows(Rule::merge_exchanges)) {
        rules.fire(Rule::merge_exchanges, [&] { return fmt::format("{} values share an exchange", remote); });
      }
    }
    return result;
  }

 private:
  struct Entry {
    Fetch fetch;
    bool remote = false;
    std::map<Rule, std::set<Id>> operands = {};
  };

  std::map<std::pair<int, int>, std::map<std::pair<int, int>, Entry>> exchanges_;
};

class RoundMaker {
 public:
  RoundMaker(Staging& staging, Rulebook& rules, Items items, bool deep)
      : staging_(staging),
        graph_(staging.graph),
        tables_(*graph_.tables),
        rules_(rules),
        items_(std::move(items)),
        grouping_(group_items(staging, rules, items_, deep)),
        ready_(items_.values.size()) {}

  Procedure make() {
    std::vector<int> order(grouping_.groups.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int group) { return grouping_.groups[group].level; });
    for (const int group : order) add_tasks(group);
    const Exchange commits = assign_stores();
    for (Task& task : tasks_) emit(task);
    Procedure procedure;
    for (auto& [moment, round] : rounds_) {
      round.exchanges = sorters_[moment].finish(graph_, rules_);
      procedure.push_back(std::move(round));
    }
    if (!commits.empty()) procedure.push_back({.exchanges = {commits}});
    return procedure;
  }

 private:
  /// A sweep, a reduction, or the moves of an item from `first` up to `past`.
  struct Task {
    int item = 0;
    std::size_t first = 0;
    std::size_t past = 0;
    std::optional<SweepDraft> draft = {};
    Moment moment = {};
    std::vector<int> reads = {};
    std::vector<int> writes = {};
  };

  [[nodiscard]] int place_of(int value) const { return items_.values[value].place; }
  [[nodiscard]] int store_of(int value) const { return items_.values[value].store; }

  [[nodiscard]] bool is_remote(const Item& item, std::size_t i) const {
    return detail::is_remote(tables_, item.moves[i], place_of(item.readings[i].value),
                             place_of(item.moves[i].target));
  }

  [[nodiscard]] bool is_remote(const SweepDraft& draft, int value) const {
    const SweepValue& load = draft.sweep.values[value];
    return load.is_loaded() && !draft.readings[value].front()->invariant &&
           detail::is_remote(tables_, draft.sweep.place, load, place_of(load.store));
  }

  void add_task(Task task, bool remote, Moment after = {}) {
    for (const int value : task.reads) after = std::max(after, ready_[value]);
    task.moment = remote ? Moment{after.first + 1, 0} : Moment{after.first, after.second + 1};
    for (const int value : task.writes) ready_[value] = task.moment;
    tasks_.push_back(std::move(task));
  }

  void add_tasks(int number) {
    const Group& group = grouping_.groups[number];
    const Item& item = items_.list[group.items.front()];
    Task task{.item = group.items.front()};
    bool remote = false;
    if (item.kind == Item::Kind::kernel) {
      task.draft = draft_sweep(tables_, rules_, items_, grouping_, number);
      Sweep& sweep = task.draft->sweep;
      for (int value = 0; value < std::ssize(sweep.values); ++value)
        remote = remote || is_remote(*task.draft, value);
      for_each_source(sweep, [&](int& value) { task.reads.push_back(value); });
      for (const Root& root : sweep.roots) task.writes.push_back(root.store);
      return add_task(std::move(task), remote);
    }
    task.writes = item.values;
    for (const Reading& reading : item.readings) task.reads.push_back(reading.value);
    Moment after;
    if (item.moves.size() == 2 && item.moves[0].kind == Move::Kind::read &&
        item.moves[1].kind == Move::Kind::into) {
      // A part with gaps is laid over a copy of all the old cells.
      add_task({task.item, 0, 1, {}, {}, {task.reads[0]}, task.writes}, is_remote(item, 0));
      after = tasks_.back().moment;
      task.first = 1;
    }
    task.past = item.moves.size();
    for (std::size_t i = task.first; i < task.past; ++i) remote = remote || is_remote(item, i);
    add_task(std::move(task), remote, after);
  }

  /// Whether `reader` is done with a store's old cells before `writer` overwrites them. A sweep sees to that
  /// for its own loads, and moves have read their cells when the sweeps of their round start.
  [[nodiscard]] static bool comes_before(const Task& reader, const Task& writer) {
    return reader.moment < writer.moment ||
           (writer.draft && reader.moment == writer.moment && (&reader == &writer || reader.past > 0));
  }

  /// State that is still read after its new value is ready goes through a copy, by the moves that it returns.
  Exchange assign_stores() {
    std::multimap<int, const Task*> readers;
    for (const Task& task : tasks_) {
      for (const int value : std::set(task.reads.begin(), task.reads.end())) {
        if (items_.values[value].item < 0) readers.emplace(store_of(value), &task);
      }
    }
    Exchange commits;
    for (const Task& task : tasks_) {
      for (const int number : task.writes) {
        ItemValue& value = items_.values[number];
        const int output = value.store;
        const auto [first, past] = readers.equal_range(output);
        if (output >= 0 &&
            std::all_of(first, past, [&](const auto& reader) { return comes_before(*reader.second, task); }))
          continue;
        value.store = graph_.add(Store{Store::Role::temporary, value.type, value.place, value.node});
        if (output < 0) continue;
        const Shape& shape = tables_[value.place].shape();
        commits.push_back(
            {value.store, {{Move::Kind::read, output, Access::identity(shape), {}, box_of(shape)}}});
      }
    }
    return commits;
  }

  void emit(Task& task) {
    Round& round = rounds_[task.moment];
    ExchangeSorter& sorter = sorters_[task.moment];
    const Item& item = items_.list[task.item];
    if (task.draft) return emit(*task.draft, round, sorter);
    if (item.kind == Item::Kind::reduction) {
      round.reductions.push_back(
          {item.reduction, store_of(task.reads.front()), store_of(task.writes.front())});
    }
    for (std::size_t i = task.first; i < task.past; ++i) {
      const Reading* reading = &item.readings[i];
      Move move = item.moves[i];
      move.target = store_of(move.target);
      move.demand = grouping_.members[task.item].demand;
      const int arrangement = move.kind == Move::Kind::reshape ? -1 - move.target : added_axes(move);
      sorter.fetch_for(store_of(reading->value), arrangement, {&reading, 1}, is_remote(item, i), rules_)
          .moves.push_back(std::move(move));
    }
  }

  void emit(const SweepDraft& draft, Round& round, ExchangeSorter& sorter) {
    const auto sweep = std::make_shared<Sweep>(draft.sweep);
    for_each_source(*sweep, [&](int& value) { value = store_of(value); });
    for (Root& root : sweep->roots) root.store = store_of(root.store);
    round.sweeps.push_back(sweep);
    for (int value = 0; value < std::ssize(sweep->values); ++value) {
      const int store = sweep->values[value].store;
      if (store < 0 || sweep->values[value].shape.empty()) continue;
      if (draft.readings[value].front()->invariant) {
        staging_.kept_loads.push_back({sweep, value});
      } else {
        sorter.fetch_for(store, 0, draft.readings[value], is_remote(draft, value), rules_)
            .loads.push_back({sweep, value});
      }
    }
  }

  Staging& staging_;
  Graph& graph_;
  const Tables& tables_;
  Rulebook& rules_;
  Items items_;
  Grouping grouping_;
  std::vector<Moment> ready_;
  std::vector<Task> tasks_;
  std::map<Moment, Round> rounds_;
  std::map<Moment, ExchangeSorter> sorters_;
};

}  // namespace

Procedure procedure_for(Staging& staging, Rulebook& rules, std::span<const ProgramOutput> outputs,
                        StagingOptions options) {
  return RoundMaker(staging, rules, items_of(staging, rules, outputs, options.hoisting), options.deep).make();
}

Round round_of_kept_loads(const Staging& staging) {
  std::map<int, std::vector<Load>> by_store;
  for (const Load& load : staging.kept_loads) by_store[load.sweep->values[load.value].store].push_back(load);
  Exchange exchange;
  for (auto& [store, loads] : by_store) exchange.push_back({store, {}, std::move(loads)});
  return {.exchanges = {std::move(exchange)}};
}

}  // namespace selvage::detail
