#include "kernels/interpreter/sweeper.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "kernels/interpreter/chain_kernel.hpp"
#include "kernels/interpreter/tile_builder.hpp"

namespace selvage::detail {

namespace {

struct TileDraft {
  Index number;
  std::vector<Box> roots;
  Regions regions;
  bool is_late = false;
};

/// Whether a tile reads cells that its round's exchange brings.
bool waits(const SweepSite& site, const TileSetting& setting, const Regions& regions) {
  for (int v = 0; v < std::ssize(regions.copied); ++v) {
    if (setting.patches[v].empty() || site.patches.at({&setting.sweep, v}).are_kept) continue;
    const SweepValue& value = setting.sweep.values[v];
    const Box& shard = setting.stores.at(value.store).box;
    for (const Box& box : regions.copied[v]) {
      for (const Piece& piece : pieces_of(box, copy_maps(setting.tables, value))) {
        if (piece.constant < 0 && intersection(piece.source(), shard) != piece.source()) return true;
      }
    }
  }
  return false;
}

}  // namespace

Address Sweeper::borrow(Address address) {
  const auto index = std::ranges::find(borrowed_, address.slot) - borrowed_.begin();
  if (index == std::ssize(borrowed_)) borrowed_.push_back(address.slot);
  return {first_borrowed + static_cast<int>(index), address.offset};
}

void Sweeper::describe(const SweepSite& site, TileSetting& setting) {
  const Sweep& sweep = setting.sweep;
  const auto use = [&](int number) {
    const Store& store = site.graph.stores[number];
    setting.stores[number] =
        Layout::dense(borrow({number, 0}), setting.tables[store.place].shard(site.rank), store.type.size);
    setting.types[number] = store.type;
  };
  for (const Root& root : sweep.roots) use(root.store);
  for (const Kernel& kernel : sweep.kernels) {
    for (const Read& read : kernel.reads) {
      if (read.kind == Read::Kind::scalar) use(read.source);
    }
    if (kernel.body == Kernel::Body::chain) chains_.push_back(make_chain_kernel(kernel.chain));
    setting.kernels.push_back(kernel.body == Kernel::Body::chain ? chains_.back().get()
                              : kernel.body == Kernel::Body::map ? site.functors[kernel.functor].get()
                                                                 : nullptr);
  }
  for (int v = 0; v < std::ssize(sweep.values); ++v) {
    const SweepValue& value = sweep.values[v];
    if (value.is_loaded()) use(value.store);
    const auto patches = site.patches.find({&sweep, v});
    setting.patches.push_back(patches != site.patches.end() ? patches->second.layouts
                                                            : std::vector<Layout>());
    for (Layout& patch : setting.patches.back()) patch.address = borrow(patch.address);
    for (const Edge& edge : value.edges) {
      for (const int side : {edge.low, edge.high}) {
        if (side == no_side ||
            !setting.walls.try_emplace(side, Address{wall_slot, std::ssize(walls_)}).second)
          continue;
        const Bytes& cell = setting.tables.side(side).cell;
        walls_.insert(walls_.end(), cell.begin(), cell.end());
        walls_.resize(round_up(std::ssize(walls_), Shelf::alignment));
      }
    }
  }
}

Sweeper::Sweeper(const SweepSite& site, const Sweep& sweep, Shelf& scratch) : space_(site.space) {
  const Tables& tables = *site.graph.tables;
  const std::vector<Box> roots = root_boxes(tables, sweep, site.rank);
  const Box all = std::accumulate(roots.begin(), roots.end(), roots.front(), hull);
  if (all.empty()) return;
  bool overlap = false;
  for (auto load = site.patches.lower_bound({&sweep, 0});
       load != site.patches.end() && load->first.first == &sweep; ++load) {
    overlap = overlap || (!load->second.are_kept && !load->second.layouts.empty());
  }
  const TileGrid grid(tables, sweep, all, site.machine, overlap);
  TileSetting setting{tables, sweep, grid, site.space, lags_of(sweep)};
  describe(site, setting);
  Index stored_bytes = 0;
  for (const auto& [store, shard] : setting.stores)
    stored_bytes += shard.box.size() * static_cast<Index>(setting.types[store].size);
  setting.exceeds_cache = stored_bytes > 8 * site.machine.cache_bytes;
  setting.ring_slot = ring_slot;
  setting.seam_slot = borrow({site.scratch_slot, 0}).slot;
  setting.seam_shelf = std::move(scratch);

  std::vector<TileDraft> drafts;
  for (Index number = 0; number < grid.size(); ++number) {
    TileDraft& draft = drafts.emplace_back(TileDraft{number, roots, {}});
    for (Box& root : draft.roots) root = intersection(root, grid.box(number));
    draft.regions = regions_of(tables, sweep, draft.roots, grid.folded());
    draft.is_late = waits(site, setting, draft.regions);
  }
  std::ranges::stable_sort(drafts, {}, &TileDraft::is_late);
  early_ = std::ranges::count(drafts, false, &TileDraft::is_late);
  lanes_ = space_ == Space::device
               ? 1
               : std::min<std::size_t>(site.machine.threads, std::max(early_, drafts.size() - early_));
  setting.turns.resize(drafts.size());
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    setting.turns[drafts[i].number] =
        static_cast<Index>(i < early_ ? i / lanes_ : early_ + (i - early_) / lanes_);
  }
  for (const TileDraft& draft : drafts)
    tiles_.push_back(build_tile(setting, draft.number, draft.roots, draft.regions, ring_bytes_));

