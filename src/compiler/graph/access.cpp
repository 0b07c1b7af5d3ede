#include "compiler/graph/access.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Forgets the walls that no index crosses.
void tighten(Access& access, const Shape& source) {
  const Box read = access.reads();
  const bool idle = product(access.shape) == 0;
  for (int a = 0; a < source.axes(); ++a) {
    if (idle || read.lo[a] >= 0) access.along[a].low = WallId::none;
    if (idle || read.hi[a] <= source[a]) access.along[a].high = WallId::none;
  }
}

bool has_plain_walls(const Tables& tables, const AxisAccess& along) {
  return tables.is_plain(along.low) && tables.is_plain(along.high);
}

/// Whether it matters in a corner which of two axes' walls is applied first.
bool order_matters(const Tables& tables, const AxisAccess& a, const AxisAccess& b) {
  const auto constant = [&](const AxisAccess& along) {
    return std::ranges::any_of(std::array{along.low, along.high}, [&](WallId wall) {
      return wall != WallId::none && tables[wall].kind == Wall::Kind::constant;
    });
  };
  return (constant(a) && !has_plain_walls(tables, b)) || (constant(b) && !has_plain_walls(tables, a));
}

/// For a shift or a pad, whose cell j along `axis` is cell `j + amount` of the source.
bool through_walls(const Tables& tables, Access& access, int axis, Index amount, std::array<WallId, 2> walls,
                   const Shape& own, const Shape& source) {
  AxisAccess& along = access.along[axis];
  const bool keeps_extent = own[axis] == source[axis];
  if (amount == 0 && keeps_extent) return true;
  if (along.crosses() && !(along.wraps() && keeps_extent && walls[0] == WallId::periodic)) return false;
  along.start += amount;
  along.low = walls[0];
  along.high = walls[1];
  tighten(access, source);
  if (along.crosses() && along.step != 1) return false;
  for (int a = 0; a < axis; ++a) {
    if (order_matters(tables, access.along[a], along)) return false;
  }
  return true;
}

bool through_slice(Access& access, const op::Slice& slice, const Shape& source) {
  for (int a = 0; a < source.axes(); ++a) {
    AxisAccess& along = access.along[a];
    if (along.crosses() && slice.slices[a].count != source[a]) return false;
    along.start = slice.slices[a].start + along.start * slice.slices[a].step;
    along.step *= slice.slices[a].step;
  }
  return true;
}

/// `from[a]` is the axis of the movement that its operand's axis a is, or -1 for a unit axis that it lacks.
bool through_axes(const Tables& tables, Access& access, const Point& from, const Shape& shape,
                  const Shape& source) {
  const PerAxis<AxisAccess> old = access.along;
  for (int a = 0; a < shape.axes(); ++a) {
    const auto now = std::ranges::find(from, a) - from.begin();
    const bool vanishes = now == source.axes() || source[now] != shape[a];
    if (vanishes && !has_plain_walls(tables, old[a])) return false;
    for (int later = a + 1; later < shape.axes(); ++later) {
      if (std::ranges::find(from, later) - from.begin() < now && order_matters(tables, old[a], old[later]))
        return false;
    }
  }
  access.along = {};
  int paired = 0;
  for (int a = 0; a < source.axes(); ++a) {
    AxisAccess along = from[a] < 0 ? AxisAccess{.step = 0} : old[from[a]];
    if (from[a] >= 0 && source[a] != shape[from[a]]) along = {.axis = along.axis, .step = 0};
    paired += along.axis >= 0 ? 1 : 0;
    access.along.push_back(along);
  }
  // A schedule has the source's axes, and those of the reader that are none of them.
  return source.axes() + access.shape.axes() - paired <= max_axes;
}

/// Pairs the longer axes of two shapes in order, and their unit axes as far as they go.
Point paired_axes(const Shape& shape, const Shape& source) {
  Point from;
  std::array<int, 2> next = {0, 0};
  for (const Index extent : source) {
    int& a = next[extent == 1 ? 1 : 0];
    while (a < shape.axes() && (shape[a] == 1) != (extent == 1)) ++a;
    from.push_back(a < shape.axes() ? a++ : -1);
  }
  return from;
}

}  // namespace

Access Access::identity(const Shape& shape) {
  Access access{shape, no_offset(shape.axes()), {}};
  for (int a = 0; a < shape.axes(); ++a) access.along.push_back({.axis = a});
  return access;
}

