// Which cells a sweep works on. Along a periodic axis, indices run on into the images of a value.
#pragma once

#include "compiler/procedure/sweep.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

/// Cells that one call of a kernel gives.
struct Part {
  Box box;
  Point image;           ///< how far they lie from the cells that they are images of
  bool outside = false;  ///< of the kernel's window
};

struct Regions {
  std::vector<std::vector<Part>> parts;  ///< for each kernel

  /// For each value, the disjoint boxes that are copied into it: all that is read of a load, and what is read
  /// past the walls of a kernel's result.
  std::vector<std::vector<Box>> copied;
};

/// What it takes to give one box of each root. Along the periodic axes whose bits are set in `folded`, images
/// are copied and not computed; `can_fold` must hold for those, and the boxes must span them.
[[nodiscard]] Regions regions_of(const Tables& tables, const Sweep& sweep, std::span<const Box> roots,
                                 unsigned folded = 0);

/// Whether every kernel and root of the sweep works on the whole of that axis.
[[nodiscard]] bool can_fold(const Tables& tables, const Sweep& sweep, int axis);

/// The cells of each root that a rank writes.
[[nodiscard]] std::vector<Box> root_boxes(const Tables& tables, const Sweep& sweep, int rank);

/// How the cells in `Regions::copied` are made: for a load from its store's, and else from the value's own.
[[nodiscard]] std::vector<AxisMap> copy_maps(const Tables& tables, const SweepValue& value,
                                             unsigned folded = 0);

/// The map in which index i reads `i + amount` of an axis with that edge.
[[nodiscard]] AxisMap map_past(const Tables& tables, const Edge& edge, Index extent, Index amount);

}  // namespace selvage::detail
