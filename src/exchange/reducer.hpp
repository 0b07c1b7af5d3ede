#pragma once

#include <memory>

#include "comm/context/context.hpp"
#include "kernels/device/queue.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail {

/// A reduction made ready to run on one rank. It counts as one exchange, however many rounds it has.
class Reducer {
 public:
  /// Not collective. `signature` is the same on every rank that means the same reduction.
  Reducer(const char* call, const std::shared_ptr<Context>& context, const Reduction& reduction,
          const Decomposition& source, std::uint64_t signature);
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  ~Reducer();

  /// Collective, and allocates nothing. Both are this rank's dense shards, in the default memory space.
  void run(const Queue& queue, const std::byte* source, std::byte* target);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace selvage::detail
