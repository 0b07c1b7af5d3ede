#pragma once

#include <memory>

#include "comm/context/context.hpp"
#include "kernels/device/queue.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail {

/// One rank's part of a reduction, ready to run. In the traffic, all its rounds count as one exchange.
class Reducer {
 public:
  /// Not collective. All ranks must give the same `signature` for the same reduction.
  Reducer(const char* call, const std::shared_ptr<Context>& context, const Reduction& reduction,
          const Decomposition& source, std::uint64_t signature);
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  ~Reducer();

  /// Collective. `source` and `target` are dense shards in the default memory space. It allocates nothing.
  void run(const Queue& queue, const std::byte* source, std::byte* target);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace selvage::detail
