#include "kernels/sweep/tiled_sweep.hpp"

#include <algorithm>
#include <cfenv>

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "kernels/reduce/sweep_kernels.hpp"
#include "kernels/sweep/tile_builder.hpp"

namespace selvage::detail {

namespace {

struct TileDraft {
  Index number;
  std::vector<Box> roots;
  Regions regions;
  bool is_rim = false;
};

/// Whether a tile reads cells that the exchange of its round brings.
bool waits(const TileSetting& setting, const Regions& regions) {
  for (const LevelId id : setting.sweep.levels.ids()) {
    if (setting.patches[id].layouts.empty() || setting.patches[id].are_kept) continue;
    const BodyValue& value = *setting.sweep.levels[id].value;
    const Box& shard = setting.stores.at(value.store).box;
    for (const Box& box : regions.copied[id]) {
      for (const Piece& piece : pieces_of(box, copy_maps(*setting.graph.tables, value))) {
        if (piece.constant < 0 && intersection(piece.source(), shard) != piece.source()) return true;
      }
    }
  }
  return false;
}

bool selects(const Kernel& kernel) {
  return std::ranges::count(kernel.chain.instructions, Operator::select, &Chain::Instruction::code) > 0;
}

class TiledSweep final : public BoundSweep {
 public:
  TiledSweep(const SweepSite& site, const Sweep& sweep, const Machine& machine,
             std::vector<const MapKernel*> kernels, Arena& scratch)
      : space_(machine.is_device ? Space::device : Space::host),
        selects_(std::ranges::any_of(sweep.body->kernels, selects)) {
    const Tables& tables = *site.graph.tables;
    const std::vector<Box> roots = root_boxes(tables, *sweep.body, site.rank);
    TileSetting setting{site.graph, sweep, space_, lags_of(sweep), std::move(kernels), site.step_bytes};
    locate_cells(site, setting);
    add_own_kernels(setting);
    setting.seam_slot = borrow({site.scratch_slot, 0}).slot;
    rings_.slot = site.scratch_slot;
    if (std::ranges::all_of(roots, &Box::empty)) return;
    const bool overlap = std::ranges::any_of(
        setting.patches, [](const Patches& some) { return !some.are_kept && !some.layouts.empty(); });
    const TileGrid& grid = setting.grid =
        TileGrid(tables, sweep, hull_of_roots(*sweep.body, roots), machine, overlap);
    Index stored_bytes = 0;
    for (const auto& [store, shard] : setting.stores)
      stored_bytes += shard.box.size() * static_cast<Index>(site.graph.stores[store].type.size);
    setting.exceeds_cache = stored_bytes > 8 * machine.cache_bytes;
    setting.ring_slot = ring_slot;
    setting.seam_arena = &scratch;

    std::vector<TileDraft> drafts;
    for (Index number = 0; number < grid.size(); ++number) {
      TileDraft& draft = drafts.emplace_back(TileDraft{number, roots, {}});
      for (std::size_t r = 0; r < roots.size(); ++r)
        draft.roots[r] = intersection(roots[r], grid.box(number, sweep.body->roots[r].origin));
      draft.regions = regions_of(tables, sweep, draft.roots, grid.folded());
      draft.is_rim = waits(setting, draft.regions);
    }
    std::ranges::stable_sort(drafts, {}, &TileDraft::is_rim);
    interior_ = std::ranges::count(drafts, false, &TileDraft::is_rim);
    workers_ = space_ == Space::device
                   ? 1
                   : std::min<std::size_t>(machine.threads, std::max(interior_, drafts.size() - interior_));
    setting.turns.resize(drafts.size());
    for (std::size_t i = 0; i < drafts.size(); ++i)
      setting.turns[drafts[i].number] =
          static_cast<Index>(i < interior_ ? i / workers_ : interior_ + (i - interior_) / workers_);
    for (const TileDraft& draft : drafts)
      tiles_.push_back(build_tile(setting, draft.number, draft.roots, draft.regions, ring_bytes_));

    rings_ = {site.scratch_slot, scratch.take(ring_bytes_ * static_cast<Index>(workers_))};
    seams_ = CopyList("selvage::seams", std::move(setting.seams), space_, {});
  }

