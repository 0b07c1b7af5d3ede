// How a kernel's threads are laid out on a device: on the three innermost axes of a box, counted in 32 bits.
#pragma once

#include <cstdint>
#include <selvage/geometry/box.hpp>
#include <selvage/kernels/spaces.hpp>
#include <string>

namespace selvage::detail {

/// Counts or indices of threads. Those that are neighbours along x run together, so x is the axis along
/// which memory is contiguous.
struct Dim3 {
  int x = 1;
  int y = 1;
  int z = 1;
};

inline constexpr int threads_per_block = 256;

/// The powers of two, with a product of at most `size`, that best cover so many threads.
[[nodiscard]] Dim3 block_for(const Dim3& threads, int size = threads_per_block);

/// At most 2^30.
[[nodiscard]] Index most_cells_per_launch();

/// Divides numbers below 2^31 by a product and a shift, since a GPU has no instruction that divides.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index divisor);

  /// Replaces `number` by its quotient, and returns the remainder.
  SELVAGE_HOST_DEVICE int divide(int& number) const {
    const auto quotient =
        static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(number)} * factor_ >> shift_);
    const int remainder = number - quotient * divisor_;
    number = quotient;
    return remainder;
  }

 private:
  int divisor_ = 1;
  std::uint32_t factor_ = 1;
  int shift_ = 0;
};

/// A thread for each cell of a box. The last axis is x, the one before it is y, and all others share z.
class BoxThreads {
 public:
  /// The box is one that `for_each_launch` gave.
  explicit BoxThreads(const Box& box);

  [[nodiscard]] const Dim3& threads() const { return threads_; }

  /// `axes` is the box's number of them. A kernel is shorter if that is a constant.
  [[nodiscard]] SELVAGE_HOST_DEVICE Point cell(int axes, int x, int y, int z) const {
    Point point = lo_;
    // An index that is not a constant would keep the point out of registers.
    for (int a = max_axes - 1; a >= 0; --a) {
      int offset = a == axes - 1 ? x : a == axes - 2 ? y : 0;
      if (a < max_axes - 2 && a < axes - 2) offset = a > 0 ? extents_[a].divide(z) : z;
      point[a] += offset;
    }
    return point;
  }

 private:
  Point lo_;
  Divisor extents_[max_axes - 2];
  Dim3 threads_;
};

/// Calls `launch(part)` for boxes that cover `box`, and are not empty and small enough for one launch. They
/// follow each other in row-major order.
template <class Launch>
void for_each_launch(const Box& box, const Launch& launch) {
  if (box.empty()) return;
  if (box.size() <= most_cells_per_launch()) return launch(box);
  int axis = 0;
  while (box.extent(axis) == 1) ++axis;
  Box low = box;
  Box high = box;
  low.hi[axis] = high.lo[axis] = box.lo[axis] + box.extent(axis) / 2;
  for_each_launch(low, launch);
  for_each_launch(high, launch);
}

/// `*instance`, which is an `ExecutionSpace`, or the default one for null.
inline ExecutionSpace instance_or_default(const void* instance) {
  return instance != nullptr ? *static_cast<const ExecutionSpace*>(instance) : ExecutionSpace();
}

/// Without this, a functor of 512 bytes goes through constant memory, and waits for the kernel before it.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// Calls `body(x, y, z)` for each of the threads, in one kernel.
template <class Space, class Body>
void launch_threads(const std::string& label, const Space& space, const Dim3& threads, const Body& body) {
  // Only with `Left` do all versions of Kokkos give neighbouring threads neighbouring values of x.
  using Policy =
      Kokkos::MDRangePolicy<Space, Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                            Kokkos::IndexType<int>, Kokkos::LaunchBounds<threads_per_block>, LightWeight>;
  const Dim3 block = block_for(threads);
  Kokkos::parallel_for(
      label, Policy(space, {0, 0, 0}, {threads.x, threads.y, threads.z}, {block.x, block.y, block.z}), body);
}

}  // namespace selvage::detail
