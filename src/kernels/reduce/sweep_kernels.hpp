// The kernels by which a sweep on the host reduces cells while they are in cache.
#pragma once

#include <memory>
#include <selvage/kernels/block.hpp>

#include "schedule/reduction.hpp"

namespace selvage::detail::reducing {

/// A kernel that only the host runs.
class HostKernel : public MapKernel {
 public:
  void launch(const Block& block, const void* /*instance*/) const final { run(block); }
  [[nodiscard]] bool is_guarded() const final { return false; }
};

/// Its streams are some cells, and a running total that takes them in.
class Accumulator : public HostKernel {
 public:
  /// The size of a running total.
  [[nodiscard]] virtual Index bytes() const = 0;
  virtual void clear(std::byte* total) const = 0;

  /// Writes the partial result of `count` running totals that lie `stride` bytes apart.
  virtual void save(std::byte* partial, std::byte* totals, Index count, Index stride) const = 0;
};

/// For a reduction of real cells, but no floating product.
[[nodiscard]] std::unique_ptr<Accumulator> make_accumulator(const Reduction& reduction);

/// Its streams are so many terms, and then their sum in each cell, which is exact until it is rounded once.
[[nodiscard]] std::unique_ptr<MapKernel> make_sum_kernel(CellType type, int terms);

}  // namespace selvage::detail::reducing
