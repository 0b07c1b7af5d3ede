// Buffer assignment: where each store lies on one rank.
#pragma once

#include "base/arena.hpp"
#include "compiler/lower/planner.hpp"
#include "kernels/copy/host_task.hpp"
#include "kernels/copy/layout.hpp"
#include "kernels/device/memory.hpp"
#include "kernels/device/queue.hpp"

namespace selvage::detail {

/// The strides, in bytes, of the borrowed stores that are not dense.
using StoreStrides = std::map<StoreId, Point>;

/// A plan's memory. Each store but a view is a slot. Their twins follow, and then the two below. Temporary
/// stores that are never in use together share their memory.
class Buffers {
 public:
  Buffers(const LoweredProgram& program, int rank, const StoreStrides& strides);

  [[nodiscard]] int kept_slot() const { return static_cast<int>(slots_.size()) - 2; }
  [[nodiscard]] int scratch_slot() const { return static_cast<int>(slots_.size()) - 1; }

  [[nodiscard]] int twin_slots() const { return static_cast<int>(graph_.stores.size()); }

  /// Gives a store that is no view a twin, with the same strides.
  void add_twin(StoreId store);
  void swap_with_twin(StoreId store) {
    std::swap(slots_[index_of(store)], slots_[index_of(store) + twin_slots()]);
  }

  /// Memory that lasts for a whole run is taken from here, and lies in the kept slot.
  [[nodiscard]] Arena& kept() { return kept_; }

  /// Allocates, with that much in the scratch slot, and writes the constants.
  void allocate(Index scratch_bytes);

  [[nodiscard]] Index bytes() const { return bytes_; }
  [[nodiscard]] Slots slots() const { return slots_.data(); }
  [[nodiscard]] const std::vector<std::byte*>& all_slots() const { return slots_; }
  [[nodiscard]] const IdVector<StoreId, Layout>& layouts() const { return layouts_; }

  /// Where this rank's first cell of a store lies.
  [[nodiscard]] std::byte* address(StoreId store) const {
    return slots_[layouts_[store].address.slot] + layouts_[store].address.offset;
  }

  [[nodiscard]] std::byte* twin_address(StoreId store) const {
    return slots_[layouts_[store].address.slot + twin_slots()] + layouts_[store].address.offset;
  }

  /// Gives a borrowed store the address of its first cell. True if that is a change.
  bool bind(StoreId store, std::byte* cells) {
    return std::exchange(slots_[index_of(store)], cells) != cells;
  }

  /// Writes all of a store from host memory, in the order of `queue`.
  void write(const Queue& queue, StoreId store, const void* cells) const;

  [[nodiscard]] bool counts_steps() const { return !steps_.empty(); }

  /// Writes the number that `step()` gives.
  void set_step(const Queue& queue, Index step) const;

  /// The `per_step` stores lie in one frame of this size. A copy of it follows for each step of a block.
  [[nodiscard]] Index step_bytes() const { return frame_.size(); }
  void save_frame(const Queue& queue, Index step) const;
  void restore_frame(const Queue& queue, Index step) const;

 private:
  [[nodiscard]] Layout layout_of(StoreId id, int rank) const;

  [[nodiscard]] Index size_of(StoreId id) const;
  void assign_temporaries(const Procedure& procedure);

  const Graph& graph_;
  IdVector<StoreId, Layout> layouts_;
  IdVector<StoreId, Index> offsets_;  ///< -1 for a store that is borrowed or unused
  std::map<StoreId, Index> twins_;    ///< their offsets in the kept slot
  std::vector<StoreId> steps_;
  Arena kept_;
  Arena frame_;  ///< it comes first in the kept slot
  Index temporary_bytes_ = 0;
  Index bytes_ = 0;
  DeviceBuffer memory_;
  std::vector<std::byte*> slots_;
};

}  // namespace selvage::detail
