// The exact cells that a sweep works on for one tile or rank. Along a periodic axis, indices run on past the
// ends into the images of a value.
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
  std::vector<std::vector<Part>> parts;  ///< for each invocation

  /// The disjoint boxes that are copied into each level: all that is read of a load, and what is read past
  /// the walls of a kernel's result.
  PerLevel<std::vector<Box>> copied;
};

/// The regions that give one box of each root. Along the periodic axes whose bits are set in `folded`, images
/// are copied and not computed. `can_fold` must hold for those axes, and the boxes must span them.
[[nodiscard]] Regions regions_of(const Tables& tables, const Sweep& sweep, std::span<const Box> roots,
                                 unsigned folded = 0);

/// Whether every kernel and root works on the whole of that axis, and meets no wall on it.
[[nodiscard]] bool can_fold(const Tables& tables, const SweepBody& body, int axis);

/// The cells of each root that a rank writes.
[[nodiscard]] std::vector<Box> root_boxes(const Tables& tables, const SweepBody& body, int rank);

/// The box of the sweep's grid that holds such boxes of the roots.
[[nodiscard]] Box hull_of_roots(const SweepBody& body, std::span<const Box> roots);

/// Where the cells in `Regions::copied` come from: for a load from its store, and otherwise from the level
/// itself.
[[nodiscard]] std::vector<AxisMap> copy_maps(const Tables& tables, const BodyValue& value,
                                             unsigned folded = 0);

/// The map in which index i reads `i + amount` of an axis with that boundary.
[[nodiscard]] AxisMap map_past(const Tables& tables, const AxisBoundary& boundary, Index extent,
                               Index amount);

}  // namespace selvage::detail
