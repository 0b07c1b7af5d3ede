#include "compiler/procedure/regions.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"
#include "compiler/graph/access.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Whether the cells past the ends of that axis are copies.
bool is_copied(const SweepValue& value, int axis, unsigned folded) {
  const Edge& edge = value.edges[axis];
  return edge.has_wall() || (edge.period > 0 && (value.is_loaded() || (folded >> axis & 1U) != 0));
}

/// Divides what is read of a kernel's result into `ghosts` and the cells to compute, with those that the
/// ghosts copy.
void split_off_ghosts(const Tables& tables, const SweepValue& value, unsigned folded, const Box& read,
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
void add_parts(const Kernel& kernel, const SweepValue& value, const Box& box, std::vector<Part>& parts) {
  const bool located = std::ranges::count(kernel.reads, Read::Kind::position, &Read::kind) > 0;
  Point first = Point::filled(box.axes(), 0);
  Shape images = Shape::filled(box.axes(), 1);
  Box valid = box;
  Box window = kernel.window.value_or(box);
  for (int a = 0; a < box.axes(); ++a) {
    const Index period = value.edges[a].period;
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
    for (int a = 0; a < box.axes(); ++a) image[a] = (image[a] + first[a]) * value.edges[a].period;
    const Box cells = intersection(box, moved(valid, image));
    const Box within = intersection(cells, moved(window, image));
    if (!within.empty()) parts.push_back({within, image});
    for (const Box& rest : difference(cells, within)) parts.push_back({rest, image, true});
  });
}

}  // namespace

Regions regions_of(const Tables& tables, const Sweep& sweep, std::span<const Box> roots, unsigned folded) {
  Regions regions{std::vector<std::vector<Part>>(sweep.kernels.size()),
                  std::vector<std::vector<Box>>(sweep.values.size())};
  std::vector<std::vector<Box>> read(sweep.values.size());
  for (std::size_t r = 0; r < roots.size(); ++r) read[sweep.roots[r].value].push_back(roots[r]);
  for (std::size_t k = sweep.kernels.size(); k-- > 0;) {
    const Kernel& kernel = sweep.kernels[k];
    std::vector<Box> computed;
    for (const int result : kernel.results) {
      for (const Box& box : disjoint_union(std::move(read[result]))) {
        split_off_ghosts(tables, sweep.values[result], folded, box, regions.copied[result], computed);
      }
    }
    computed = disjoint_union(std::move(computed));
    if (sweep.hulls && !computed.empty())
      computed = {std::accumulate(computed.begin(), computed.end(), computed.front(), hull)};
    for (const Box& box : computed)
      add_parts(kernel, sweep.values[kernel.results.front()], box, regions.parts[k]);
    for (const Part& part : regions.parts[k]) {
      const std::span reads(kernel.reads);
      for (const Read& some : part.outside ? reads.last(1) : reads.first(kernel.arity())) {
        if (some.kind != Read::Kind::cells) continue;
        for (const Box& offsets : some.footprint)
          read[some.source].push_back(dilated(moved(part.box, some.start), offsets));
      }
    }
  }
  for (std::size_t v = 0; v < sweep.values.size(); ++v) {
    if (sweep.values[v].is_loaded()) regions.copied[v] = disjoint_union(std::move(read[v]));
  }
  return regions;
}

bool can_fold(const Tables& tables, const Sweep& sweep, int axis) {
  const Index extent = tables[sweep.place].shape()[axis];
  return std::ranges::all_of(sweep.values,
                             [&](const SweepValue& value) { return value.shape[axis] == extent; }) &&
         std::ranges::all_of(sweep.roots,
                             [&](const Root& root) { return root.demand.extent(axis) == extent; }) &&
         std::ranges::none_of(
             sweep.kernels,
             [&](const Kernel& kernel) { return kernel.window && kernel.window->extent(axis) != extent; }) &&
         std::ranges::none_of(sweep.values,
                              [&](const SweepValue& value) { return value.edges[axis].has_wall(); });
}

std::vector<Box> root_boxes(const Tables& tables, const Sweep& sweep, int rank) {
  std::vector<Box> boxes;
  boxes.reserve(sweep.roots.size());
  for (const Root& root : sweep.roots)
    boxes.push_back(intersection(tables[root.place].shard(rank), root.demand));
  return boxes;
}

std::vector<AxisMap> copy_maps(const Tables& tables, const SweepValue& value, unsigned folded) {
  std::vector<AxisMap> maps;
  maps.reserve(value.shape.size());
  for (int a = 0; a < value.shape.axes(); ++a) {
    maps.push_back(is_copied(value, a, folded) ? map_past(tables, value.edges[a], value.shape[a], 0)
                                               : AxisMap());
  }
  return maps;
}

AxisMap map_past(const Tables& tables, const Edge& edge, Index extent, Index amount) {
  if (edge.period > 0) return past_sides(tables, edge.period, amount, periodic_side, periodic_side);
  return past_sides(tables, extent, amount, edge.low, edge.high);
}

}  // namespace selvage::detail