  void attach(Slots slots) override {
    if (tiles_.empty() && partials_.empty()) return;
    std::byte* const rings = slots[rings_.slot] + rings_.offset;
    slots_ = {rings, walls_.data()};
    for (const int slot : borrowed_) slots_.push_back(slots[slot]);
    if (space_ == Space::device) {
      const Queue queue;
      const Index table =
          round_up(std::ssize(slots_) * static_cast<Index>(sizeof(std::byte*)), Arena::alignment);
      device_memory_.reserve(table + walls_.size());
      slots_[wall_slot] = device_memory_.data() + table;
      queue.upload(device_memory_.data(), reinterpret_cast<std::byte*>(slots_.data()),
                   slots_.size() * sizeof(std::byte*));
      queue.upload(slots_[wall_slot], walls_.data(), walls_.size());
      queue.fence();
    }
    lists_.clear();
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
      slots_[ring_slot] = rings + (i < interior_ ? i : i - interior_) % workers_ * ring_bytes_;
      tiles_[i].attach(slots_.data(), reinterpret_cast<Slots>(device_memory_.data()), lists_);
    }
    slots_[ring_slot] = rings;
  }

  void run_interior(const Queue& queue, void (*poll)()) const override {
    for (const auto& [target, bytes, accumulator, total] : partials_) {
      if (accumulator == nullptr) queue.zero(slots_[target.slot] + target.offset, bytes);
      for (std::size_t worker = 0; accumulator != nullptr && worker < workers_; ++worker)
        accumulator->clear(slots_[ring_slot] + worker * ring_bytes_ + total);
    }
    seams_.run(queue,
               space_ == Space::device ? reinterpret_cast<Slots>(device_memory_.data()) : slots_.data(),
               poll);
    run_tiles(queue, 0, interior_, poll);
  }

  void run_rim(const Queue& queue) const override {
    run_tiles(queue, interior_, tiles_.size(), nullptr);
    for (const auto& [target, bytes, accumulator, total] : partials_) {
      if (accumulator != nullptr)
        accumulator->save(slots_[target.slot] + target.offset, slots_[ring_slot] + total,
                          static_cast<Index>(workers_), ring_bytes_);
    }
  }

  void check_guards() override {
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
        "plan.run: a functor read the offset {}, which is outside its stencil; add it to the stencil given "
        "to neighbors",
        point_text(offset));
  }

 private:
  /// The sweep's own slots. Those of the site follow, as far as it uses them.
  enum Slot : std::uint8_t { ring_slot, wall_slot, first_borrowed };

  /// A partial result of one step. With no accumulator it is a bundle, into which tiles copy their cells.
  struct PartialResult {
    Address target;
    Index bytes;
    const reducing::Accumulator* accumulator;
    Index total;  ///< where each worker's running total lies among its rings
  };

  /// Adds the code for sums and partial results, which is the same for all back ends.
  void add_own_kernels(TileSetting& setting) {
    const Sweep& sweep = setting.sweep;
    for (std::size_t k = 0; k < setting.kernels.size(); ++k) {
      const Kernel& kernel = sweep.body->kernels[k];
      if (kernel.kind == Kernel::Kind::sum) {
        own_kernels_.push_back(reducing::make_sum_kernel(sweep.body->values[kernel.results.front()].type,
                                                         static_cast<int>(kernel.arity())));
      } else if (kernel.kind == Kernel::Kind::partial && !kernel.sites) {
        own_kernels_.push_back(reducing::make_accumulator(kernel.reduction));
      } else {
        continue;
      }
      setting.kernels[k] = own_kernels_.back().get();
    }
    for (const auto& [kernel, step, sources, results] : sweep.invocations) {
      if (kernel->kind != Kernel::Kind::partial) continue;
      const auto* accumulator =
          dynamic_cast<const reducing::Accumulator*>(setting.kernels[kernel - sweep.body->kernels.data()]);
      const Writing& writing = *std::ranges::find(sweep.writings, results.front(), &Writing::level);
      partials_.push_back({setting.layout_of(writing).address, kernel->reduction.partial_bytes(), accumulator,
                           setting.totals_bytes});
      setting.totals[writing.level] = setting.totals_bytes;
      if (accumulator != nullptr) setting.totals_bytes += round_up(accumulator->bytes(), Arena::alignment);
    }
  }

