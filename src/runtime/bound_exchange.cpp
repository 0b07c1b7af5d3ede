#include "runtime/bound_exchange.hpp"

#include <cstring>

#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// A store's layout along the axes of a schedule.
Layout along(const Layout& store, const StoreAxes& axes) {
  Layout layout{store.address, {}, {}};
  for (const Decomposition::Axis& axis : axes) {
    layout.box.lo.push_back(axis.old < 0 ? 0 : store.box.lo[axis.old]);
    layout.strides.push_back(axis.old < 0 ? 0 : store.strides[axis.old]);
  }
  return layout;
}

}  // namespace

Placement BoundExchange::placement(const Layout& layout) {
  // Patches share a slot, and come one after another.
  if (slots_.empty() || slots_.back() != layout.address.slot) slots_.push_back(layout.address.slot);
  Placement result{{static_cast<int>(slots_.size()) - 1, layout.address.offset}, layout.box.lo, {}};
  for (const Index stride : layout.strides) result.strides.push_back(stride);
  return result;
}

void BoundExchange::add_constants(const Tables& tables, const Fetch& fetch, Transfer& transfer, int number) {
  int sets = 0;
  for (const Move& move : fetch.moves) {
    const std::size_t before = constants_.size();
    if (move.across) constants_.push_back({number, 0, &move.across->constants()});
    for (int at = 0; at < 2 * move.access.along.axes(); ++at) {
      const WallId wall = at % 2 == 0 ? move.access.along[at / 2].low : move.access.along[at / 2].high;
      if (wall == WallId::none || tables[wall].cell.empty()) continue;
      constants_.push_back({number, sets * transfer.set_bytes() + at * static_cast<Index>(transfer.type.size),
                            &tables[wall].cell});
    }
    transfer.constant_sets.push_back(constants_.size() > before ? sets++ : 0);
  }
}

BoundExchange::BoundExchange(const ExchangeSetting& setting, std::uint64_t signature,
                             const Exchange& exchange, Scheduler& scheduler, SweepSite& site,
                             PatchMemory memory) {
  std::vector<Transfer> transfers;
  bool idle = true;
  for (const Fetch& fetch : exchange) {
    FetchSchedule planned = scheduler.schedule(fetch);
    const Store& store = site.graph.stores[fetch.source];
    const auto size = static_cast<Index>(store.type.size);
    const bool reshapes = !fetch.moves.empty() && fetch.moves.front().kind == Move::Kind::reshape;
    const auto locate = [&](StoreId id, const StoreAxes& axes) {
      return placement(reshapes ? Layout{site.stores[id].address, no_offset(2), {size, size}}
                                : along(site.stores[id], axes));
    };
    const auto has_no_gaps = [&](StoreId id) {
      return site.stores[id].is_packed(size, false) || site.stores[id].is_packed(size, true);
    };
    idle = idle && planned.schedule.local.empty() && planned.schedule.sends.empty() &&
           planned.schedule.receives.empty();
    Transfer& transfer =
        transfers.emplace_back(Transfer{std::make_shared<Schedule>(std::move(planned.schedule)),
                                        store.type,
                                        setting.space,
                                        locate(fetch.source, planned.source),
                                        {}});
    const Point& strides = site.stores[fetch.source].strides;
    transfer.column_major = store.role == Store::Role::borrowed && !store.is_dense && !strides.empty() &&
                            std::abs(strides[0]) < std::abs(strides[strides.axes() - 1]);
    transfer.whole = fetch.loads.empty() && has_no_gaps(fetch.source);
    for (std::size_t i = 0; i < fetch.moves.size(); ++i) {
      const Move& move = fetch.moves[i];
      transfer.targets.push_back(locate(move.target, planned.targets[i]));
      transfer.whole = transfer.whole && move.kind == Move::Kind::read &&
                       move.demand == box_of(move.access.shape) && has_no_gaps(move.target);
    }
    add_constants(*site.graph.tables, fetch, transfer, static_cast<int>(transfers.size()) - 1);
    Patches patches{{}, memory.is_kept};
    for (const Box& box : planned.patches) {
      patches.layouts.push_back(
          Layout::dense({memory.slot, memory.arena.take(box.size() * size)}, box, store.type.size));
      transfer.targets.push_back(placement(patches.layouts.back()));
    }
    for (const Load& load : fetch.loads) site.patches[load] = patches;
  }
  if (idle) return;
  route_ = std::make_shared<Route>(setting.call, setting.context, std::move(transfers),
                                   static_cast<int>(slots_.size()), signature, Action::assign,
                                   setting.may_be_direct);
  if (!memory.is_kept) route_->let_sources_change();
  if (setting.stays_on_instance) route_->stay_on_instance();
  static_cast<void>(Flight::of(route_));  // the route keeps it, so that no run allocates one
}

Flight::Handle BoundExchange::start(Slots slots, const void* instance) const {
  Flight::Handle flight = Flight::of(route_, instance);
  for (std::size_t i = 0; i < slots_.size(); ++i) flight->bind(static_cast<int>(i), slots[slots_[i]]);
  for (const auto& [transfer, offset, cell] : constants_)
    std::memcpy(flight->constants(transfer) + offset, cell->data(), cell->size());
  flight->start();
  return flight;
}

}  // namespace selvage::detail
