// The schedule that fills the ghosts that a stencil can read.
#pragma once

#include <selvage/geometry/stencil.hpp>
#include <span>

#include "schedule/topology.hpp"

namespace selvage::detail {

/// How far offsets go below and above 0.
[[nodiscard]] PerAxis<Width> reach_of(std::span<const Box> offsets, int axes);

/// Whether bit `axis` is set in a set of staggered axes.
constexpr bool is_staggered(unsigned staggered, int axis) { return (staggered >> axis & 1U) != 0; }

/// Returns the schedule that fills every point that `rank` can read at the offsets, but does not own. On a
/// staggered axis a rank also holds the face above its last cell, but owns it only at a non-periodic wall.
[[nodiscard]] Schedule ghost_schedule(const Decomposition& cells, const std::vector<Box>& offsets,
                                      const Boundaries& boundaries, unsigned staggered, int rank);

/// The same for seams and irregular decompositions, with a schedule for each part as the source. The needs
/// are the parts. They also fill the owned points that lie beyond a fold.
[[nodiscard]] std::vector<Schedule> ghost_schedules(const Decomposition& cells,
                                                    const std::vector<Box>& offsets, const Topology& topology,
                                                    bool fills_holes, int rank);

}  // namespace selvage::detail
