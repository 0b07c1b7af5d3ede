#include "kernels/codegen/cuda/launches.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "compiler/procedure/regions.hpp"
#include "geometry/box_set.hpp"
#include "kernels/codegen/cuda/interior.hpp"
#include "kernels/device/gpu.hpp"
#include "kernels/device/memory.hpp"

namespace selvage::detail::codegen {

namespace {

/// A number, or if it has a slot, an address.
struct Word {
  Index offset = 0;
  int slot = -1;

  /// The address may lie outside all memory, so it is worked out as a number.
  [[nodiscard]] Index in(Slots slots) const {
    return static_cast<Index>((slot < 0 ? 0 : reinterpret_cast<std::uintptr_t>(slots[slot])) +
                              static_cast<std::uintptr_t>(offset));
  }
};

Word word_of(const Address& address) { return {address.offset, address.slot}; }

/// Where the cell 0 would lie. That may be further off than a number can say, but sums wrap alike on a GPU.
Word origin_of(const Layout& layout) {
  auto offset = static_cast<std::uintptr_t>(layout.address.offset);
  for (int a = 0; a < layout.box.axes(); ++a)
    offset -= static_cast<std::uintptr_t>(layout.box.lo[a]) * static_cast<std::uintptr_t>(layout.strides[a]);
  return {static_cast<Index>(offset), layout.address.slot};
}

class LaunchedSweep final : public BoundSweep {
 public:
  LaunchedSweep(const SweepSite& site, const Sweep& sweep, const BlockShape& block, const SweepSource& source,
                const Launcher& launcher)
      : sweep_(sweep),
        block_(block),
        source_(source),
        launcher_(launcher),
        roots_(root_boxes(*site.graph.tables, *sweep.body, site.rank)) {
    tables_.resize(source.totals_words);
    for (const Parameter& parameter : source.parameters) words_.push_back(word_for(site, parameter));
    memory_.reserve(tables_.size() * sizeof(Index));
    prepare(clear_, "clear", source.clearing_blocks, clearing_threads, 0);
    prepare(save_, "save", source.totals, 1, 0);
    if (std::ranges::all_of(roots_, &Box::empty)) return;

    const Box all = hull_of_roots(*sweep.body, roots_);
    const bool awaits_patches = std::ranges::any_of(site.patches, [&](const auto& entry) {
      return entry.first.sweep == &sweep && !entry.second.are_kept && !entry.second.layouts.empty();
    });
    Index tiles = 1;
    for (int a = 0; a < all.axes(); ++a) tiles *= ceil_div(all.extent(a), block.tile[a]);
    is_small_ = tiles <= thresholds.few_tiles * launcher.limits.multiprocessors;
    if (source.has_interior && (awaits_patches || !is_small_)) {
      const Box interior = interior_of(site, sweep, block, roots_);
      if (!interior.empty()) {
        add_tiles(interior_, "interior", {interior});
        add_tiles(rim_, "rim", difference(all, interior));
        return;
      }
    }
    add_tiles(rim_, "rim", {all});
  }

  void attach(Slots slots) override {
    slots_ = slots;
    if (std::ssize(tables_) == source_.totals_words) return;
    std::vector<Index> tables(tables_.size());
    std::ranges::transform(tables_, tables.begin(), [&](const Word& word) { return word.in(slots); });
    const Queue queue;
    queue.upload(memory_.data(), reinterpret_cast<const std::byte*>(tables.data()),
                 tables.size() * sizeof(Index));
    queue.fence();
  }

  void run_interior(const Queue& queue, void (* /*poll*/)()) const override {
    launch(clear_, queue);
    launch(interior_, queue);
  }

  void run_rim(const Queue& queue) const override {
    launch(rim_, queue);
    launch(save_, queue);
  }

  void check_guards() override {}
  [[nodiscard]] bool keeps_addresses() const override { return false; }
  [[nodiscard]] std::span<const StoreId> twinned() const override { return source_.twinned; }
  [[nodiscard]] bool is_bound_by_launches() const override { return is_small_; }

 private:
  /// The slot of the sweep's own tables.
  static constexpr int own_slot = -2;

  [[nodiscard]] Word end_of_tables() const { return {std::ssize(tables_) * Index{sizeof(Index)}, own_slot}; }

  Word word_for(const SweepSite& site, const Parameter& parameter) {
    using enum Parameter::Kind;
    const auto& [kind, id, axis] = parameter;
    const auto store = static_cast<StoreId>(id);
    switch (kind) {
      case cells: return origin_of(site.stores[store]);
      case new_cells: {
        const StoreId written = sweep_.body->roots[id].store;
        Word word = origin_of(site.stores[written]);
        word.slot += std::ranges::count(source_.twinned, written) > 0 ? site.twin_slots : 0;
        return word;
      }
      case first_cell: return word_of(site.stores[store].address);
      case patches: return add_patches(site, static_cast<LevelId>(id));
      case sites: return add_sites(site, sweep_.body->kernels[id]);
      case totals: return {0, own_slot};
      case stride: return {site.stores[store].strides[axis]};
      case lo: return {(*site.graph.tables)[static_cast<GridId>(id)].shard(site.rank).lo[axis]};
      case hi: return {(*site.graph.tables)[static_cast<GridId>(id)].shard(site.rank).hi[axis]};
      case root_lo: return {roots_[id].lo[axis]};
      case root_hi: return {roots_[id].hi[axis]};
      default: return {site.step_bytes};
    }
  }

