#pragma once

#include "exchange/reducer.hpp"
#include "runtime/courier.hpp"
#include "runtime/store_room.hpp"

namespace selvage::detail {

/// A blueprint made ready to run on one rank. Plans and eager operations both run as one.
class Execution {
 public:
  /// Not collective. `signature` is the same on every rank that has the same blueprint.
  Execution(const char* call, const std::shared_ptr<Context>& context, Blueprint blueprint,
            std::vector<std::shared_ptr<const MapKernel>> functors, std::uint64_t signature);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  [[nodiscard]] const Blueprint& blueprint() const { return blueprint_; }
  [[nodiscard]] StoreRoom& room() { return room_; }
  [[nodiscard]] Queue& queue() { return queue_; }

  /// Sweeps keep the addresses that the stores have now. Without sweeps, stores may be bound anew for each
  /// run.
  void bind_sweeps();

  /// Collective, on `queue()`. Allocates nothing.
  void run(Index first_step, Index steps);

  /// Throws if a functor has read outside its stencil on this rank.
  void check_guards();

 private:
  struct BoundReducer {
    std::unique_ptr<Reducer> reducer;
    int source;
    int target;
  };

  struct BoundRound {
    std::vector<Courier> couriers;
    std::vector<Sweeper> sweepers;
    std::vector<BoundReducer> reducers;
  };

  void run(const BoundRound& round);

  const char* call_;
  std::shared_ptr<Context> context_;
  Blueprint blueprint_;
  std::vector<std::shared_ptr<const MapKernel>> functors_;
  StoreRoom room_;
  Queue queue_;
  std::map<const Procedure*, std::vector<BoundRound>> procedures_;
};

}  // namespace selvage::detail
