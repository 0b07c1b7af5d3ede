#include "compiler/procedure/procedure.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace selvage::detail {

namespace {

/// What is wrong with a sweep, or null.
const char* fault_in(const Graph& graph, const Sweep& sweep) {
  const SweepBody& body = *sweep.body;
  const auto fits = [&](ValueId id, StoreId store) {
    return body.values[id].type == graph.stores[store].type &&
           body.values[id].shape == graph.grid(store).shape();
  };
  IdVector<ValueId, bool> defined(body.values.size());
  for (const ValueId id : body.values.ids()) {
    defined[id] = body.values[id].store != StoreId::none;
    if (defined[id] && !fits(id, body.values[id].store)) return "a load does not fit its store";
  }
  for (const Kernel& kernel : body.kernels) {
    for (const Argument& argument : kernel.arguments) {
      if (argument.kind == Argument::Kind::cells && !defined[argument.value])
        return "a kernel reads a value before it is made";
    }
    for (const ValueId result : kernel.results) defined[result] = true;
  }
  if (!std::ranges::all_of(
          body.roots, [&](const Root& root) { return defined[root.value] && fits(root.value, root.store); }))
    return "a root does not fit its store";
  return sweep.count == 1 || body.can_repeat()
             ? nullptr
             : "a sweep repeats a body whose state has the wrong boundaries";
}

}  // namespace

void Round::for_each_store(const std::function<void(StoreId, bool)>& visit) const {
  for (const bool written : {false, true}) {
    for (const Fetch& fetch : exchanges | std::views::join) {
      if (!written) visit(fetch.source, false);
      for (const Move& move : written ? fetch.moves : std::span<const Move>()) visit(move.target, true);
    }
    for (const StoredReduction& stored : reductions) {
      visit(written ? stored.target : stored.source, written);
      if (!written && stored.index != StoreId::none) visit(stored.index, false);
    }
    for (const Total& total : totals) {
      for (const StoreId store : written ? std::span(&total.target, 1) : total.partials)
        visit(store, written);
    }
    for (const auto& sweep : sweeps) {
      if (written) {
        for (const Root& root : sweep->body->roots) visit(root.store, true);
        continue;
      }
      for (const StoreId scalar : sweep->body->scalars) visit(scalar, false);
      for (const Level& level : sweep->levels) {
        if (level.is_loaded()) visit(level.value->store, false);
      }
    }
  }
}

void verify(const char* pass, const Graph& graph, const Procedure& procedure) {
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) fail("{}: {}", pass, fault);
  };
  const auto require_pair = [&](StoreId source, StoreId target, bool dense) {
    require(graph.stores[source].type == graph.stores[target].type, "cells move to a store of another type");
    require(!dense || (graph.stores[source].is_dense && graph.stores[target].is_dense),
            "a store must be dense");
  };
  IdVector<StoreId, bool> written(graph.stores.size());
  for (const Round& round : procedure) {
    round.for_each_store([&](StoreId given, bool writes) {
      const StoreId store = graph.owner(given);
      require(writes || written[store] || graph.stores[store].role != Store::Role::temporary,
              "a temporary store is read before it is written");
      if (writes) written[store] = true;
    });
    for (const Fetch& fetch : round.exchanges | std::views::join) {
      for (const Move& move : fetch.moves)
        require_pair(fetch.source, move.target, move.kind == Move::Kind::reshape);
    }
    for (const StoredReduction& stored : round.reductions)
      require_pair(stored.source, stored.target, stored.index == StoreId::none);
    for (const auto& sweep : round.sweeps) {
      const char* fault = fault_in(graph, *sweep);
      require(fault == nullptr, fault);
    }
  }
}

}  // namespace selvage::detail
