#include "kernels/sweep/tiling.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/procedure/regions.hpp"

namespace selvage::detail {

namespace {

/// The memory that a tile's levels take, if each has a ring for waves of that many planes.
double ring_bytes(const Sweep& sweep, const Lags& lags, const PerLevel<double>& shares, const Shape& tile,
                  Index wave = 1) {
  double total = 0;
  for (const LevelId id : sweep.levels.ids()) {
    const Level& level = sweep.levels[id];
    if (sweep.body->is_thin(*level.value, 0)) continue;  // it is in use for a few waves only
    auto bytes = shares[id] * static_cast<double>(level.value->type.size);
    bytes *= static_cast<double>(wave + lags.lead[id] - lags.tail[id]);
    for (int a = 1; a < tile.axes(); ++a) bytes *= extent_of(sweep, level, a, tile[a]);
    total += bytes;
  }
  return total;
}

/// The same, if each level is held whole from when it is made until it has been read.
double whole_bytes(const Sweep& sweep, const Shape& tile) {
  const auto loads = std::ranges::count_if(sweep.levels, &Level::is_loaded);
  double largest = 0;
  for (const Level& level : sweep.levels) {
    auto bytes = static_cast<double>(level.value->type.size);
    for (int a = 0; a < tile.axes(); ++a) bytes *= extent_of(sweep, level, a, tile[a]);
    largest = std::max(largest, bytes);
  }
  return largest * static_cast<double>(std::min(std::ssize(sweep.levels), 2 * loads));
}

/// Work on a slab runs a little ahead if it reads planes behind it that a later patch writes in place.
Index lead_before_patches(const Sweep& sweep, const Invocation& invocation, const PerLevel<Index>& patched,
                          Index lead) {
  const BodyValue& made = *sweep.levels[invocation.results.front()].value;
  bool is_slab = invocation.kernel->is_patch;
  for (int a = 0; a < made.shape.axes(); ++a) is_slab = is_slab || sweep.body->is_thin(made, a);
  Index needed = lead;
  for (const auto& [level, offsets] :
       is_slab&& made.shape.axes() > 1 ? invocation.sources : std::span<const Source>()) {
    if (level != LevelId::none && patched[level] > lead + offsets.read.lo[0])
      needed = std::max(needed, patched[level] - offsets.read.lo[0]);
  }
  return needed <= lead + thresholds.near_cells ? needed : lead;
}

}  // namespace

Lags lags_of(const Sweep& sweep) {
  constexpr Index unset = std::numeric_limits<Index>::max();
  Lags lags{PerLevel<Index>(sweep.levels.size(), -unset), PerLevel<Index>(sweep.levels.size(), unset)};
  PerLevel<Index> patched(sweep.levels.size(), -unset);  // the lead of the first patch that may overwrite it
  auto writing = sweep.writings.rbegin();
  Index front = 0;  // the greatest lead of the steps so far, from the last one back
  for (const Invocation& invocation : sweep.invocations | std::views::reverse) {
    // The taps of a step keep pace with the next step, which reads the same planes.
    for (; writing != sweep.writings.rend() && writing->step >= invocation.step; ++writing) {
      const Point& origin = sweep.body->roots[writing->root].origin;
      lags.lead[writing->level] =
          std::max(lags.lead[writing->level], front - (origin.axes() > 1 ? origin[0] : 0));
    }
    Index lead = -unset;
    for (const LevelId result : invocation.results) lead = std::max(lead, lags.lead[result]);
    const LevelId base = invocation.kernel->is_patch ? invocation.sources.back().level : LevelId::none;
    if (base != LevelId::none) patched[base] = std::max(patched[base], patched[invocation.results.front()]);
    lead = lead_before_patches(sweep, invocation, patched, lead);
    if (base != LevelId::none) patched[base] = std::max(patched[base], lead);
    const BodyValue& made = *sweep.levels[invocation.results.front()].value;
    if (made.shape.axes() > 1 && !sweep.body->is_thin(made, 0)) front = std::max(front, lead);
    for (const LevelId result : invocation.results) {
      lags.lead[result] = lead;
      lags.tail[result] = std::min(lags.tail[result], lead);
    }
    for (const Source& source : invocation.sources) {
      if (source.level == LevelId::none) continue;
      const Box& reach = sweep.reach(source);
      lags.lead[source.level] =
          std::max(lags.lead[source.level], reach.axes() > 1 ? lead + reach.hi[0] - 1 : 0);
      lags.tail[source.level] = std::min(lags.tail[source.level], reach.axes() > 1 ? lead + reach.lo[0] : 0);
    }
    if (base != LevelId::none && !sweep.levels[base].is_loaded())
      lags.tail[base] = std::min(lags.tail[base], lags.tail[invocation.results.front()]);
  }
  // State is loaded before it is overwritten.
  for (const LevelId id : sweep.levels.ids()) {
    const LevelId next = sweep.overwriter(sweep.levels[id].value->store);
    if (next != LevelId::none) lags.lead[id] = std::max(lags.lead[id], lags.lead[next]);
  }
  return lags;
}

PerLevel<double> shares_of(const Sweep& sweep) {
  PerLevel<double> shares(sweep.levels.size(), 1);
  for (const auto& [kernel, step, sources, results] : sweep.invocations) {
    if (kernel->kind == Kernel::Kind::partial && kernel->sites) shares[results.front()] = 0;
    if (!kernel->window || sources.back().level == LevelId::none ||
        sweep.levels[sources.back().level].is_loaded())
      continue;
    shares[results.front()] =
        static_cast<double>(kernel->window->size()) /
        static_cast<double>(std::max<Index>(product(sweep.levels[results.front()].value->shape), 1));
  }
  return shares;
}

double extent_of(const Sweep& sweep, const Level& level, int axis, Index extent, Index tiles) {
  extent += tiles * (level.bulk.extent(axis) - 1);
  return static_cast<double>(
      sweep.body->is_thin(*level.value, axis) ? std::min(extent, level.value->shape[axis]) : extent);
}

Tiling tiling_for(const Sweep& sweep, const Shape& shape, const Machine& machine) {
  const int axes = shape.axes();
  Tiling tiling{Shape::filled(axes, 1)};
  const auto budget = static_cast<double>(machine.cache_bytes);
  if (axes == 0 || machine.is_device || whole_bytes(sweep, shape) <= budget / 16) return tiling;

  const Lags lags = lags_of(sweep);
  const PerLevel<double> shares = shares_of(sweep);
  const auto cell_bytes = static_cast<Index>(sweep.levels.front().value->type.size);
  const Index shortest_row = std::min(thresholds.least_tile_row_bytes, machine.cache_bytes / 32) / cell_bytes;
  Shape tile = shape;
  const auto halve = [&](int a, Index least) {
    if (tile[a] < 2 * std::max<Index>(least, 1)) return false;
    tile[a] = ceil_div(shape[a], tiling.counts[a] *= 2);
    return true;
  };
  // One axis has no planes, and so no rings.
  const auto tile_bytes = [&] {
    return axes > 1 ? ring_bytes(sweep, lags, shares, tile) : whole_bytes(sweep, tile);
  };
  while (tile_bytes() > (axes > 2 ? budget : budget * 0.9)) {
    // Rows stay long for as long as another axis can give way.
    bool halved = false;
    for (int a = 1; a < axes - 1 && !halved; ++a) halved = halve(a, 4 * sweep.margin(a));
    if (!halved && !halve(axes - 1, std::max(shortest_row, 8 * sweep.margin(axes - 1)))) break;
  }
  while (product(tiling.counts) % machine.threads != 0 && product(tiling.counts) < 4 * machine.threads &&
         shape[0] / (tiling.counts[0] + 1) >= std::max<Index>(2 * sweep.margin(0), 1) &&
         product(shape) / product(tiling.counts) >= 16 * thresholds.cells_per_call) {
    ++tiling.counts[0];
  }
  tiling.bytes = tile_bytes();
  if (axes > 1) {
    const Index plane = std::max<Index>(product(std::span<const Index>(tile).subspan(1)), 1);
    tiling.wave = std::max<Index>(std::min(thresholds.cells_per_call, machine.cache_bytes / 64) / plane, 1);
    while (tiling.wave > 1 && ring_bytes(sweep, lags, shares, tile, tiling.wave) > budget * 0.9)
      tiling.wave /= 2;
    tiling.bytes = ring_bytes(sweep, lags, shares, tile, tiling.wave);
  }
  return tiling;
}

bool folds(const Tables& tables, const Sweep& sweep, int axis) {
  const Cuts& cuts = tables[sweep.body->grid].cuts(axis);
  return axis > 0 && cuts.blocks() == 1 &&
         (axis < tables[sweep.body->grid].axes() - 1 ||
          cuts.extent() < thresholds.folded_row_margins * sweep.margin(axis)) &&
         can_fold(tables, *sweep.body, axis);
}

}  // namespace selvage::detail
