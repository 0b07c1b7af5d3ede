// The interface between the runtime and whatever turns sweeps into loops.
#pragma once

#include <map>

#include "base/arena.hpp"
#include "compiler/procedure/cost_model.hpp"
#include "compiler/procedure/procedure.hpp"
#include "kernels/copy/host_task.hpp"
#include "kernels/copy/layout.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// The cells of other ranks that a load reads.
struct Patches {
  std::vector<Layout> layouts;
  bool are_kept = false;  ///< they have arrived before the sweep's round starts
};

/// Where one rank's sweeps find their cells. All addresses are offsets from slots.
struct SweepSite {
  const Graph& graph;
  int rank;
  const IdVector<StoreId, Layout>& stores;
  int scratch_slot;

  /// Step s of a block finds a `per_step` scalar `s + 1` times this many bytes after the store's address.
  Index step_bytes;

  /// The twin of a store has the same layout, in a slot that is so many further on.
  int twin_slots;

  std::map<Load, Patches> patches = {};
};

/// Whether a store has a copy for each step of the sweep, `step_bytes` apart.
[[nodiscard]] inline bool has_step_copies(const Graph& graph, const Sweep& sweep, StoreId store) {
  return sweep.count > 1 && graph.stores[store].role == Store::Role::per_step;
}

/// A sweep that is ready to run on one rank. Running it allocates nothing.
class BoundSweep {
 public:
  BoundSweep() = default;
  BoundSweep(const BoundSweep&) = delete;
  BoundSweep& operator=(const BoundSweep&) = delete;
  virtual ~BoundSweep() = default;

  /// Gives it the addresses of the site's slots. This may be repeated with others, while it is not running.
  virtual void attach(Slots slots) = 0;

  /// Does the work that needs no cells from the round's exchange. `poll`, if any, is called now and then.
  virtual void run_interior(const Queue& queue, void (*poll)()) const = 0;

  /// Does the rest, once the exchange has finished.
  virtual void run_rim(const Queue& queue) const = 0;

  /// Throws if a functor has read outside its stencil.
  virtual void check_guards() = 0;

  /// Whether it works out its addresses in `attach`. Otherwise it reads the slots each time that it runs.
  [[nodiscard]] virtual bool keeps_addresses() const { return true; }

  /// The stores whose new cells it writes to their twins.
  [[nodiscard]] virtual std::span<const StoreId> twinned() const { return {}; }

  /// Whether it is so small that `Backend::record` is worth it.
  [[nodiscard]] virtual bool is_bound_by_launches() const { return false; }
};

class Backend : public CostModel {
 public:
  /// Not collective. The working memory is taken from `scratch`, which lies in the site's scratch slot. The
  /// sweep and the back end must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<BoundSweep> bind(const SweepSite& site, const Sweep& sweep,
                                                         Arena& scratch) = 0;

  using Replay = std::function<void(const Queue&)>;

  /// Calls `run_sweeps`, which must run only sweeps that are bound by launches. They do no work then, but all
  /// of it each time that the result is called.
  [[nodiscard]] virtual Replay record(const std::function<void()>& /*run_sweeps*/) { return {}; }
};

}  // namespace selvage::detail