  /// Turns an address in the site's slots into one in the sweep's.
  Address borrow(Address address) {
    const auto index = std::ranges::find(borrowed_, address.slot) - borrowed_.begin();
    if (index == std::ssize(borrowed_)) borrowed_.push_back(address.slot);
    return {first_borrowed + static_cast<int>(index), address.offset};
  }

  /// Tells the setting where the stores, the patches and the walls' constants lie.
  void locate_cells(const SweepSite& site, TileSetting& setting) {
    const Sweep& sweep = setting.sweep;
    const auto locate = [&](StoreId store) {
      (setting.stores[store] = site.stores[store]).address = borrow(site.stores[store].address);
    };
    for (const Root& root : sweep.body->roots) locate(root.store);
    std::ranges::for_each(sweep.body->scalars, locate);
    for (const LevelId id : sweep.levels.ids()) {
      const BodyValue& value = *sweep.levels[id].value;
      if (value.store != StoreId::none) locate(value.store);
      const auto patches = site.patches.find({&sweep, id});
      setting.patches.add(patches != site.patches.end() ? patches->second : Patches());
      for (Layout& patch : setting.patches.back().layouts) patch.address = borrow(patch.address);
      for (const AxisBoundary& boundary : value.boundaries) {
        for (const WallId wall : {boundary.low, boundary.high}) {
          if (wall == WallId::none ||
              !setting.walls.try_emplace(wall, Address{wall_slot, std::ssize(walls_)}).second)
            continue;
          const Bytes& cell = (*site.graph.tables)[wall].cell;
          walls_.insert(walls_.end(), cell.begin(), cell.end());
          walls_.resize(round_up(std::ssize(walls_), Arena::alignment));
        }
      }
    }
  }

  /// Both branches of a `select` are computed, so the one that is not taken must not fire a floating-point
  /// trap.
  void run_tile(std::size_t tile, const Queue& queue, void (*poll)()) const {
    const int traps = selects_ ? fegetexcept() : 0;
    std::fenv_t saved = {};
    if (traps > 0) std::feholdexcept(&saved);
    tiles_[tile].run(queue, poll);
    if (traps > 0) std::fesetenv(&saved);
  }

  void run_tiles(const Queue& queue, std::size_t first, std::size_t past, void (*poll)()) const {
    static const std::string label = "selvage::sweep";
    for (; first < past; first += workers_) {
      if (space_ == Space::device || (workers_ == 1 && !queue.is_watched())) {
        run_tile(first, queue, poll);
      } else {
        queue.on_host(label, static_cast<Index>(first), static_cast<Index>(std::min(first + workers_, past)),
                      [&](Index tile) { run_tile(tile, queue, nullptr); });
      }
      if (poll != nullptr) poll();
    }
  }

  Space space_;
  bool selects_;
  std::vector<std::unique_ptr<MapKernel>> own_kernels_;
  std::vector<PartialResult> partials_;
  std::vector<int> borrowed_;
  std::vector<std::byte> walls_;
  std::vector<Tile> tiles_;   ///< they run in turns of `workers_`, and each worker has rings of its own
  std::size_t interior_ = 0;  ///< this many tiles come first, and need nothing from the exchange
  std::size_t workers_ = 0;
  Address rings_;
  Index ring_bytes_ = 0;
  PlaneLists lists_;
  CopyList seams_;
  std::vector<std::byte*> slots_;
  DeviceBuffer device_memory_;  ///< the slots, and the walls' constants
};

}  // namespace

std::unique_ptr<BoundSweep> bind_tiled(const SweepSite& site, const Sweep& sweep, const Machine& machine,
                                       std::vector<const MapKernel*> kernels, Arena& scratch) {
  return std::make_unique<TiledSweep>(site, sweep, machine, std::move(kernels), scratch);
}

}  // namespace selvage::detail
