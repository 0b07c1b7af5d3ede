#include "kernels/sweep/tile_memory.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "kernels/sweep/aliasing.hpp"

namespace selvage::detail {

namespace {

bool lies_in(const Box& inner, const Box& outer) { return intersection(inner, outer) == inner; }

/// Whether kernels can work on a store where it lies. The cells of each row must be next to each other.
bool has_rows(const Layout& store, CellType type) {
  const Point& strides = store.strides;
  return strides.empty() ||
         (strides[strides.axes() - 1] == static_cast<Index>(type.size) && std::ranges::min(strides) >= 0);
}

}  // namespace

TileMemory::TileMemory(const TileSetting& setting, const std::vector<Box>& roots, const Regions& regions)
    : setting_(setting), roots_(roots), uses_(setting.sweep.levels.size()) {
  static_cast<void>(arena_.take(setting.totals_bytes));
  const Box all = hull_of_roots(*setting.sweep.body, roots);
  first_column_ = all.axes() > 0 ? all.lo[all.axes() - 1] : 0;
  note_uses(regions);
  const PerLevel<LevelId> bases =
      find_aliases(setting.sweep, regions, setting.grid.wave() > 0 ? &setting.lags : nullptr);
  PerLevel<bool> is_base(bases.size());
  for (const LevelId base : bases) {
    if (base != LevelId::none) is_base[base] = has(base);
  }
  for (const LevelId last : bases.ids()) {
    if (is_base[last] || !has(last)) continue;
    std::vector<LevelId> levels;
    for (LevelId level = last; level != LevelId::none && has(level); level = bases[level])
      levels.push_back(level);
    std::ranges::reverse(levels);
    // A load is updated only where it lies. Anywhere else, that would save no copy.
    if (levels.size() > 1 && setting.sweep.levels[levels.front()].is_loaded() &&
        !can_write_in_store(levels)) {
      share({levels.front()});
      levels.erase(levels.begin());
    }
    share(levels);
  }
  for (const LevelId id : uses_.ids()) {
    if (has(id) && setting.sweep.levels[id].is_loaded() && uses_[id].last == id)
      uses_[id].is_in_store = can_read_in_store(id);
  }
}

void TileMemory::note_uses(const Regions& regions) {
  const Sweep& sweep = setting_.sweep;
  for (int k = 0; k < std::ssize(sweep.invocations); ++k) {
    for (const Source& source : sweep.invocations[k].sources) {
      if (source.level != LevelId::none) uses_[source.level].last_reader = k;
    }
    for (const LevelId result : sweep.invocations[k].results) {
      uses_[result].writer = uses_[result].last_reader = k;
      for (const Part& part : regions.parts[k]) uses_[result].include(part.box);
    }
  }
  for (const LevelId id : uses_.ids()) {
    for (const Box& box : regions.copied[id]) uses_[id].include(box);
    uses_[id].tail = setting_.lags.tail[id];
    uses_[id].head = id;
  }
  for (const Writing& writing : sweep.writings) uses_[writing.level].writing = &writing;
}

void TileMemory::share(const std::vector<LevelId>& levels) {
  const bool is_in_store = can_write_in_store(levels);
  Usage& head = uses_[levels.front()];
  for (const LevelId level : levels) {
    head.include(box(level));
    head.last_reader = std::max(head.last_reader, uses_[level].last_reader);
    head.tail = std::min(head.tail, uses_[level].tail);
    uses_[level].head = levels.front();
  }
  head.last = levels.back();
  uses_[levels.back()].is_in_store = is_in_store;
  if (setting_.sweep.levels[levels.front()].is_loaded()) head.is_in_store = is_in_store;
}

bool TileMemory::can_write_in_store(std::span<const LevelId> levels) const {
  const Sweep& sweep = setting_.sweep;
  const Writing* const root = writing(levels.back());
  if (root == nullptr) return false;
  const StoreId store = sweep.body->roots[root->root].store;
  const bool starts_loaded = sweep.levels[levels.front()].is_loaded();
  if (!has_rows(setting_.stores.at(store), value_of(root->level).type) ||
      (starts_loaded && value_of(levels.front()).store != store) ||
      !std::ranges::all_of(levels, [&](LevelId level) { return lies_in(box(level), roots_[root->root]); }))
    return false;
  // The old cells of state must be loaded before the first of these levels overwrites them.
  const Index lead = setting_.lags.lead[levels[starts_loaded ? 1 : 0]];
  return levels.size() == 1 || std::ranges::all_of(sweep.levels.ids(), [&](LevelId load) {
           return value_of(load).store != store || setting_.lags.lead[load] >= lead;
         });
}

LevelId TileMemory::first_writer(LevelId root) const {
  if (!is_in_store(root)) return root;
  LevelId first = root;
  for (const LevelId id : uses_.ids()) {
    if (head(id) == head(root) && uses_[id].writer >= 0 && uses_[id].writer < uses_[first].writer) first = id;
  }
  return first;
}

bool TileMemory::can_read_in_store(LevelId load) const {
  const BodyValue& value = value_of(load);
  const Layout& shard = setting_.stores.at(value.store);
  // Along an axis on which a store repeats, the cells of other ranks are the same as this rank's.
  Box held = shard.box;
  for (int a = 0; a < held.axes() && !held.empty(); ++a) {
    if ((setting_.graph.stores[value.store].repeated >> a & 1U) == 0) continue;
    const bool is_periodic = value.boundaries[a].period == value.shape[a];
    std::tie(held.lo[a], held.hi[a]) =
        is_periodic ? std::pair(-max_cells, max_cells) : std::pair(Index{0}, value.shape[a]);
  }
  if (!lies_in(box(load), held) || !has_rows(shard, value.type)) return false;
  const LevelId next = setting_.sweep.overwriter(value.store);
  if (next == LevelId::none) return true;
  const LevelId first = first_writer(next);
  return lies_in(box(load), roots_[writing(next)->root]) &&
         (uses_[load].last_reader < uses_[first].writer || is_overwritten_as_read(load, first)) &&
         (setting_.grid.wave() == 0 || setting_.lags.tail[load] >= setting_.lags.lead[first]);
}

bool TileMemory::is_overwritten_as_read(LevelId load, LevelId result) const {
  const Sweep& sweep = setting_.sweep;
  const Invocation& writer = sweep.invocations[uses_[result].writer];
  const MapKernel* const code = setting_.kernels[writer.kernel - sweep.body->kernels.data()];
  return uses_[load].last_reader == uses_[result].writer && code != nullptr && code->works_in_place() &&
         Sweep::reads_own_cell(writer, load);
}

Layout TileMemory::place(LevelId head) {
  const Usage& use = uses_[head];
  if (setting_.sweep.levels[head].is_loaded())
    return use.is_in_store ? setting_.stores.at(value_of(head).store).part(box(head)) : make_ring(head);
  return is_in_store(use.last) ? setting_.layout_of(*writing(use.last)).part(box(head)) : make_ring(head);
}

/// Rows start on cache lines where the roots do. They do not lie a power of two apart, which would crowd
/// them into a few of the cache's sets.
Layout TileMemory::make_ring(LevelId head) {
  const auto size = static_cast<Index>(value_of(head).type.size);
  Layout layout = Layout::dense({setting_.ring_slot, 0}, box(head), size);
  const int axes = layout.box.axes();
  const Index wave = setting_.grid.wave();
  Index bytes = size;
  for (int a = axes - 1; a >= 0; --a) {
    layout.strides[a] = bytes;
    if (a == 0 && wave > 0) layout.ring = wave + setting_.lags.lead[head] - uses_[head].tail;
    bytes *= layout.ring > 0 ? std::min(layout.ring, layout.box.extent(a)) : layout.box.extent(a);
    if (a == 0 || bytes < thresholds.padded_row_bytes || setting_.space == Space::device) continue;
    bytes = round_up(bytes, Arena::alignment);
    if (bytes % thresholds.crowding_stride_bytes == 0) bytes += Arena::alignment;
  }
  const Index skew =
      axes > 0 ? modulo((layout.box.lo[axes - 1] - first_column_) * size, Arena::alignment) : 0;
  const Index offset = arena_.take(bytes + Arena::alignment);
  taken_until_.emplace(uses_[head].last_reader, offset);
  layout.address.offset = offset + skew;
  return layout;
}

void TileMemory::release_after(int k) {
  for (auto [entry, past] = taken_until_.equal_range(k); entry != past; ++entry)
    arena_.give_back(entry->second);
}

}  // namespace selvage::detail
