#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exchange/route.hpp"
#include "kernels/reduce/local_reduction.hpp"

namespace selvage::detail {

/// One rank's part of a reduction, ready to run. In the traffic, all its rounds count as one exchange.
class Reducer {
 public:
  /// Not collective. All ranks must give the same `signature` for the same reduction.
  Reducer(const char* call, const std::shared_ptr<Context>& context, const Reduction& reduction,
          const Decomposition& source, std::uint64_t signature);

  /// Collective. `source` and `target` are dense shards in the default memory space. It allocates nothing.
  void run(const Queue& queue, const std::byte* source, std::byte* target);

 private:
  struct Round {
    std::shared_ptr<Route> route;
    bool merges;
  };

  std::size_t zero_bytes_ = 0;  ///< a sum of no cells is +0, which is not the identity of floating sums
  bool has_target_ = false;
  std::optional<reducing::LocalReduction> local_;
  std::vector<Round> rounds_;
  DeviceBuffer received_;
};

}  // namespace selvage::detail
