// Blocks of a GPU run in any order, so a sweep there cannot write over cells that other blocks read. It
// writes to the store's twin, which then takes the store's place. After an even number of sweeps the cells
// are at home.
#pragma once

#include <set>

#include "kernels/copy/movable_copy.hpp"
#include "kernels/sweep/backend.hpp"
#include "runtime/buffers.hpp"

namespace selvage::detail {

class Twins {
 public:
  /// Both must outlive it.
  Twins(const Graph& graph, Buffers& buffers) : graph_(graph), buffers_(buffers) {}

  /// Call this for every sweep, and then `assign`, before the buffers are allocated.
  void add(const Sweep& sweep, const BoundSweep& bound);
  void assign();

  /// Whether the sweep needs no copy after it.
  [[nodiscard]] bool only_alternates(const BoundSweep& bound) const;

  /// Makes the cells that a sweep has written to twins those of their stores.
  void take_over(const Queue& queue, const BoundSweep& bound);

  /// Moves all cells back to their own stores, at the end of a run.
  void bring_home(const Queue& queue);

 private:
  struct Handover {
    std::vector<StoreId> alternated;
    /// A twin cannot take a store's place if only a part of it was written, or if some sweep keeps its
    /// address.
    std::vector<StoreId> copied;
  };

  void copy_from_twin(const Queue& queue, StoreId store);

  const Graph& graph_;
  Buffers& buffers_;
  std::map<const BoundSweep*, Handover> handovers_;
  std::map<StoreId, MovableCopy> copies_;
  std::set<StoreId> pinned_;
  IdVector<StoreId, bool> is_away_;
};

}  // namespace selvage::detail
