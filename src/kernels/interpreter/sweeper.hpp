#pragma once

#include <map>
#include <memory>

#include "base/arena.hpp"
#include "compiler/procedure/machine.hpp"
#include "compiler/procedure/sweep.hpp"
#include "kernels/interpreter/tile.hpp"

namespace selvage::detail {

struct TileSetting;

/// The cells of other ranks that a load reads.
struct Patches {
  std::vector<Layout> layouts;
  bool are_kept = false;  ///< they are there before the sweep's round starts
};

/// What the sweeps of a plan are made ready for, on one rank. A store's number is its slot.
struct SweepSite {
  const Graph& graph;
  const Machine& machine;
  int rank;
  Space space;
  int scratch_slot;
  std::span<const std::shared_ptr<const MapKernel>> functors;
  std::map<std::pair<const Sweep*, int>, Patches> patches = {};  ///< for each load
};

/// A sweep made ready to run on one rank. Running it allocates nothing.
class Sweeper {
 public:
  /// It takes what memory it needs from `scratch`, which lies in the site's scratch slot.
  Sweeper(const SweepSite& site, const Sweep& sweep, Shelf& scratch);

  /// Gives it the addresses of the site's slots.
  void bind(Slots slots);

  /// The work that needs no cells from the round's exchange. `poll`, if any, is called now and then.
  void run_early(const Queue& queue, void (*poll)()) const;

  void run_late(const Queue& queue) const;

  /// Throws if a functor has read outside its stencil.
  void check_guards();

 private:
  /// The sweep's own slots. Those of the site follow, as far as it uses them.
  enum Slot : std::uint8_t { ring_slot, wall_slot, first_borrowed };

  void describe(const SweepSite& site, TileSetting& setting);
  [[nodiscard]] Address borrow(Address address);
  void run_tiles(const Queue& queue, std::size_t first, std::size_t past, void (*poll)()) const;

  Space space_;
  std::vector<std::shared_ptr<const MapKernel>> chains_;
  std::vector<int> borrowed_;
  std::vector<std::byte> walls_;
  std::vector<Tile> tiles_;  ///< in turns of `lanes_`, each with rings of its own
  std::size_t early_ = 0;    ///< so many come first, and need nothing of the exchange
  std::size_t lanes_ = 1;
  Address rings_;
  Index ring_bytes_ = 0;
  PlaneLists lists_;
  CopyList seams_;
  std::vector<std::byte*> slots_;
  DeviceBuffer device_memory_;  ///< the slots, and the walls' constants
};

}  // namespace selvage::detail
