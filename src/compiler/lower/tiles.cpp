#include "compiler/lower/tiles.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/procedure/regions.hpp"

namespace selvage::detail {

namespace {

/// The memory that a tile's values take, if each has a ring for waves of one plane.
double ring_bytes(const Sweep& sweep, const Lags& lags, const Shape& tile) {
  double total = 0;
  for (std::size_t v = 0; v < sweep.values.size(); ++v) {
    const SweepValue& value = sweep.values[v];
    auto bytes = static_cast<double>(value.type.size);
    bytes *= static_cast<double>(1 + lags.lead[v] - lags.tail[v]);
    for (int a = 1; a < tile.axes(); ++a) bytes *= static_cast<double>(tile[a] + value.around.extent(a) - 1);
    total += bytes;
  }
  return total;
}

/// The same, if each value is held whole from when it is made until it has been read.
double whole_bytes(const Sweep& sweep, const Shape& tile) {
  const auto loads = std::ranges::count_if(sweep.values, &SweepValue::is_loaded);
  double largest = 0;
  for (const SweepValue& value : sweep.values) {
    auto bytes = static_cast<double>(value.type.size);
    for (int a = 0; a < tile.axes(); ++a) bytes *= static_cast<double>(tile[a] + value.around.extent(a) - 1);
    largest = std::max(largest, bytes);
  }
  return largest * static_cast<double>(std::min(std::ssize(sweep.values), 2 * loads));
}

}  // namespace

Lags lags_of(const Sweep& sweep) {
  constexpr Index unset = std::numeric_limits<Index>::max();
  Lags lags{std::vector(sweep.values.size(), -unset), std::vector(sweep.values.size(), unset)};
  for (const Root& root : sweep.roots) lags.lead[root.value] = 0;
  for (const Kernel& kernel : sweep.kernels | std::views::reverse) {
    Index lead = -unset;
    for (const int result : kernel.results) lead = std::max(lead, lags.lead[result]);
    for (const int result : kernel.results) {
      lags.lead[result] = lead;
      lags.tail[result] = std::min(lags.tail[result], lead);
    }
    for (const Read& read : kernel.reads) {
      if (read.kind != Read::Kind::cells) continue;
      const bool planes = read.reach.axes() > 1;
      lags.lead[read.source] = std::max(lags.lead[read.source], planes ? lead + read.reach.hi[0] - 1 : 0);
      lags.tail[read.source] = std::min(lags.tail[read.source], planes ? lead + read.reach.lo[0] : 0);
    }
  }
  // State is loaded before it is overwritten.
  for (std::size_t v = 0; v < sweep.values.size(); ++v) {
    const auto root = std::ranges::find(sweep.roots, sweep.values[v].store, &Root::store);
    if (root != sweep.roots.end()) lags.lead[v] = std::max(lags.lead[v], lags.lead[root->value]);
  }
  return lags;
}

Index margin_of(const Sweep& sweep, int axis) {
  Index margin = 0;
  for (const SweepValue& value : sweep.values) margin = std::max(margin, value.around.extent(axis) - 1);
  return margin;
}

Tiling tiling_for(const Sweep& sweep, const Shape& shape, const Machine& machine) {
  const int axes = shape.axes();
  Tiling tiling{Shape::filled(axes, 1)};
  const auto budget = static_cast<double>(machine.cache_bytes);
  if (axes == 0 || machine.is_device || whole_bytes(sweep, shape) <= budget / 16) return tiling;

  const Lags lags = lags_of(sweep);
  const auto cell_bytes = static_cast<Index>(sweep.values.front().type.size);
  const Index shortest_row = std::min(thresholds.least_tile_row_bytes, machine.cache_bytes / 32) / cell_bytes;
  Shape tile = shape;
  const auto halve = [&](int a, Index least) {
    if (tile[a] < 2 * std::max<Index>(least, 1)) return false;
    tile[a] = ceil_div(shape[a], tiling.counts[a] *= 2);
    return true;
  };
  // One axis has no planes, and so no rings.
  const auto tile_bytes = [&] { return axes > 1 ? ring_bytes(sweep, lags, tile) : whole_bytes(sweep, tile); };
  while (tile_bytes() > (axes > 2 ? budget : budget * 0.9)) {
    // Rows stay long for as long as another axis can give way.
    bool halved = false;
    for (int a = 1; a < axes - 1 && !halved; ++a) halved = halve(a, 4 * margin_of(sweep, a));
    if (!halved && !halve(axes - 1, std::max(shortest_row, 8 * margin_of(sweep, axes - 1)))) break;
  }
  while (product(tiling.counts) % machine.threads != 0 && product(tiling.counts) < 4 * machine.threads &&
         shape[0] / (tiling.counts[0] + 1) >= std::max<Index>(2 * margin_of(sweep, 0), 1) &&
         product(shape) / product(tiling.counts) >= 16 * thresholds.cells_per_call) {
    ++tiling.counts[0];
  }
  tiling.bytes = tile_bytes();
  if (axes > 1) {
    const Index plane = std::max<Index>(product(std::span<const Index>(tile).subspan(1)), 1);
    tiling.wave = std::max<Index>(std::min(thresholds.cells_per_call, machine.cache_bytes / 64) / plane, 1);
  }
  return tiling;
}

Shape largest_shape(const Tables& tables, const Sweep& sweep) {
  const Decomposition& place = tables[sweep.place];
  Shape shape;
  for (int a = 0; a < place.axes(); ++a) shape.push_back(place.cuts(a).longest());
  return shape;
}

bool folds(const Tables& tables, const Sweep& sweep, int axis) {
  const Cuts& cuts = tables[sweep.place].cuts(axis);
  return axis > 0 && cuts.blocks() == 1 &&
         (axis < tables[sweep.place].axes() - 1 ||
          cuts.extent() < thresholds.folded_row_margins * margin_of(sweep, axis)) &&
         can_fold(tables, sweep, axis);
}

}  // namespace selvage::detail
