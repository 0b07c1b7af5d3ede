// The ghosts that a stencil can read, as a need.
#pragma once

#include <selvage/geometry/stencil.hpp>
#include <span>

#include "schedule/schedule.hpp"

namespace selvage::detail {

/// How far offsets go below and above 0.
[[nodiscard]] PerAxis<Width> reach_of(std::span<const Box> offsets, int axes);

/// Whether bit `axis` is set in a set of staggered axes.
constexpr bool is_staggered(unsigned staggered, int axis) { return (staggered >> axis & 1U) != 0; }

/// Fills every point that the offsets can read from one that `rank` holds, other than those that it owns. On
/// a staggered axis it holds the face above its last cell too, but owns that only at a wall.
[[nodiscard]] Schedule ghost_schedule(const Decomposition& cells, const std::vector<Box>& offsets,
                                      const Boundaries& boundaries, unsigned staggered, int rank);

}  // namespace selvage::detail
