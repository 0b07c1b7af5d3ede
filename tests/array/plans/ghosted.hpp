// A simulation code's own storage: a rank's cells with ghosts around them, in any layout.
#pragma once

#include <selvage/array/operations.hpp>
#include <selvage/exchange/halo.hpp>

#include "support/oracle.hpp"

namespace selvage::test {

template <class T>
struct Ghosted {
  /// `order` lists the axes from the fastest to the slowest. The cells of the fastest lie `step` apart.
  Ghosted(const Grid& grid, Index ghosts, const Ints& order, Index step = 1)
      : halo(grid, Stencil::box(ghosts), Boundary::open()) {
    extents = strides = ViewIndices::filled(grid.axes(), 0);
    for (const Index axis : order) {
      extents[axis] = grid.owned().extent(static_cast<int>(axis)) + 2 * ghosts;
      strides[axis] = std::exchange(step, step * extents[axis]);
    }
    memory = View<T, 1>("ghosted", step);
  }

  /// The field that starts `offset` cells into the memory.
  [[nodiscard]] Field field(Index offset = 0) const {
    return halo.of(memory.data() + offset, extents, strides).on_device();
  }

  Halo halo;
  ViewIndices extents;
  ViewIndices strides;
  View<T, 1> memory;
};

}  // namespace selvage::test
