#include "runtime/store_room.hpp"

#include <cstring>

#include "geometry/box_set.hpp"
#include "kernels/copy/layout.hpp"

namespace selvage::detail {

namespace {

/// A rank's shard of a constant.
Bytes shard_of(const Store& store, const Decomposition& place, int rank) {
  const Box shard = place.shard(rank);
  Bytes cells(shard.size() * store.type.size);
  if (cells.empty()) return cells;
  const std::vector<AxisMap> same(shard.axes());
  const Copy copy = copy_of(Layout::dense({0, 0}, shard, store.type.size),
                            Layout::dense({1, 0}, box_of(place.shape()), store.type.size),
                            pieces_of(shard, same).front(), store.type);
  const std::array slots = {cells.data(), const_cast<std::byte*>(store.cells->data())};
  HostTask(copy, false).run(slots.data());
  return cells;
}

}  // namespace

StoreRoom::StoreRoom(const Blueprint& blueprint, int rank)
    : graph_(blueprint.graph),
      rank_(rank),
      offsets_(graph_.stores.size(), -1),
      slots_(graph_.stores.size() + 2) {
  for (const Procedure* procedure : blueprint.procedures()) place_temporaries(*procedure);
  for (int store = 0; store < std::ssize(offsets_); ++store) {
    const Store::Role role = graph_.stores[store].role;
    if (role != Store::Role::bound && role != Store::Role::temporary)
      offsets_[store] = kept_.take(size_of(store));
    if (role == Store::Role::step) steps_.push_back(store);
  }
}

Index StoreRoom::size_of(int store) const {
  const Store& array = graph_.stores[store];
  return (*graph_.tables)[array.place].shard(rank_).size() * static_cast<Index>(array.type.size);
}

void StoreRoom::place_temporaries(const Procedure& procedure) {
  std::map<int, std::size_t> last_rounds;
  for (std::size_t i = 0; i < procedure.size(); ++i) {
    for_each_store(procedure[i], [&](int store) {
      if (graph_.stores[store].role == Store::Role::temporary && size_of(store) > 0) last_rounds[store] = i;
    });
  }
  Shelf shelf;
  for (std::size_t i = 0; i < procedure.size(); ++i) {
    for_each_store(procedure[i], [&](int store) {
      if (offsets_[store] < 0 && last_rounds.contains(store)) offsets_[store] = shelf.take(size_of(store));
    });
    for_each_store(procedure[i], [&](int store) {
      const auto entry = last_rounds.find(store);
      if (entry == last_rounds.end() || entry->second != i) return;
      shelf.give_back(offsets_[store]);
      last_rounds.erase(entry);
    });
  }
  temporary_bytes_ = std::max(temporary_bytes_, shelf.size());
}

void StoreRoom::allocate(Index scratch_bytes) {
  bytes_ = kept_.size() + temporary_bytes_ + scratch_bytes;
  if (bytes_ == 0) return;
  memory_.reserve(bytes_);
  if (default_space() == Space::host) prefer_huge_pages(memory_.data(), bytes_);
  std::byte* const temporaries = memory_.data() + kept_.size();
  slots_[kept_slot()] = memory_.data();
  slots_[scratch_slot()] = temporaries + temporary_bytes_;
  const Queue queue;
  for (int number = 0; number < std::ssize(offsets_); ++number) {
    const Store& store = graph_.stores[number];
    if (offsets_[number] < 0) continue;
    slots_[number] = (store.role == Store::Role::temporary ? temporaries : memory_.data()) + offsets_[number];
    if (store.role != Store::Role::constant) continue;
    const Bytes cells = shard_of(store, (*graph_.tables)[store.place], rank_);
    write(queue, number, cells.data());
    if (default_space() == Space::device) queue.fence();
  }
}

void StoreRoom::write(const Queue& queue, int store, const void* cells) const {
  const Index size = size_of(store);
  if (size == 0) return;
  if (default_space() == Space::host) {
    std::memcpy(slots_[store], cells, size);
  } else {
    queue.upload(slots_[store], static_cast<const std::byte*>(cells), size);
  }
}

void StoreRoom::set_step(const Queue& queue, Index step) const {
  for (const int store : steps_) {
    const Index count = step + graph_.stores[store].number;
    write(queue, store, &count);
    if (default_space() == Space::device) queue.fence();
  }
}

}  // namespace selvage::detail
