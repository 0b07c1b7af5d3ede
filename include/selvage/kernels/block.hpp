// How the compiled core hands a box of cells to a kernel.
#pragma once

#include <cstddef>
#include <selvage/geometry/box.hpp>

namespace selvage::detail {

/// The offsets that a functor may read, and one that it read all the same.
struct StencilGuard {
  const Box* boxes = nullptr;
  int count = 0;
  bool tripped = false;
  Point offset;
};

/// Where one argument or result lies. A plane is all cells with one index on the first of two or more axes.
/// Planes are listed one by one, because they may lie in a ring. Within a row, cells are next to each other.
struct Stream {
  std::byte* const* planes = nullptr;  ///< in host memory
  Index offset = 0;                    ///< from a plane's start to its first cell in the block
  Index row_stride = 0;
  Index strides[max_axes] = {};  ///< along each axis; planes are that far apart on a device alone
  StencilGuard* guard = nullptr;
  std::byte* base = nullptr;  ///< where plane 0 starts, if the planes lie in no ring
};

/// Memory that is needed soon. A kernel may ask for it bit by bit, so that it arrives while the kernel
/// computes.
struct Prefetch {
  const std::byte* const* runs = nullptr;
  int count = 0;
  Index offset = 0;  ///< into each run, of the next bit
  Index bytes = 0;   ///< of each run in one bit
  Index cells = 0;   ///< to compute between two bits; a multiple of 8

  void ask() {
    for (int run = 0; run < count; ++run) {
      for (Index at = 0; at < bytes; at += 64) __builtin_prefetch(runs[run] + offset + at, 0, 2);
    }
    offset += bytes;
  }
};

/// The planes from `first` up to `past`, each with `rows` rows along the last axis.
struct Block {
  Index first = 0;
  Index past = 0;
  Index rows = 0;
  Index cells = 0;
  Point origin;                     ///< the global index of the first cell of plane 0
  const Stream* streams = nullptr;  ///< the arguments, then the results
  Prefetch prefetch = {};
};

/// A user's functor, with its type erased.
class MapKernel {
 public:
  MapKernel() = default;
  MapKernel(const MapKernel&) = delete;
  MapKernel& operator=(const MapKernel&) = delete;
  virtual ~MapKernel() = default;

  /// Runs on the calling thread.
  virtual void run(const Block& block) const = 0;

  /// Runs as a kernel on `*instance`, which is an `ExecutionSpace`, or on the default one.
  virtual void launch(const Block& block, const void* instance) const = 0;

  /// Whether its windows check each read against the stencil.
  [[nodiscard]] virtual bool is_guarded() const = 0;

  /// Whether it computes each cell just once, and reads all arguments there before it writes a result. A
  /// result may then lie where an argument does.
  [[nodiscard]] virtual bool works_in_place() const { return false; }
};

}  // namespace selvage::detail
