// The schedule that fills the ghosts that a stencil can read.
#pragma once

#include <selvage/geometry/stencil.hpp>
#include <span>

#include "schedule/schedule.hpp"

namespace selvage::detail {

/// How far offsets go below and above 0.
[[nodiscard]] PerAxis<Width> reach_of(std::span<const Box> offsets, int axes);

/// Whether bit `axis` is set in a set of staggered axes.
constexpr bool is_staggered(unsigned staggered, int axis) { return (staggered >> axis & 1U) != 0; }

/// Returns the schedule that fills every point that `rank` can read at the offsets, but does not own. On a
/// staggered axis a rank also holds the face above its last cell, but owns it only at a non-periodic wall.
[[nodiscard]] Schedule ghost_schedule(const Decomposition& cells, const std::vector<Box>& offsets,
                                      const Boundaries& boundaries, unsigned staggered, int rank);

}  // namespace selvage::detail
