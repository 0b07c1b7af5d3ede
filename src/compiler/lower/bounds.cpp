#include "compiler/lower/bounds.hpp"

#include <algorithm>

#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

Box box_around(const Sites& sites, int axes) {
  Box box = box_of(Shape::filled(axes, 0));
  for (const Site& site : sites.list) box = hull(box, moved(no_offset(axes), site.cell));
  return box;
}

}  // namespace

IdVector<StageId, Box> infer_demand(const Tables& tables, const Pipeline& pipeline) {
  const auto whole = [&](StageValueId value) { return box_of(tables[pipeline.values[value].grid].shape()); };
  PerValue<Box> read(pipeline.values.size());
  IdVector<StageId, Box> demands;
  for (const Stage& stage : pipeline.stages) {
    const Box all = whole(stage.results.front());
    Box demand = {all.lo, all.lo};
    for (const StageValueId result : stage.results) {
      const bool is_whole = pipeline.values[result].store != StoreId::none ||
                            stage.kind == Stage::Kind::view ||
                            (stage.kind != Stage::Kind::kernel && stage.results.size() > 1);
      if (is_whole || read[result].axes() > 0) demand = hull(demand, is_whole ? all : read[result]);
    }
    if (stage.kernel.kind == Kernel::Kind::partial && stage.kernel.sites)
      demand = box_around(*stage.kernel.sites, all.axes());
    demands.add(demand);
    for (const Use& use : stage.uses) {
      if (use.kind != Argument::Kind::cells) continue;
      const Box source = whole(use.value);
      Box cells = use.access.reads();
      if (stage.kind == Stage::Kind::kernel) {
        const Box computed = intersection(demand, moved(box_of(use.access.shape), use.origin));
        if (computed.empty()) continue;
        cells = dilated(computed, offsets_of(tables, use, source.hi).read);
      }
      for (int a = 0; a < source.axes(); ++a) {
        if (use.access.along[a].crosses())
          std::tie(cells.lo[a], cells.hi[a]) = std::pair(source.lo[a], source.hi[a]);
      }
      read[use.value] = hull(read[use.value], intersection(cells, source));
    }
  }
  return demands;
}

Offsets offsets_of(const Tables& tables, const Use& use, const Shape& source) {
  Offsets offsets;
  for (int a = 0; a < use.origin.axes(); ++a)
    offsets.start.push_back(use.access.along[a].start - use.origin[a]);
  Box& reach = offsets.reach = offsets.read = moved(use.access.span, offsets.start);
  const Box read = use.access.reads();
  const auto copies = [&](WallId wall) {
    return wall > WallId::periodic && tables[wall].kind != Wall::Kind::constant;
  };
  for (int a = 0; a < source.axes(); ++a) {
    // A wall makes a cell from one that lies no further inside than the cell lies outside.
    const Index first = use.origin[a];
    const Index last = first + use.access.shape[a] - 1;
    if (copies(use.access.along[a].low)) reach.hi[a] = std::max(reach.hi[a], -read.lo[a] - first + 1);
    if (copies(use.access.along[a].high))
      reach.lo[a] = std::min(reach.lo[a], 2 * source[a] - read.hi[a] - 1 - last);
  }
  return offsets;
}

std::optional<AxisBoundaries> boundaries_for(const Use& use, const Shape& source, const Point& periods) {
  AxisBoundaries own;
  AxisBoundaries inherited;
  for (int a = 0; a < source.axes(); ++a) {
    const AxisAccess& along = use.access.along[a];
    if (periods[a] > 0 && source[a] > periods[a]) return {};
    own.push_back(along.wraps() ? AxisBoundary{source[a]} : AxisBoundary{0, along.low, along.high});
    inherited.push_back({periods[a]});
  }
  return merged(own, inherited);
}

}  // namespace selvage::detail
