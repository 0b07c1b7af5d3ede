// The cost model of generated kernels on a GPU, and the choice of a block of threads by it.
#pragma once

#include <optional>

#include "kernels/codegen/cuda/device.hpp"
#include "kernels/codegen/cuda/mapping.hpp"

namespace selvage::detail::codegen {

inline constexpr Index warp_threads = 32;

/// The 64-bit words of a running sum: its digits, and the flags for infinities and zeros.
inline constexpr Index sum_words = exact_sum_digits(sizeof(double)) + 1;

/// Whether a kernel is a floating sum over all cells. A GPU makes those exactly, even if it need not, since
/// its blocks run in any order.
[[nodiscard]] bool is_floating_sum(const Kernel& kernel);

/// The block of threads that does one tile of a sweep.
struct BlockShape {
  ThreadMapping mapping;
  Shape tile = {};     ///< the cells that it gives
  Shape threads = {};  ///< along each axis, which is 1 for a streamed one
  Index size = 0;      ///< all threads, in whole warps

  /// Shared memory holds the running sums, a margin, the levels, and another margin. Threads at the edge of
  /// the block may read the margins, but nothing depends on what they find.
  Index sums_bytes = 0;
  Index margin_bytes = 0;
  Index shared_bytes = 0;

  /// The blocks that should fit on a multiprocessor together. Unless it is told that, the compiler may spill
  /// registers to fit more.
  Index resident = 1;

  Index operators = 0;  ///< about how many a thread does for each plane
  double seconds = 0;   ///< on the largest shard, with the launches
};

/// The fastest block that fits on the chip, if any does. The registers that it is thought to need are
/// multiplied by `caution`. Only a single step may be short of them.
[[nodiscard]] std::optional<BlockShape> best_block(const Tables& tables, const Sweep& sweep,
                                                   const GpuLimits& gpu, double caution);

}  // namespace selvage::detail::codegen
