#include "compiler/procedure/sweep.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Whether the next step can read the source of a copy in place of its result, as in `previous = current`.
bool can_bypass(const Sweep& sweep, const Invocation& copy) {
  if (copy.kernel->kind != Kernel::Kind::copy || copy.kernel->window ||
      copy.sources[0].level == LevelId::none)
    return false;
  const BodyValue& from = *sweep.levels[copy.sources[0].level].value;
  const BodyValue& to = *sweep.levels[copy.results[0]].value;
  return std::ranges::none_of(to.boundaries, &AxisBoundary::has_wall) ||
         (copy.sources[0].offsets.read == no_offset(to.shape.axes()) && from.shape == to.shape &&
          merged(from.boundaries, to.boundaries) == from.boundaries);
}

/// The offsets of a read through a copy that has the offsets `inner`.
Offsets composed(Offsets outer, const Offsets& inner) {
  for (int a = 0; a < inner.start.axes(); ++a) outer.start[a] += inner.start[a];
  if (inner.start.empty()) return outer;
  return {outer.start, dilated(outer.read, inner.read), dilated(outer.reach, inner.reach)};
}

/// Adds the offsets that `reader` needs of a level. Along its thin axes a slab reads only near itself.
void widen_bulk(const SweepBody& body, Level& level, const BodyValue& reader, const Box& offsets) {
  const Box before = std::exchange(level.bulk, hull(level.bulk, offsets));
  for (int a = 0; a < before.axes(); ++a) {
    if (body.is_thin(reader, a) && !body.is_thin(*level.value, a))
      std::tie(level.bulk.lo[a], level.bulk.hi[a]) = std::pair(before.lo[a], before.hi[a]);
  }
}

}  // namespace

Sweep::Sweep(std::shared_ptr<const SweepBody> step, Index steps) : body(std::move(step)), count(steps) {
  unroll();
  infer_bounds();
  drop_unread();
}

void Sweep::unroll() {
  IdVector<ValueId, Source> current(body->values.size());
  const auto add_level = [&](ValueId id) { return current[id].level = levels.add({id, &body->values[id]}); };
  for (const ValueId id : body->values.ids()) {
    if (body->values[id].store != StoreId::none) add_level(id);
  }
  IdVector<ValueId, Source> carried(body->values.size());
  for (Index step = 0; step < count; ++step) {
    for (const ValueId id : body->values.ids()) {
      if (const Root* root = step > 0 ? body->root_of(body->values[id].store) : nullptr)
        current[id] = carried[root->value];
    }
    for (const Kernel& kernel : body->kernels) {
      Invocation& invocation = invocations.emplace_back(Invocation{&kernel, step});
      for (const Argument& argument : kernel.arguments) {
        const Source source = argument.kind == Argument::Kind::cells ? current[argument.value] : Source();
        invocation.sources.push_back({source.level, composed(argument.offsets, source.offsets)});
      }
      for (const ValueId result : kernel.results)
        carried[result] = {invocation.results.emplace_back(add_level(result))};
      if (can_bypass(*this, invocation)) carried[kernel.results[0]] = invocation.sources[0];
    }
    for (int r = 0; r < std::ssize(body->roots); ++r) {
      if (body->roots[r].is_tap || step + 1 == count)
        writings.push_back({current[body->roots[r].value].level, r, step});
    }
  }
}

void Sweep::infer_bounds() {
  PerLevel<Index> stencils(levels.size(), -1);  // between a level and the roots; -1 if nothing reads it
  for (const auto& [level, root, step] : writings) {
    levels[level].around = levels[level].bulk = body->roots[root].around;
    stencils[level] = 0;
  }
  for (Invocation& invocation : invocations | std::views::reverse) {
    Box around;
    Box bulk;
    Index depth = -1;
    for (const LevelId result : invocation.results) {
      if (stencils[result] >= 0) around = hull(around, levels[result].around);
      if (stencils[result] >= 0) bulk = hull(bulk, levels[result].bulk);
      depth = std::max(depth, stencils[result]);
    }
    if (depth < 0) invocation.results.clear();
    if (depth < 0) continue;
    computes_hulls = computes_hulls || depth > (count > 1 ? 1 : thresholds.most_exact_stencils);
    for (const LevelId result : invocation.results)
      std::tie(levels[result].around, levels[result].bulk) = std::pair(around, bulk);
    for (const Source& source : invocation.sources) {
      if (source.level == LevelId::none) continue;
      Box& needed = levels[source.level].around;
      needed = hull(needed, dilated(around, reach(source)));
      widen_bulk(*body, levels[source.level], *levels[invocation.results.front()].value,
                 dilated(bulk, reach(source)));
      stencils[source.level] =
          std::max(stencils[source.level], depth + (reach(source) == no_offset(around.axes()) ? 0 : 1));
    }
  }
}

void Sweep::drop_unread() {
  std::erase_if(invocations, [](const Invocation& invocation) { return invocation.results.empty(); });
  const PerLevel<Level> all = std::exchange(levels, {});
  PerLevel<LevelId> renamed(all.size(), LevelId::none);
  const auto keep = [&](LevelId& id) {
    if (id == LevelId::none) return;
    if (renamed[id] == LevelId::none) renamed[id] = levels.add(all[id]);
    id = renamed[id];
  };
  for (Invocation& invocation : invocations) {
    for (Source& source : invocation.sources) keep(source.level);
    std::ranges::for_each(invocation.results, keep);
  }
  for (Writing& writing : writings) keep(writing.level);
}

Index Sweep::margin(int axis) const {
  Index most = 0;
  for (const Level& level : levels) most = std::max(most, level.bulk.extent(axis) - 1);
  return most;
}

bool Sweep::reads_own_cell(const Invocation& invocation, LevelId level) {
  Box read;
  for (const Source& source : invocation.sources)
    read = source.level == level ? hull(read, source.offsets.read) : read;
  return read.axes() > 0 && read == no_offset(read.axes());
}

LevelId Sweep::overwriter(StoreId store) const {
  const Root* root = body->root_of(store);
  return root != nullptr ? writings[writings.size() - body->roots.size() + (root - body->roots.data())].level
                         : LevelId::none;
}

}  // namespace selvage::detail