Access Access::of_window(const Graph& graph, const Node& window) {
  Access access = identity(graph.shape(window));
  const auto& [footprint, walls] = *window.as<op::Window>();
  const Shape& source = graph.shape(window.operands.front());
  access.span = hull(footprint);
  for (int a = 0; a < access.shape.axes(); ++a) {
    access.along[a].low = walls[2 * a];
    access.along[a].high = walls[2 * a + 1];
    if (source[a] > access.shape[a]) access.along[a].start = std::max<Index>(-access.span.lo[a], 0);
  }
  tighten(access, source);
  return access;
}

bool Access::is_uniform() const {
  for (int a = 0; a < along.axes(); ++a) {
    if (along[a].axis != a || along[a].step != 1) return false;
  }
  return along.axes() == shape.axes();
}

bool Access::is_plain(const Tables& tables) const {
  return std::ranges::all_of(along, [&](const AxisAccess& axis) { return has_plain_walls(tables, axis); });
}

Box Access::reads() const {
  Box box;
  for (const auto& [axis, start, step, low, high] : along) {
    box.lo.push_back(axis < 0 ? start : start + step * span.lo[axis]);
    box.hi.push_back(1 + (axis < 0 ? start : start + step * (shape[axis] + span.hi[axis] - 2)));
  }
  return box;
}

std::optional<Access> Access::through(const Graph& graph, const Node& movement) const {
  const Tables& tables = *graph.tables;
  const Shape& own = graph.shape(movement);
  const Shape& source = graph.shape(movement.operands.front());
  Access access = *this;
  Point from = Point::filled(source.axes(), 0);
  bool possible = false;
  if (const auto* shift = movement.as<op::Shift>()) {
    possible =
        through_walls(tables, access, shift->axis, shift->amount, {shift->wall, shift->wall}, own, source);
  } else if (const auto* pad = movement.as<op::Pad>()) {
    possible = through_walls(tables, access, pad->axis, -pad->before, pad->walls, own, source);
  } else if (const auto* slice = movement.as<op::Slice>()) {
    possible = through_slice(access, *slice, source);
  } else if (movement.is<op::Reshape>()) {
    possible = differ_in_unit_axes(own, source) &&
               through_axes(tables, access, paired_axes(own, source), own, source);
  } else {
    for (int a = 0; a < source.axes(); ++a) {
      if (const auto* transpose = movement.as<op::Transpose>()) from[transpose->permutation[a]] = a;
      if (movement.is<op::Broadcast>()) from[a] = a + own.axes() - source.axes();
    }
    possible = through_axes(tables, access, from, own, source);
  }
  return possible ? std::optional(access) : std::nullopt;
}

AxisMap past_walls(const Tables& tables, Index extent, Index amount, WallId low, WallId high) {
  if (low == WallId::none && high == WallId::none) return AxisMap({amount, 1, extent});
  const TypedWall& below = tables[low == WallId::none ? high : low];
  const TypedWall& above = tables[high == WallId::none ? low : high];
  return AxisMap::shifted(extent, amount, {Wall{below.kind, below.negated}, Wall{above.kind, above.negated}});
}

AxisMap map_of(const Tables& tables, const Access& access, int axis, Index extent) {
  const AxisAccess& along = access.along[axis];
  if (along.crosses()) return past_walls(tables, extent, along.start, along.low, along.high);
  return along.axis < 0 ? AxisMap({along.start, 0, 1})
                        : AxisMap({along.start, along.step, access.shape[along.axis]});
}

double remote_cells(const Tables& tables, GridId source, const Access& access, GridId reader,
                    const Box& offsets) {
  const Shape& extents = tables[source].shape();
  const std::vector<Box>& owned = tables.samples(source);
  const std::vector<Box>& shards = tables.samples(reader);
  const Box around = dilated(offsets, access.span);
  double remote = 0;
  for (std::size_t rank = 0; rank < shards.size(); ++rank) {
    if (shards[rank].empty()) continue;
    const Box cells = dilated(shards[rank], around);
    double all = 1;
    double local = owned[rank].empty() ? 0 : 1;
    for (int a = 0; a < extents.axes(); ++a) {
      const AxisAccess& along = access.along[a];
      Index lo = along.start + (along.axis < 0 ? 0 : along.step * cells.lo[along.axis]);
      Index hi = along.start + (along.axis < 0 ? 0 : along.step * (cells.hi[along.axis] - 1)) + 1;
      if (!along.crosses()) {
        lo = std::max<Index>(lo, 0);
        hi = std::max(std::min(hi, extents[a]), lo);
      }
      const Index within = owned[rank].extent(a) == extents[a]
                               ? hi - lo
                               : std::min(hi, owned[rank].hi[a]) - std::max(lo, owned[rank].lo[a]);
      all *= static_cast<double>(hi - lo);
      local *= static_cast<double>(std::max<Index>(within, 0));
    }
    remote += all - local;
  }
  return remote;
}

}  // namespace selvage::detail