  Word add_patches(const SweepSite& site, LevelId level) {
    const Word table = end_of_tables();
    const auto found = site.patches.find({&sweep_, level});
    const auto patches = found != site.patches.end() ? found->second.layouts : std::span<const Layout>();
    tables_.push_back({std::ssize(patches)});
    for (const Layout& patch : patches) {
      tables_.push_back(word_of(patch.address));
      for (int a = 0; a < patch.box.axes(); ++a)
        tables_.insert(tables_.end(), {{patch.box.lo[a]}, {patch.box.hi[a]}, {patch.strides[a]}});
    }
    return table;
  }

  Word add_sites(const SweepSite& site, const Kernel& kernel) {
    const Word table = end_of_tables();
    const SweepBody& body = *sweep_.body;
    const BodyValue& value = body.values[kernel.results.front()];
    std::vector<std::pair<Index, const Site*>> keyed;
    keyed.reserve(kernel.sites->list.size());
    for (const Site& some : kernel.sites->list) keyed.emplace_back(site_key(value.shape, some.cell), &some);
    std::ranges::sort(keyed);
    for (const auto& [key, some] : keyed) {
      const StoreId bundle = kernel.kind == Kernel::Kind::scatter
                                 ? body.scalars[kernel.arguments[some->bundle].scalar]
                                 : std::ranges::find(body.roots, kernel.results.front(), &Root::value)->store;
      Word cell = word_of(site.stores[bundle].address);
      cell.offset += some->slot * static_cast<Index>(value.type.size);
      const bool moves = has_step_copies(site.graph, sweep_, bundle);
      tables_.insert(tables_.end(), {{key}, cell, {moves ? site.step_bytes : 0}});
    }
    tables_.insert(tables_.end(), {{std::numeric_limits<Index>::max()}, {}, {}});
    return table;
  }

  void prepare(KernelLaunch& launch, const char* suffix, Index blocks, Index threads,
               Index shared_bytes) const {
    if (blocks == 0) return;
    launch = {launcher_.module(fmt::format("{}_{}", source_.name, suffix), shared_bytes), blocks, threads,
              shared_bytes};
    launch.words.resize(Parameters::words(words_.size(), sweep_.body->shape.axes()));
  }

  /// The tiles of a narrow box are made shorter, so that there are enough of them to fill the GPU.
  void add_tiles(KernelLaunch& launch, const char* suffix, const std::vector<Box>& boxes) const {
    std::vector<Index> words;
    Index blocks = 0;
    for (const Box& box : boxes) {
      Shape tile = block_.tile;
      Shape counts = box.shape();
      const auto count = [&] {
        for (int a = 0; a < box.axes(); ++a) counts[a] = ceil_div(box.extent(a), tile[a]);
        return product(counts);
      };
      while (count() < launcher_.limits.multiprocessors && boxes.size() > 1 && block_.mapping.streams &&
             tile[0] > 4 * block_.mapping.halo.extent(0))
        tile[0] /= 2;
      blocks += product(counts);
      words.insert(words.end(), {product(counts), tile.empty() ? 0 : tile[0]});
      for (int a = 0; a < box.axes(); ++a) words.insert(words.end(), {box.lo[a], box.hi[a], counts[a]});
    }
    if (blocks > std::numeric_limits<int>::max())
      fail("program.compile: a shard has {} tiles, but a GPU can launch 2^31 - 1; use more ranks", blocks);
    prepare(launch, suffix, blocks, block_.size, block_.shared_bytes);
    if (blocks > 0) std::ranges::copy(words, launch.words.begin() + std::ssize(words_));
  }

  /// A store and its twin may have changed places since the last launch.
  void launch(KernelLaunch& launch, const Queue& queue) const {
    if (launch.blocks == 0) return;
    std::ranges::transform(words_, launch.words.begin(), [&](const Word& word) {
      return word.slot == own_slot ? reinterpret_cast<Index>(memory_.data()) + word.offset : word.in(slots_);
    });
    if (launcher_.recording != nullptr) return launcher_.recording->push_back(launch);
    launcher_.device->launch(launch, stream_of(queue));
  }

  const Sweep& sweep_;
  const BlockShape& block_;
  const SweepSource& source_;
  const Launcher& launcher_;
  std::vector<Box> roots_;
  std::vector<Word> words_;   ///< one for each parameter
  std::vector<Word> tables_;  ///< the running totals, and then the tables of patches and sites
  DeviceBuffer memory_;       ///< for those
  Slots slots_ = nullptr;
  bool is_small_ = true;
  mutable KernelLaunch clear_;
  mutable KernelLaunch interior_;
  mutable KernelLaunch rim_;
  mutable KernelLaunch save_;
};

}  // namespace

std::unique_ptr<BoundSweep> bind_launches(const SweepSite& site, const Sweep& sweep, const BlockShape& block,
                                          const SweepSource& source, const Launcher& launcher) {
  return std::make_unique<LaunchedSweep>(site, sweep, block, source, launcher);
}

}  // namespace selvage::detail::codegen
