#pragma once

#include "kernels/copy/host_rows.hpp"

namespace selvage::detail {

/// The base addresses that copies' slots stand for.
using Slots = std::byte* const*;

/// A copy with its kernel chosen, to be run on one thread, whole or in parts.
class HostTask {
 public:
  HostTask(const Copy& copy, bool streaming);

  /// A task whose target is read straight away, and so should stay in the cache.
  [[nodiscard]] static HostTask into_cache(const Copy& copy);

  /// Takes on another copy too, if that has the same short rows and loops between the same slots.
  [[nodiscard]] bool take_twin(const Copy& other);

  void run(Slots slots) const {
    if (copy_.depth > 2) return run_rows(slots, 0, rows_, 0, copy_.row_bytes);
    kernel_(slots[copy_.to.slot] + copy_.to.offset, slots[copy_.from.slot] + copy_.from.offset, whole_);
  }

  /// Runs one of `parts` shares of about equal size, which follow the order of the target's memory.
  void run_part(Slots slots, Index part, Index parts) const;

  [[nodiscard]] const Copy& copy() const { return copy_; }

 private:
  /// Runs the bytes from `start` up to `end` of the rows from `first` up to `past`. `is_cold` says that they
  /// are unlikely to be in the cache.
  void run_rows(Slots slots, Index first, Index past, Index start, Index end, bool is_cold = false) const;

  RowKernel kernel_;
  Rows whole_;
  Index rows_;
  int grain_;
  bool has_twin_ = false;
  Copy copy_;
};

}  // namespace selvage::detail
