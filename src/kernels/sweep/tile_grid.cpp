#include "kernels/sweep/tile_grid.hpp"

#include <algorithm>

#include "base/thresholds.hpp"

namespace selvage::detail {

namespace {

/// Whether a sweep reads around the cells of a store that it does not overwrite. A tile that reaches past the
/// shard copies all that it reads of that store, and any other reads it where it lies.
bool could_read_in_place(const Sweep& sweep) {
  return std::ranges::any_of(sweep.levels, [&](const Level& level) {
    return level.is_loaded() && level.around.size() > 1 && sweep.body->root_of(level.value->store) == nullptr;
  });
}

}  // namespace

TileGrid::TileGrid(const Tables& tables, const Sweep& sweep, const Box& box, const Machine& machine,
                   bool overlap) {
  const Tiling tiling = tiling_for(sweep, box.shape(), machine);
  wave_ = tiling.wave;
  const bool is_slow = machine.latency > 1e-9 * static_cast<double>(thresholds.slow_link_nanoseconds);
  const Index bytes = box.size() * static_cast<Index>(sweep.levels.front().value->type.size);
  overlap = overlap && (is_slow || bytes > 4 * machine.cache_bytes);
  const bool spares_copy =
      machine.is_device && bytes >= thresholds.rimmed_shard_bytes && could_read_in_place(sweep);
  for (int a = 0; a < box.axes(); ++a) {
    const Index margin = sweep.margin(a);
    Index rim = a == box.axes() - 1
                    ? std::max(margin, std::min(thresholds.narrowest_rim, machine.cache_bytes / 256))
                    : margin;
    const bool is_cut = tables[sweep.body->grid].cuts(a).blocks() > 1;
    const bool has_rims = spares_copy || (overlap && is_cut);
    if (!has_rims || margin == 0 || tiling.counts[a] > 2 ||
        box.extent(a) < (is_slow || spares_copy ? 4 : 16) * rim)
      rim = 0;
    const Cuts inner = Cuts::even(box.extent(a) - 2 * rim, tiling.counts[a]);
    std::vector<Index>& cuts = cuts_.emplace_back();
    for (Index i = rim > 0 ? 0 : 1; i < tiling.counts[a] + (rim > 0 ? 1 : 0); ++i)
      cuts.push_back(box.lo[a] + rim + inner.at(i));
    counts_.push_back(std::ssize(cuts) + 1);
    if (cuts.empty() && folds(tables, sweep, a)) folded_ |= 1U << a;
  }
}

Box TileGrid::box(Index tile, const Point& origin) const {
  Box result{counts_, counts_};
  for (int a = counts_.axes() - 1; a >= 0; tile /= counts_[a--]) {
    const Index i = tile % counts_[a];
    result.lo[a] = i > 0 ? cuts_[a][i - 1] - origin[a] : -max_cells;
    result.hi[a] = i + 1 < counts_[a] ? cuts_[a][i] - origin[a] : max_cells;
  }
  return result;
}

std::vector<Index> TileGrid::tiles_in(const Box& cells) const {
  const auto tile_at = [&](int a, Index cell) {
    return std::ranges::upper_bound(cuts_[a], cell) - cuts_[a].begin();
  };
  Point first;
  Shape counts;
  for (int a = 0; a < cells.axes(); ++a) {
    first.push_back(tile_at(a, cells.lo[a]));
    counts.push_back(tile_at(a, cells.hi[a] - 1) + 1 - first[a]);
  }
  std::vector<Index> tiles;
  for_each_point(counts, [&](const Point& point) {
    Index tile = 0;
    for (int a = 0; a < cells.axes(); ++a) tile = tile * counts_[a] + first[a] + point[a];
    tiles.push_back(tile);
  });
  return tiles;
}

}  // namespace selvage::detail
