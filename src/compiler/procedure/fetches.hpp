// One rank's part in a procedure's exchanges.
#pragma once

#include <map>

#include "compiler/procedure/procedure.hpp"
#include "compiler/procedure/regions.hpp"

namespace selvage::detail {

/// What a rank sends, or several together.
struct Tally {
  Index exchanges = 0;
  Index messages = 0;
  Index bytes = 0;

  void add(const Tally& other, Index times = 1) {
    exchanges += times * other.exchanges;
    messages += times * other.messages;
    bytes += times * other.bytes;
  }
};

/// A dense shard, seen along the axes of a schedule.
struct ShardView {
  Point origin;
  Point strides;  ///< in cells
};

/// A fetch's schedule. Its needs are the moves and then the patches: dense boxes of other ranks' cells.
struct FetchSchedule {
  Schedule schedule;
  ShardView source;
  std::vector<ShardView> targets;
  std::vector<Box> patches;
};

class Scheduler {
 public:
  Scheduler(const Graph& graph, int rank) : graph_(graph), tables_(*graph.tables), rank_(rank) {}

  [[nodiscard]] FetchSchedule schedule(const Fetch& fetch);

  [[nodiscard]] Tally tally(const Exchange& exchange);
  [[nodiscard]] Tally tally(const StoredReduction& stored) const;
  [[nodiscard]] Tally tally(const Procedure& procedure);

 private:
  [[nodiscard]] const Decomposition& place_of(int store) const { return tables_[graph_.stores[store].place]; }
  [[nodiscard]] Need need_of(const Move& move, const Shape& source, ShardView& target) const;
  [[nodiscard]] Need need_of(const Load& load);

  const Graph& graph_;
  const Tables& tables_;
  int rank_;
  std::map<std::pair<const Sweep*, int>, std::vector<std::vector<Box>>> loaded_;  ///< by each rank
};

/// How many axes of a move's target are none of its source's. The moves of a fetch agree in that.
[[nodiscard]] int added_axes(const Move& move);

/// Whether cells are likely to travel. The answer is the same on every rank.
[[nodiscard]] bool is_remote(const Tables& tables, const Move& move, int source, int target);
[[nodiscard]] bool is_remote(const Tables& tables, int place, const SweepValue& load, int source);

}  // namespace selvage::detail
