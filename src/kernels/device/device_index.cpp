#include "kernels/device/device_index.hpp"

#include <selvage/kernels/launch.hpp>

#include "kernels/device/cell_math.hpp"

namespace selvage::detail {

namespace {

KOKKOS_FUNCTION Index row_between(const ChosenRow& row, Index least, Index most) {
  const auto index = cell_math::load<Index>(row.index);
  return index < least ? least : index > most ? most : index;
}

struct WriteIndex {
  std::byte* device;
  Index value;

  KOKKOS_FUNCTION void operator()(Index /*thread*/) const { cell_math::store(device, value); }
};

struct PointAtRow {
  std::byte** slots;
  std::byte* target;
  ChosenRow row;

  KOKKOS_FUNCTION void operator()(Index /*thread*/) const {
    slots[0] = target;
    slots[1] = row.first + (row_between(row, row.lo, row.hi - 1) - row.lo) * row.stride;
  }
};

struct ZeroUnlessHeld {
  std::byte* target;
  ChosenRow row;

  KOKKOS_FUNCTION void operator()(Index byte) const {
    const Index index = row_between(row, 0, row.last);
    if (index < row.lo || index >= row.hi) target[byte] = std::byte{0};
  }
};

template <class Body>
void launch_small(const Queue& queue, Index threads, const Body& body) {
  Kokkos::parallel_for("selvage::index",
                       IndexRange<ExecutionSpace>(instance_or_default(queue.instance()), 0, threads), body);
}

}  // namespace

void write_index(const Queue& queue, std::byte* device, Index value) {
  launch_small(queue, 1, WriteIndex{device, value});
}

void point_at_row(const Queue& queue, std::byte** slots, std::byte* target, const ChosenRow& row) {
  launch_small(queue, 1, PointAtRow{slots, target, row});
}

void zero_unless_held(const Queue& queue, std::byte* target, Index bytes, const ChosenRow& row) {
  launch_small(queue, bytes, ZeroUnlessHeld{target, row});
}

}  // namespace selvage::detail
