#pragma once

#include "compiler/procedure/fetches.hpp"
#include "exchange/flight.hpp"
#include "kernels/interpreter/sweeper.hpp"

namespace selvage::detail {

/// Where an exchange's patches go.
struct PatchRoom {
  Shelf& shelf;
  int slot;
  bool is_kept;
};

/// One exchange of a plan, made ready to run on one rank.
class Courier {
 public:
  /// Tells `site` where the patches of its loads lie.
  Courier(const char* call, const std::shared_ptr<Context>& context, std::uint64_t signature,
          const Exchange& exchange, Scheduler& scheduler, SweepSite& site, PatchRoom room);

  /// Whether this rank has nothing to do in it.
  [[nodiscard]] bool is_idle() const { return route_ == nullptr; }

  [[nodiscard]] Flight::Handle start(Slots slots, const void* instance) const;

 private:
  /// A wall's constant, and where a transfer wants it.
  struct Constant {
    int transfer;
    Index offset;
    const Bytes* cell;
  };

  [[nodiscard]] Placement placement(Address address, const ShardView& view, CellType type);
  void add_constants(const Tables& tables, const Fetch& fetch, Transfer& transfer, int number);

  std::shared_ptr<Route> route_;
  std::vector<int> slots_;  ///< the plan's, for each of the route's
  std::vector<Constant> constants_;
};

}  // namespace selvage::detail
