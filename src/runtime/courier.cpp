#include "runtime/courier.hpp"

#include <algorithm>
#include <cstring>

#include "geometry/box_set.hpp"

namespace selvage::detail {

Placement Courier::placement(Address address, const ShardView& view, CellType type) {
  // Only patches share a slot, and they come one after another.
  if (slots_.empty() || slots_.back() != address.slot) slots_.push_back(address.slot);
  Placement result{{static_cast<int>(slots_.size()) - 1, address.offset}, view.origin, {}};
  for (const Index stride : view.strides) result.strides.push_back(stride * static_cast<Index>(type.size));
  return result;
}

void Courier::add_constants(const Tables& tables, const Fetch& fetch, Transfer& transfer, int number) {
  int sets = 0;
  for (const Move& move : fetch.moves) {
    const std::size_t before = constants_.size();
    for (int at = 0; at < 2 * move.access.along.axes(); ++at) {
      const int side = at % 2 == 0 ? move.access.along[at / 2].low : move.access.along[at / 2].high;
      if (side == no_side || tables.side(side).cell.empty()) continue;
      constants_.push_back({number, sets * transfer.set_bytes() + at * static_cast<Index>(transfer.type.size),
                            &tables.side(side).cell});
    }
    transfer.constant_sets.push_back(constants_.size() > before ? sets++ : 0);
  }
}

Courier::Courier(const char* call, const std::shared_ptr<Context>& context, std::uint64_t signature,
                 const Exchange& exchange, Scheduler& scheduler, SweepSite& site, PatchRoom room) {
  const Tables& tables = *site.graph.tables;
  std::vector<Transfer> transfers;
  bool idle = true;
  for (const Fetch& fetch : exchange) {
    FetchSchedule planned = scheduler.schedule(fetch);
    const CellType type = site.graph.stores[fetch.source].type;
    idle = idle && planned.schedule.local.empty() && planned.schedule.sends.empty() &&
           planned.schedule.receives.empty();
    Transfer& transfer =
        transfers.emplace_back(Transfer{std::make_shared<Schedule>(std::move(planned.schedule)),
                                        type,
                                        default_space(),
                                        placement({fetch.source, 0}, planned.source, type),
                                        {}});
    transfer.whole = fetch.loads.empty();
    for (std::size_t i = 0; i < fetch.moves.size(); ++i) {
      const Move& move = fetch.moves[i];
      transfer.targets.push_back(placement({move.target, 0}, planned.targets[i], type));
      transfer.whole =
          transfer.whole && move.kind == Move::Kind::read && move.demand == box_of(move.access.shape);
    }
    add_constants(tables, fetch, transfer, static_cast<int>(transfers.size()) - 1);
    Patches patches{{}, room.is_kept};
    for (const Box& box : planned.patches) {
      const Address address{room.slot, room.shelf.take(box.size() * static_cast<Index>(type.size))};
      patches.layouts.push_back(Layout::dense(address, box, type.size));
      transfer.targets.push_back(placement(address, {box.lo, dense_strides(box)}, type));
    }
    for (const Load& load : fetch.loads) site.patches[{load.sweep.get(), load.value}] = patches;
  }
  if (idle) return;
  route_ = std::make_shared<Route>(call, context, std::move(transfers), static_cast<int>(slots_.size()),
                                   signature);
  route_->let_sources_change();
  static_cast<void>(Flight::of(route_));  // the route keeps it, so that no run allocates one
}

Flight::Handle Courier::start(Slots slots, const void* instance) const {
  Flight::Handle flight = Flight::of(route_, instance);
  for (std::size_t i = 0; i < slots_.size(); ++i) flight->bind(static_cast<int>(i), slots[slots_[i]]);
  for (const auto& [transfer, offset, cell] : constants_)
    std::memcpy(flight->constants(transfer) + offset, cell->data(), cell->size());
  flight->start();
  return flight;
}

}  // namespace selvage::detail
