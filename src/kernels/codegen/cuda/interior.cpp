#include "kernels/codegen/cuda/interior.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "compiler/procedure/regions.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail::codegen {

namespace {

/// Whether those cells depend on this rank's own alone, and on no wall or periodic image.
bool needs_no_boundary(const SweepSite& site, const Sweep& sweep, std::vector<Box> roots, const Box& cells) {
  for (std::size_t r = 0; r < roots.size(); ++r) {
    Point back = sweep.body->roots[r].origin;
    for (Index& offset : back) offset = -offset;
    roots[r] = intersection(roots[r], moved(cells, back));
  }
  const Regions regions = regions_of(*site.graph.tables, sweep, roots);
  for (const LevelId id : sweep.levels.ids()) {
    const Level& level = sweep.levels[id];
    for (const Box& box : regions.copied[id]) {
      if (!level.is_loaded() || intersection(box, site.stores[level.value->store].box) != box) return false;
    }
  }
  for (std::size_t i = 0; i < regions.parts.size(); ++i) {
    const Box whole = box_of(sweep.levels[sweep.invocations[i].results.front()].value->shape);
    for (const Part& part : regions.parts[i]) {
      if (intersection(part.box, whole) != part.box) return false;
    }
  }
  return true;
}

}  // namespace

Box interior_of(const SweepSite& site, const Sweep& sweep, const BlockShape& block,
                const std::vector<Box>& roots) {
  const ThreadMapping& mapping = block.mapping;
  const Box all = hull_of_roots(*sweep.body, roots);
  // Every thread loads, whether its cells are needed or not.
  Box safe = all;
  for (const Column& column : mapping.columns) {
    const BodyValue& value = *sweep.levels[column.level].value;
    const Box& shard = site.stores[value.store].box;
    for (int a = 0; a < all.axes(); ++a) {
      if (column.is_occasional || sweep.body->is_thin(value, a)) continue;
      safe.lo[a] = std::max(safe.lo[a], shard.lo[a] - column.at[a] - mapping.halo.lo[a]);
      safe.hi[a] = std::min(safe.hi[a], shard.hi[a] - column.at[a] - (mapping.halo.hi[a] - 1));
    }
  }
  // Slabs and walls lie near the edges, so a smaller box may avoid them.
  for (const Index inset : {Index{0}, sweep.count, 2 * thresholds.near_cells + 4 * sweep.count}) {
    Box cells = safe;
    for (int a = 0; a < all.axes(); ++a) {
      const Index grain = a < mapping.first_lateral() ? 1 : block.tile[a];
      cells.lo[a] = all.lo[a] + round_up(safe.lo[a] + inset - all.lo[a], grain);
      cells.hi[a] = cells.lo[a] + std::max<Index>(safe.hi[a] - inset - cells.lo[a], 0) / grain * grain;
    }
    if (cells.empty() || needs_no_boundary(site, sweep, roots, cells)) return cells;
  }
  return {all.lo, all.lo};
}

}  // namespace selvage::detail::codegen
