// One rank's part in the exchanges of a procedure.
#pragma once

#include <map>

#include "compiler/procedure/procedure.hpp"
#include "compiler/procedure/regions.hpp"

namespace selvage::detail {

/// For each axis of a schedule, the axis of a store that it is, or -1.
using StoreAxes = std::vector<Decomposition::Axis>;

/// A fetch's schedule. Its needs are the moves, and then the patches. A reshape's has no `StoreAxes`, since
/// it counts cells in row-major order.
struct FetchSchedule {
  Schedule schedule;
  StoreAxes source;
  std::vector<StoreAxes> targets;
  std::vector<Box> patches;
};

/// What a rank will send, or several together.
struct PredictedTraffic {
  Index exchanges = 0;
  Index messages = 0;
  Index bytes = 0;

  void add(const PredictedTraffic& more, Index times = 1) {
    *this = {exchanges + times * more.exchanges, messages + times * more.messages,
             bytes + times * more.bytes};
  }
};

class Scheduler {
 public:
  Scheduler(const Graph& graph, int rank) : graph_(graph), tables_(*graph.tables), rank_(rank) {}

  [[nodiscard]] FetchSchedule schedule(const Fetch& fetch);

  /// What the rank will send.
  [[nodiscard]] PredictedTraffic traffic(const Exchange& exchange);
  [[nodiscard]] PredictedTraffic traffic(const StoredReduction& stored) const;
  [[nodiscard]] PredictedTraffic traffic(std::span<const Total> totals) const;
  [[nodiscard]] PredictedTraffic traffic(const Procedure& procedure);

 private:
  [[nodiscard]] Need need_of(const Move& move, const Shape& source, const StoreAxes& axes) const;
  [[nodiscard]] Need need_of(const Load& load);

  const Graph& graph_;
  const Tables& tables_;
  int rank_;
  std::map<std::pair<const Sweep*, int>, PerLevel<std::vector<Box>>> loaded_;  ///< by sweep and rank
};

/// How many axes of a move's target are none of its source's. All moves of a fetch have the same number.
[[nodiscard]] int added_axes(const Move& move);

/// Whether cells are likely to travel between ranks. The answer is the same on every rank.
[[nodiscard]] bool is_remote(const Tables& tables, const Move& move, GridId source, GridId target);
/// The same, for a load of the cells at the offsets `around` from the shards of the grid `reader`.
[[nodiscard]] bool is_remote(const Tables& tables, const BodyValue& load, const Box& around, GridId source,
                             GridId reader);

}  // namespace selvage::detail