  scratch = std::move(setting.seam_shelf);
  rings_ = {site.scratch_slot, scratch.take(ring_bytes_ * static_cast<Index>(lanes_))};
  seams_ = CopyList("selvage::seams", std::move(setting.seams), space_, {});
}

void Sweeper::bind(Slots slots) {
  if (tiles_.empty()) return;
  slots_ = {nullptr, walls_.data()};
  for (const int slot : borrowed_) slots_.push_back(slots[slot]);
  slots_[ring_slot] = slots[rings_.slot] + rings_.offset;
  if (space_ == Space::device) {
    const Queue queue;
    const Index table =
        round_up(std::ssize(slots_) * static_cast<Index>(sizeof(std::byte*)), Shelf::alignment);
    device_memory_.reserve(table + walls_.size());
    slots_[wall_slot] = device_memory_.data() + table;
    queue.upload(device_memory_.data(), reinterpret_cast<std::byte*>(slots_.data()),
                 slots_.size() * sizeof(std::byte*));
    queue.upload(slots_[wall_slot], walls_.data(), walls_.size());
    queue.fence();
  }
  for (std::size_t i = 0; i < tiles_.size(); ++i) {
    slots_[ring_slot] =
        slots[rings_.slot] + rings_.offset + (i < early_ ? i : i - early_) % lanes_ * ring_bytes_;
    tiles_[i].bind(slots_.data(), reinterpret_cast<Slots>(device_memory_.data()), lists_);
  }
}

void Sweeper::run_tiles(const Queue& queue, std::size_t first, std::size_t past, void (*poll)()) const {
  static const std::string label = "selvage::sweep";
  for (; first < past; first += lanes_) {
    if (space_ == Space::device || (lanes_ == 1 && !queue.is_watched())) {
      tiles_[first].run(queue, poll);
    } else {
      queue.on_host(label, static_cast<Index>(first), static_cast<Index>(std::min(first + lanes_, past)),
                    [&](Index tile) { tiles_[tile].run(queue, nullptr); });
    }
    if (poll != nullptr) poll();
  }
}

void Sweeper::run_early(const Queue& queue, void (*poll)()) const {
  seams_.run(queue, space_ == Space::device ? reinterpret_cast<Slots>(device_memory_.data()) : slots_.data(),
             poll);
  run_tiles(queue, 0, early_, poll);
}

void Sweeper::run_late(const Queue& queue) const { run_tiles(queue, early_, tiles_.size(), nullptr); }

void Sweeper::check_guards() {
  const StencilGuard* tripped = nullptr;
  for (Tile& tile : tiles_) {
    if (const StencilGuard* guard = tile.take_tripped()) tripped = guard;
  }
  if (tripped == nullptr) return;
  const Point& offset = tripped->offset;
  if (tripped->boxes[0].axes() != offset.axes()) {
    fail("plan.run: a functor read the offset {}, but its window has {}; give a number for each",
         point_text(offset), axes_text(tripped->boxes[0].axes()));
  }
  fail(
      "plan.run: a functor read the offset {}, which is outside its stencil; add it to the stencil given to "
      "neighbors",
      point_text(offset));
}

}  // namespace selvage::detail
