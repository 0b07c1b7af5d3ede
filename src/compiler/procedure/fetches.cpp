#include "compiler/procedure/fetches.hpp"

#include <algorithm>
#include <set>

#include "base/arithmetic.hpp"
#include "compiler/graph/repeats.hpp"
#include "geometry/box_set.hpp"
#include "schedule/reshaping.hpp"
#include "schedule/slices.hpp"

namespace selvage::detail {

namespace {

Box box_along(const Box& box, const StoreAxes& axes) {
  Box result;
  for (const Decomposition::Axis& axis : axes) {
    result.lo.push_back(axis.old < 0 ? 0 : box.lo[axis.old]);
    result.hi.push_back(axis.old < 0 ? 1 : box.hi[axis.old]);
  }
  return result;
}

/// The target's axis for each of the source's, and then its others.
StoreAxes target_axes(const Access& access) {
  StoreAxes axes;
  for (const AxisAccess& along : access.along) axes.push_back({along.axis, 1});
  for (int a = 0; a < access.shape.axes(); ++a) {
    if (std::ranges::count(axes, a, &Decomposition::Axis::old) == 0) axes.push_back({a});
  }
  return axes;
}

/// Makes a patch of each region of a message that a load needs. A sweep reads its own rank's cells from the
/// store.
void make_patches(FetchSchedule& fetch, int moves) {
  const auto is_load = [&](const Piece& piece) { return piece.need >= moves; };
  std::erase_if(fetch.schedule.local, is_load);
  for (Message& message : fetch.schedule.receives) {
    std::set<int> regions;
    for (const Piece& piece : message.pieces) {
      if (is_load(piece)) regions.insert(piece.region);
    }
    std::erase_if(message.pieces, is_load);
    for (const int region : regions) {
      Piece piece{.need = moves + static_cast<int>(fetch.patches.size()), .runs = {}, .region = region};
      Box& patch = fetch.patches.emplace_back();
      for (const Stride& axis : message.regions[region]) {
        piece.runs.push_back({.to = axis.start, .count = axis.count});
        patch.lo.push_back(axis.start);
        patch.hi.push_back(axis.start + axis.count);
      }
      message.pieces.push_back(piece);
    }
  }
}

}  // namespace

int added_axes(const Move& move) {
  return static_cast<int>(target_axes(move.access).size()) - move.access.along.axes();
}

Need Scheduler::need_of(const Move& move, const Shape& source, const StoreAxes& axes) const {
  const Decomposition& grid = graph_.grid(move.target);
  Need need{grid, {}};
  for (int a = 0; a < std::ssize(axes); ++a) {
    need.maps.push_back(move.kind == Move::Kind::into ? AxisMap::into(move.slices[a])
                        : a < source.axes()           ? map_of(tables_, move.access, a, source[a])
                                                      : AxisMap({0, 0, 1}));
  }
  if (grid.axes() == 0 && !axes.empty()) {
    // Every rank holds the one cell, as if each had one of a row.
    std::vector<Cuts> cuts(axes.size(), Cuts::even(1, 1));
    cuts.front() = Cuts::even(grid.ranks(), grid.ranks());
    need.target = {grid.ranks(), cuts};
    return need;
  }
  need.target = grid.rearranged(axes);
  unsigned repeated = 0;
  for (int a = 0; a < std::ssize(axes); ++a)
    repeated |= axes[a].old >= 0 ? (graph_.stores[move.target].repeated >> axes[a].old & 1U) << a : 0;
  need.wanted = [demand = box_along(move.demand, axes), &move, repeated](const Box& shard) {
    const Box cells = without_repeats(intersection(shard, demand), repeated);
    if (move.kind == Move::Kind::around) return difference(cells, box_of(move.slices).value());
    return cells.empty() ? std::vector<Box>() : std::vector{cells};
  };
  return need;
}

Need Scheduler::need_of(const Load& load) {
  const BodyValue& value = *load.loaded().value;
  const Box& around = load.loaded().around;
  Need need{tables_[load.sweep->body->grid], {}};
  // Counting from the load's own offset keeps the search for readers near the cells, however far they travel.
  Point back;
  for (int a = 0; a < value.shape.axes(); ++a) {
    const Index lo = around.lo[a];
    const Index amount =
        value.boundaries[a].has_wall() ? std::clamp(lo, -value.shape[a], value.shape[a]) : lo;
    need.maps.push_back(map_past(tables_, value.boundaries[a], value.shape[a], amount));
    need.below.push_back(std::max<Index>(amount - lo, 0));
    need.above.push_back(std::max<Index>(around.hi[a] - 1 - amount, 0));
    back.push_back(-amount);
  }
  need.wanted = [this, &load, back](const Box& shard) {
    const Sweep& sweep = *load.sweep;
    const int rank = tables_[sweep.body->grid].owner(shard.lo);
    const auto [entry, fresh] = loaded_.try_emplace({&sweep, rank});
    if (fresh) entry->second = regions_of(tables_, sweep, root_boxes(tables_, *sweep.body, rank)).copied;
    std::vector<Box> boxes = entry->second[load.level];
    for (Box& box : boxes) box = moved(box, back);
    return boxes;
  };
  return need;
}

FetchSchedule Scheduler::schedule(const Fetch& fetch) {
  const Decomposition& source = graph_.grid(fetch.source);
  FetchSchedule result;
  if (!fetch.moves.empty() && fetch.moves.front().kind == Move::Kind::reshape) {
    return {reshape_schedule(source, graph_.grid(fetch.moves.front().target), rank_), {}, {StoreAxes()}, {}};
  }
  StoreAxes axes(source.axes() + (fetch.moves.empty() ? 0 : added_axes(fetch.moves.front())), {.extent = 1});
  for (int a = 0; a < source.axes(); ++a) axes[a].old = a;
  if (const Move* move = fetch.moves.empty() ? nullptr : &fetch.moves.front();
      move != nullptr && move->across)
    return {move->across->schedule(source, graph_.grid(move->target), rank_), axes, {axes}, {}};
  result.source = axes;
  std::vector<Need> needs;
  needs.reserve(fetch.moves.size() + fetch.loads.size());
  for (const Move& move : fetch.moves)
    needs.push_back(need_of(move, source.shape(), result.targets.emplace_back(target_axes(move.access))));
  for (const Load& load : fetch.loads) needs.push_back(need_of(load));
  // Every rank has a source with no axes for itself.
  result.schedule = source.axes() == 0 ? local_schedule(needs, rank_)
                                       : make_schedule(source.rearranged(axes), needs, rank_);
  make_patches(result, static_cast<int>(fetch.moves.size()));
  return result;
}

PredictedTraffic Scheduler::traffic(const Exchange& exchange) {
  PredictedTraffic sent;
  std::set<int> peers;
  for (const Fetch& fetch : exchange) {
    const Schedule own = schedule(fetch).schedule;
    if (!own.sends.empty() || !own.receives.empty()) sent.exchanges = 1;
    for (const Message& message : own.sends) {
      peers.insert(message.peer);
      sent.bytes += message.cells() * static_cast<Index>(graph_.stores[fetch.source].type.size);
    }
  }
  sent.messages = std::ssize(peers);
  return sent;
}

PredictedTraffic Scheduler::traffic(const StoredReduction& stored) const {
  const Decomposition& source = graph_.grid(stored.source);
  PredictedTraffic sent;
  for (const ReductionRound& round : rounds_of(stored.reduction, source, rank_)) {
    sent.exchanges = 1;
    sent.messages += round.to >= 0 ? 1 : 0;
  }
  sent.bytes =
      sent.messages * partial_count(stored.reduction, source, rank_) * stored.reduction.partial_bytes();
  return sent;
}

PredictedTraffic Scheduler::traffic(std::span<const Total> totals) const {
  PredictedTraffic sent;
  if (totals.empty()) return sent;
  for (const ReductionRound& round : all_reduce_rounds(graph_.grid(totals.front().target).ranks(), rank_)) {
    sent.exchanges = 1;
    sent.messages += round.to >= 0 ? 1 : 0;
  }
  for (const Total& total : totals) sent.bytes += sent.messages * total.reduction.partial_bytes();
  return sent;
}

PredictedTraffic Scheduler::traffic(const Procedure& procedure) {
  PredictedTraffic sent;
  for (const Round& round : procedure) {
    for (const Exchange& exchange : round.exchanges) sent.add(traffic(exchange));
    for (const StoredReduction& reduction : round.reductions) sent.add(traffic(reduction));
    sent.add(traffic(round.totals));
  }
  return sent;
}

bool is_remote(const Tables& tables, const Move& move, GridId source, GridId target) {
  if (tables[source].axes() == 0 || tables[source].ranks() == 1) return false;
  if (move.kind == Move::Kind::reshape || move.across) return true;
  if (move.kind == Move::Kind::into) return !(sliced(tables[target], move.slices) == tables[source]);
  return remote_cells(tables, source, move.access, target, no_offset(tables[target].axes())) > 0;
}

bool is_remote(const Tables& tables, const BodyValue& load, const Box& around, GridId source, GridId reader) {
  Access access = Access::identity(tables[reader].shape());
  for (int a = 0; a < load.shape.axes(); ++a) {
    if (load.boundaries[a].period > 0) access.along[a].low = access.along[a].high = WallId::periodic;
  }
  return remote_cells(tables, source, access, reader, around) > 0;
}

}  // namespace selvage::detail
