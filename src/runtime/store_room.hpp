#pragma once

#include "base/arena.hpp"
#include "compiler/lower/blueprint.hpp"
#include "kernels/copy/host_task.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// A plan's memory on one rank. Its slots are the stores, and then the two below. Temporary stores that are
/// never in use together share their memory.
class StoreRoom {
 public:
  StoreRoom(const Blueprint& blueprint, int rank);

  [[nodiscard]] int kept_slot() const { return static_cast<int>(slots_.size()) - 2; }
  [[nodiscard]] int scratch_slot() const { return static_cast<int>(slots_.size()) - 1; }

  /// What lasts for a whole run is taken from here, and lies in the kept slot.
  [[nodiscard]] Shelf& kept() { return kept_; }

  /// Allocates, with so much in the scratch slot, and writes the constants.
  void allocate(Index scratch_bytes);

  [[nodiscard]] Index bytes() const { return bytes_; }
  [[nodiscard]] Slots slots() const { return slots_.data(); }
  void bind(int store, std::byte* cells) { slots_[store] = cells; }

  /// Writes all of a store from host memory, in the order of `queue`.
  void write(const Queue& queue, int store, const void* cells) const;

  /// Makes the stores of `step()` count from there.
  void set_step(const Queue& queue, Index step) const;

 private:
  [[nodiscard]] Index size_of(int store) const;
  void place_temporaries(const Procedure& procedure);

  const Graph& graph_;
  int rank_;
  std::vector<Index> offsets_;  ///< -1 for a store that is the caller's, or unused
  std::vector<int> steps_;
  Shelf kept_;
  Index temporary_bytes_ = 0;
  Index bytes_ = 0;
  DeviceBuffer memory_;
  std::vector<std::byte*> slots_;
};

/// Calls `visit(store)` for each store that a round reads or writes, and for some more than once.
template <class Visit>
void for_each_store(const Round& round, const Visit& visit) {
  for (const Exchange& exchange : round.exchanges) {
    for (const Fetch& fetch : exchange) {
      visit(fetch.source);
      for (const Move& move : fetch.moves) visit(move.target);
    }
  }
  for (const auto& sweep : round.sweeps) {
    for_each_source(*sweep, visit);
    for (const Root& root : sweep->roots) visit(root.store);
  }
  for (const StoredReduction& stored : round.reductions) {
    visit(stored.source);
    visit(stored.target);
  }
}

}  // namespace selvage::detail
