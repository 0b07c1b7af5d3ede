#include "runtime/buffers.hpp"

#include <cstring>

#include "compiler/graph/repeats.hpp"
#include "geometry/box_set.hpp"
#include "kernels/device/device_index.hpp"

namespace selvage::detail {

Buffers::Buffers(const LoweredProgram& program, int rank, const StoreStrides& strides)
    : graph_(program.graph), offsets_(graph_.stores.size(), -1), slots_(2 * graph_.stores.size() + 2) {
  for (const StoreId id : graph_.stores.ids()) {
    layouts_.add(layout_of(id, rank));
    if (strides.contains(id)) layouts_[id].strides = strides.at(id);
    if (graph_.stores[id].role == Store::Role::per_step) offsets_[id] = frame_.take(size_of(id));
  }
  if (step_bytes() > 0) static_cast<void>(kept_.take(step_bytes() * (1 + program.blocks.steps())));
  for (const StoreId id : graph_.stores.ids()) {
    using enum Store::Role;
    const Store::Role role = graph_.stores[id].role;
    if (role != borrowed && role != temporary && role != per_step && role != view)
      offsets_[id] = kept_.take(size_of(id));
    if (role == step) steps_.push_back(id);
  }
  for (const Procedure* procedure : program.procedures()) assign_temporaries(*procedure);
}

Layout Buffers::layout_of(StoreId id, int rank) const {
  const Store& store = graph_.stores[id];
  const Box shard = graph_.grid(id).shard(rank);
  const bool is_unpacked = store.role == Store::Role::view && store.selection.slices.empty();
  if (store.role != Store::Role::view || is_unpacked) {
    const unsigned repeated = is_unpacked ? (1U << (shard.axes() - 1)) - 1 : store.repeated;
    Layout layout{{index_of(id), 0},
                  shard,
                  dense_strides(without_repeats(shard, repeated), static_cast<Index>(store.type.size))};
    for (int a = 0; a < shard.axes(); ++a) layout.strides[a] *= (repeated >> a & 1U) != 0 ? 0 : 1;
    if (is_unpacked)
      layout.address = {index_of(store.parent),
                        shard.lo[shard.axes() - 1] * static_cast<Index>(store.type.size)};
    return layout;
  }
  const Layout& parent = layouts_[store.parent];
  Point first;
  Point strides;
  for (int a = 0; a < parent.box.axes(); ++a) {
    const Stride& slice = store.selection.slices[a];
    first.push_back(slice.start + (a == store.selection.dropped ? 0 : slice.step * shard.lo[strides.axes()]));
    if (a != store.selection.dropped) strides.push_back(slice.step * parent.strides[a]);
  }
  return {shard.empty() ? parent.address : parent.address_of(first), shard, strides};
}

Index Buffers::size_of(StoreId id) const {
  const Store& store = graph_.stores[id];
  if (store.partial_bytes > 0) return store.partial_bytes;
  return without_repeats(layouts_[id].box, store.repeated).size() * static_cast<Index>(store.type.size);
}

void Buffers::assign_temporaries(const Procedure& procedure) {
  std::map<StoreId, const Round*> last_use;
  for (const Round& round : procedure) {
    round.for_each_store([&](StoreId used, bool /*is_written*/) {
      const StoreId store = graph_.owner(used);
      if (graph_.stores[store].role == Store::Role::temporary && size_of(store) > 0) last_use[store] = &round;
    });
  }
  Arena arena;
  for (const Round& round : procedure) {
    round.for_each_store([&](StoreId used, bool /*is_written*/) {
      const StoreId store = graph_.owner(used);
      if (offsets_[store] < 0 && last_use.contains(store)) offsets_[store] = arena.take(size_of(store));
    });
    round.for_each_store([&](StoreId used, bool /*is_written*/) {
      const StoreId store = graph_.owner(used);
      if (!last_use.contains(store) || last_use[store] != &round) return;
      arena.give_back(offsets_[store]);
      last_use.erase(store);
    });
  }
  temporary_bytes_ = std::max(temporary_bytes_, arena.size());
}

void Buffers::add_twin(StoreId store) {
  if (twins_.contains(store)) return;
  const Layout& layout = layouts_[store];
  Index before = 0;
  auto bytes = static_cast<Index>(graph_.stores[store].type.size);
  for (int a = 0; a < layout.box.axes() && !layout.box.empty(); ++a) {
    const Index span = (layout.box.extent(a) - 1) * layout.strides[a];
    before += std::max<Index>(-span, 0);
    bytes += std::abs(span);
  }
  twins_[store] = kept_.take(bytes) + before;
}

void Buffers::allocate(Index scratch_bytes) {
  bytes_ = kept_.size() + temporary_bytes_ + scratch_bytes;
  if (bytes_ == 0) return;
  memory_.reserve(bytes_);
  if (default_space() == Space::host) prefer_huge_pages(memory_.data(), bytes_);
  std::byte* const temporaries = memory_.data() + kept_.size();
  slots_[kept_slot()] = memory_.data();
  slots_[scratch_slot()] = temporaries + temporary_bytes_;
  for (const auto& [store, offset] : twins_) slots_[index_of(store) + twin_slots()] = memory_.data() + offset;
  const Queue queue;
  for (const StoreId id : graph_.stores.ids()) {
    const Store& store = graph_.stores[id];
    if (offsets_[id] < 0) continue;
    slots_[index_of(id)] =
        (store.role == Store::Role::temporary ? temporaries : memory_.data()) + offsets_[id];
    if (store.role != Store::Role::constant) continue;
    Bytes shard(size_of(id));
    const Box& box = layouts_[id].box;
    copy_box(shard.data(), box, store.cells->data(), box_of(graph_.grid(id).shape()), box, store.type);
    write(queue, id, shard.data());
    if (default_space() == Space::device) queue.fence();
  }
}

void Buffers::write(const Queue& queue, StoreId store, const void* cells) const {
  const Index size = size_of(store);
  if (size == 0) return;
  if (default_space() == Space::host) {
    std::memcpy(slots_[index_of(store)], cells, size);
  } else {
    queue.upload(slots_[index_of(store)], static_cast<const std::byte*>(cells), size);
  }
}

void Buffers::set_step(const Queue& queue, Index step) const {
  for (const StoreId store : steps_)
    default_space() == Space::host ? write(queue, store, &step) : write_index(queue, address(store), step);
}

void Buffers::save_frame(const Queue& queue, Index step) const {
  if (step_bytes() > 0) queue.copy(memory_.data() + (1 + step) * step_bytes(), memory_.data(), step_bytes());
}

void Buffers::restore_frame(const Queue& queue, Index step) const {
  if (step_bytes() > 0) queue.copy(memory_.data(), memory_.data() + (1 + step) * step_bytes(), step_bytes());
}

}  // namespace selvage::detail
