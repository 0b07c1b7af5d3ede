#pragma once

#include "compiler/procedure/fetches.hpp"
#include "exchange/flight.hpp"
#include "kernels/sweep/backend.hpp"

namespace selvage::detail {

/// What the exchanges of one plan share.
struct ExchangeSetting {
  const char* call;
  std::shared_ptr<Context> context;
  Space space = default_space();   ///< where the stores lie
  bool may_be_direct = true;       ///< as for a `Route`
  bool stays_on_instance = false;  ///< likewise
};

/// Where an exchange puts its patches.
struct PatchMemory {
  Arena& arena;
  int slot;
  bool is_kept;  ///< otherwise they are for the sweeps of the exchange's own round
};

/// One exchange of a plan, ready to run on one rank.
class BoundExchange {
 public:
  /// Tells `site` where the patches of its loads lie.
  BoundExchange(const ExchangeSetting& setting, std::uint64_t signature, const Exchange& exchange,
                Scheduler& scheduler, SweepSite& site, PatchMemory memory);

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

  [[nodiscard]] Placement placement(const Layout& layout);
  void add_constants(const Tables& tables, const Fetch& fetch, Transfer& transfer, int number);

  std::shared_ptr<Route> route_;
  std::vector<int> slots_;  ///< the plan's, for each of the route's
  std::vector<Constant> constants_;
};

}  // namespace selvage::detail
