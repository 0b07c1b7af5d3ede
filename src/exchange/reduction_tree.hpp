#pragma once

#include <memory>
#include <vector>

#include "exchange/flight.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail {

/// What the reductions of one plan share.
struct ReductionSetting {
  const char* call;
  std::shared_ptr<Context> context;
  std::uint64_t signature;  ///< all ranks must give the same for the same reduction

  /// Where their kernels run.
  [[nodiscard]] Space space() const {
    return context->settings().stage_all ? Space::device : default_space();
  }
};

/// The messages in which one rank's partial results are merged with those of others. In the traffic, they all
/// count as one exchange.
class ReductionTree {
 public:
  ReductionTree() = default;

  /// Not collective.
  ReductionTree(const ReductionSetting& setting, std::span<const ReductionRound> rounds, Index bytes);

  [[nodiscard]] bool empty() const { return rounds_.empty(); }

  /// Collective. `merge(others)` must add those partial results to this rank's own.
  template <class Merge>
  void run(const Queue& queue, std::byte* partials, const Merge& merge) const {
    for (const auto& [route, merges] : rounds_) {
      const Flight::Handle flight = Flight::of(route, queue.instance());
      flight->bind(0, partials);
      flight->bind(1, merges ? received_.data() : partials);
      flight->run();
      if (merges) merge(received_.data());
    }
  }

 private:
  struct Round {
    std::shared_ptr<Route> route;
    bool merges;
  };

  std::vector<Round> rounds_;
  DeviceBuffer received_;
};

}  // namespace selvage::detail
