#include "compiler/procedure/regions.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "compiler/graph/access.hpp"
#include "compiler/graph/repeats.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Whether the cells past the ends of that axis are copies.
bool is_copied(const BodyValue& value, int axis, unsigned folded) {
  const AxisBoundary& boundary = value.boundaries[axis];
  return boundary.has_wall() ||
         (boundary.period > 0 && (value.store != StoreId::none || (folded >> axis & 1U) != 0));
}

/// Divides what is read of a kernel's result into `ghosts` and the cells to compute. Those include the cells
/// that the ghosts are copied from.
void split_off_ghosts(const Tables& tables, const BodyValue& value, unsigned folded, const Box& read,
                      std::vector<Box>& ghosts, std::vector<Box>& computed) {
  Box inside = read;
  for (int a = 0; a < read.axes(); ++a) {
    if (is_copied(value, a, folded))
      std::tie(inside.lo[a], inside.hi[a]) = std::pair(Index{0}, value.shape[a]);
  }
  computed.push_back(intersection(read, inside));
  for (const Box& ghost : difference(read, inside)) {
    ghosts.push_back(ghost);
    for (const Piece& piece : pieces_of(ghost, copy_maps(tables, value, folded))) {
      if (piece.constant < 0) computed.push_back(piece.source());
    }
  }
}

/// Adds the parts of a box. A kernel that treats all cells alike need not know which image it is in.
void add_parts(const Kernel& kernel, const BodyValue& value, const Box& box, std::vector<Part>& parts) {
  const bool located =
      kernel.sites || std::ranges::count(kernel.arguments, Argument::Kind::position, &Argument::kind) > 0;
  Point first = Point::filled(box.axes(), 0);
  Shape images = Shape::filled(box.axes(), 1);
  Box valid = box;
  Box window = kernel.window.value_or(box);
  for (int a = 0; a < box.axes(); ++a) {
    const Index period = value.boundaries[a].period;
    if (period == value.shape[a] && !located && (!kernel.window || kernel.window->extent(a) == period)) {
      std::tie(window.lo[a], window.hi[a]) = std::pair(box.lo[a], box.hi[a]);
      continue;
    }
    std::tie(valid.lo[a], valid.hi[a]) = std::pair(Index{0}, value.shape[a]);
    if (!kernel.window) std::tie(window.lo[a], window.hi[a]) = std::pair(valid.lo[a], valid.hi[a]);
    if (period == 0) continue;
    first[a] = floor_div(box.lo[a], period);
    images[a] = ceil_div(box.hi[a], period) - first[a];
  }
  for_each_point(images, [&](Point image) {
    for (int a = 0; a < box.axes(); ++a) image[a] = (image[a] + first[a]) * value.boundaries[a].period;
    const Box cells = intersection(box, moved(valid, image));
    const Box within = intersection(cells, moved(window, image));
    if (!within.empty()) parts.push_back({within, image});
    for (const Box& rest : difference(cells, within)) parts.push_back({rest, image, true});
  });
}

}  // namespace

Regions regions_of(const Tables& tables, const Sweep& sweep, std::span<const Box> roots, unsigned folded) {
  PerLevel<std::vector<Box>> read(sweep.levels.size());
  Regions regions{std::vector<std::vector<Part>>(sweep.invocations.size()), read};
  for (const Writing& writing : sweep.writings) read[writing.level].push_back(roots[writing.root]);
  for (std::size_t i = sweep.invocations.size(); i-- > 0;) {
    const auto& [kernel, step, sources, results] = sweep.invocations[i];
    std::vector<Box> computed;
    for (const LevelId result : results) {
      for (const Box& box : disjoint_union(std::move(read[result]))) {
        split_off_ghosts(tables, *sweep.levels[result].value, folded, box, regions.copied[result], computed);
      }
    }
    computed = disjoint_union(std::move(computed));
    if (sweep.computes_hulls && !computed.empty()) computed = {hull(computed)};
    for (const Box& box : computed)
      add_parts(*kernel, *sweep.levels[results.front()].value, box, regions.parts[i]);
    for (const Part& part : regions.parts[i]) {
      for (std::size_t s = 0; s < sources.size(); ++s) {
        const bool is_read = s == kernel->arity() ? part.outside || kernel->is_patch : !part.outside;
        if (sources[s].level == LevelId::none || !is_read) continue;
        for (const Box& offsets : kernel->arguments[s].footprint)
          read[sources[s].level].push_back(dilated(moved(part.box, sources[s].offsets.start), offsets));
      }
    }
  }
  for (const LevelId id : sweep.levels.ids()) {
    if (sweep.levels[id].is_loaded()) regions.copied[id] = disjoint_union(std::move(read[id]));
  }
  return regions;
}

bool can_fold(const Tables& tables, const SweepBody& body, int axis) {
  const Index extent = tables[body.grid].shape()[axis];
  return std::ranges::all_of(body.values,
                             [&](const BodyValue& value) {
                               return value.shape[axis] == extent && !value.boundaries[axis].has_wall();
                             }) &&
         std::ranges::all_of(body.roots,
                             [&](const Root& root) {
                               return root.demand.extent(axis) == extent && root.origin[axis] == 0 &&
                                      (root.repeated >> axis & 1U) == 0;
                             }) &&
         std::ranges::none_of(body.kernels, [&](const Kernel& kernel) {
           return kernel.window && !kernel.sites && kernel.window->extent(axis) != extent;
         });
}

std::vector<Box> root_boxes(const Tables& tables, const SweepBody& body, int rank) {
  std::vector<Box> boxes;
  boxes.reserve(body.roots.size());
  for (const Root& root : body.roots)
    boxes.push_back(without_repeats(intersection(tables[root.grid].shard(rank), root.demand), root.repeated));
  return boxes;
}

Box hull_of_roots(const SweepBody& body, std::span<const Box> roots) {
  Box all;
  for (std::size_t r = 0; r < roots.size(); ++r) all = hull(all, moved(roots[r], body.roots[r].origin));
  return all;
}

std::vector<AxisMap> copy_maps(const Tables& tables, const BodyValue& value, unsigned folded) {
  std::vector<AxisMap> maps;
  maps.reserve(value.shape.size());
  for (int a = 0; a < value.shape.axes(); ++a) {
    maps.push_back(is_copied(value, a, folded) ? map_past(tables, value.boundaries[a], value.shape[a], 0)
                                               : AxisMap());
  }
  return maps;
}

AxisMap map_past(const Tables& tables, const AxisBoundary& boundary, Index extent, Index amount) {
  if (boundary.period > 0)
    return past_walls(tables, boundary.period, amount, WallId::periodic, WallId::periodic);
  return past_walls(tables, extent, amount, boundary.low, boundary.high);
}

}  // namespace selvage::detail
