// Runs the eager operations. Each is prepared on its first call, and kept with its operand's grid.
#include <algorithm>
#include <selvage/array/movement.hpp>

#include "exchange/flight.hpp"
#include "exchange/grid_state.hpp"
#include "exchange/walls.hpp"
#include "geometry/arithmetic.hpp"
#include "geometry/text.hpp"
#include "schedule/moves.hpp"

namespace selvage::detail {

namespace {

using Kind = Movement::Kind;
using Prepared = GridState::Prepared;

const char* name_of(Kind kind) {
  constexpr const char* names[] = {"copy", "rotate", "multi_rotate", "shift", "slice", "multi_slice"};
  return names[static_cast<int>(kind)];
}

/// A key under construction. There is one, so that building it stops allocating.
std::vector<Index>& new_key(Index operation, CellType type) {
  static auto* const key = new std::vector<Index>;
  key->assign({operation, static_cast<Index>(type.size), static_cast<Index>(type.kind)});
  return *key;
}

void append(std::vector<Index>& key, const Ranges& ranges) {
  key.push_back(ranges.axes());
  for (const Range& range : ranges)
    key.insert(key.end(), {range.start, range.end, range.step, range.whole ? 1 : 0});
}

/// The arguments, which are the same on every rank.
std::vector<Index>& key_of(const Movement& movement, const AnyArray& x) {
  std::vector<Index>& key = new_key(static_cast<Index>(movement.kind), x.type());
  key.insert(key.end(), {movement.axis, movement.amount, movement.left, movement.right});
  if (movement.ranges != nullptr) append(key, *movement.ranges);
  if (movement.boundaries != nullptr) {
    movement.boundaries->require_axes(name_of(movement.kind), x.axes());
    key.push_back(code_of(*movement.boundaries, x.axes()));
  }
  key.push_back(static_cast<Index>(movement.keep.size()));
  key.insert(key.end(), movement.keep.begin(), movement.keep.end());
  return key;
}

Move whole_move_of(const Movement& m, const Decomposition& source) {
  const char* call = name_of(m.kind);
  switch (m.kind) {
    case Kind::rotate: return shift_move(call, source, m.axis, m.amount, Boundary::periodic());
    case Kind::multi_rotate: return multi_rotate_move(call, source, m.axis, m.left, m.right);
    case Kind::shift: return shift_move(call, source, m.axis, m.amount, *m.boundaries);
    case Kind::slice: return slice_move(call, source, *m.ranges);
    case Kind::multi_slice: return multi_slice_move(call, source, *m.ranges, m.axis, m.left, m.right);
    case Kind::copy: break;
  }
  return copy_move(source);
}

Move move_of(const Movement& movement, const Decomposition& source) {
  Move move = whole_move_of(movement, source);
  if (movement.keep.empty()) return move;
  Move kept{move.home, {}};
  for (const Index result : movement.keep) {
    if (result < 0 || result >= std::ssize(move.results)) {
      fail("{}: there is no result {} among {}", name_of(movement.kind), result, move.results.size());
    }
    kept.results.push_back(move.results[result]);
  }
  return kept;
}

Placement placement_of(int slot, const GridState& grid, CellType type) {
  return Placement::dense(slot, grid.owned, type.size);
}

Transfer transfer_from(int slot, const GridState& source, CellType type, std::span<const Need> needs) {
  return {.schedule =
              std::make_shared<Schedule>(make_schedule(source.decomposition, needs, source.context->rank())),
          .type = type,
          .space = default_space(),
          .source = placement_of(slot, source, type),
          .targets = {}};
}

std::uint64_t signature_of(std::span<const Index> arguments, const GridState& source,
                           std::span<const Need> needs) {
  std::uint64_t signature = source.decomposition.digest(digest(arguments));
  for (const Need& need : needs) signature = need.target.digest(signature);
  return signature;
}

/// The source is in slot 0, and result i in slot i + 1.
std::shared_ptr<Route> route_for(const Movement& movement, std::span<const Index> arguments,
                                 const AnyArray& x, const Move& move,
                                 const std::vector<const GridState*>& targets) {
  const char* call = name_of(movement.kind);
  const GridState& source = x.grid().state();
  source.context->require_open(call);
  if (movement.boundaries != nullptr) {
    require_negatable(call, (*movement.boundaries)[checked_axis(call, movement.axis, x.axes())], x.type());
  }
  std::vector<Need> needs;
  needs.reserve(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i)
    needs.push_back({targets[i]->decomposition, move.results[i]});
  Transfer transfer = transfer_from(0, source, x.type(), needs);
  transfer.whole = true;
  for (const GridState* target : targets) {
    transfer.targets.push_back(
        placement_of(static_cast<int>(transfer.targets.size()) + 1, *target, x.type()));
  }
  return std::make_shared<Route>(call, source.context, std::vector{std::move(transfer)},
                                 static_cast<int>(targets.size()) + 1,
                                 signature_of(arguments, source, needs));
}

void require_fit(const char* call, const AnyArray& x, const Move& move, ArrayList results) {
  if (results.size() != move.results.size()) {
    fail("{}: it has {} results, but {} arrays were given for them", call, move.results.size(),
         results.size());
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    require_same_context(call, x.grid().state(), results[i].grid().state());
    if (results[i].shape() != move.home.shape()) {
      fail("{}: result {} is {}, but the array given for it is {}", call, i, shape_text(move.home.shape()),
           shape_text(results[i].shape()));
    }
  }
}

void require_distinct(const char* call, const AnyArray& x, ArrayList results) {
  static auto* const seen = new std::vector<const Storage*>;
  seen->clear();
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].is(x)) fail("{}: the array given for result {} is the operand; give another", call, i);
    if (results[i].type() != x.type()) {
      fail("{}: the operand holds {}, but the array given for result {} holds {}", call, to_string(x.type()),
           i, to_string(results[i].type()));
    }
    seen->push_back(&results[i].storage());
  }
  std::sort(seen->begin(), seen->end(), std::less<>());
  if (std::adjacent_find(seen->begin(), seen->end()) != seen->end()) {
    fail("{}: one array was given for two results; an Array is a shared handle, so make each from the grid",
         call);
  }
}

void fly(const Movement& movement, const std::shared_ptr<Route>& route, const AnyArray& x,
         ArrayList results) {
  const Flight::Handle flight = Flight::of(route);
  flight->bind(0, x.storage().data);
  for (std::size_t i = 0; i < results.size(); ++i)
    flight->bind(static_cast<int>(i) + 1, results[i].storage().data);
  if (movement.boundaries != nullptr) {
    const char* call = name_of(movement.kind);
    const int axis = checked_axis(call, movement.axis, x.axes());
    write_constants(call, (*movement.boundaries)[axis], axis, x.type(), flight->constants(0));
  }
  flight->run();
}

}  // namespace

std::vector<AnyArray> run(const Movement& movement, const AnyArray& x) {
  GridState& source = x.grid().state();
  const std::vector<Index>& key = key_of(movement, x);
  const Prepared* prepared = source.prepared.find(key);
  if (prepared == nullptr) {
    const Move move = move_of(movement, source.decomposition);
    std::shared_ptr<GridState> home;
    if (movement.ranges != nullptr) home = std::make_shared<GridState>(source.context, move.home);
    require_memory(name_of(movement.kind), home ? Grid(home) : x.grid(), x.type(), std::ssize(move.results));
    const std::vector<const GridState*> targets(move.results.size(), home ? home.get() : &source);
    prepared = &source.prepared.add(key, {route_for(movement, key, x, move, targets), home});
  }
  const Grid grid = prepared->home ? Grid(prepared->home) : x.grid();
  std::vector<AnyArray> results(prepared->route->transfers().front().targets.size());
  for (AnyArray& result : results) result = x.like(grid);
  fly(movement, prepared->route, x, {results.data(), results.size()});
  return results;
}

void run(const Movement& movement, const AnyArray& x, ArrayList results) {
  const char* call = name_of(movement.kind);
  GridState& source = x.grid().state();
  if (movement.kind == Kind::copy && results.size() == 1 && results[0].is(x)) return;
  require_distinct(call, x, results);
  std::vector<Index>& key = key_of(movement, x);
  const std::size_t argument_count = key.size();
  key.push_back(static_cast<Index>(results.size()));
  for (std::size_t i = 0; i < results.size(); ++i) key.push_back(results[i].grid().state().id);
  const Prepared* prepared = source.prepared.find(key);
  if (prepared == nullptr) {
    const Move move = move_of(movement, source.decomposition);
    require_fit(call, x, move, results);
    std::vector<const GridState*> targets(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) targets[i] = &results[i].grid().state();
    prepared =
        &source.prepared.add(key, {route_for(movement, {key.data(), argument_count}, x, move, targets), {}});
  }
  fly(movement, prepared->route, x, results);
}

AnyArray run_update_slice(const AnyArray& x, const AnyArray& part, const Ranges& ranges) {
  constexpr const char* call = "update_slice";
  GridState& grid = x.grid().state();
  const GridState& part_grid = part.grid().state();
  grid.context->require_open(call);
  require_same_context(call, grid, part_grid);
  std::vector<Index>& key = new_key(-1, x.type());
  append(key, ranges);
  const std::size_t argument_count = key.size();
  key.push_back(part_grid.id);
  const Prepared* prepared = grid.prepared.find(key);
  if (prepared == nullptr) {
    const Update update = update_needs(call, grid.decomposition, part.shape(), ranges);
    std::vector transfers = {transfer_from(0, grid, x.type(), {&update.old, 1}),
                             transfer_from(1, part_grid, x.type(), {&update.part, 1})};
    for (Transfer& transfer : transfers) transfer.targets = {placement_of(2, grid, x.type())};
    transfers.back().ordered = true;
    const std::uint64_t signature = signature_of({key.data(), argument_count}, part_grid, {&update.part, 1});
    prepared =
        &grid.prepared.add(key, {std::make_shared<Route>(call, grid.context, transfers, 3, signature), {}});
  }
  AnyArray result = x.like(x.grid());
  const Flight::Handle flight = Flight::of(prepared->route);
  flight->bind(0, x.storage().data);
  flight->bind(1, part.storage().data);
  flight->bind(2, result.storage().data);
  flight->run();
  return result;
}

}  // namespace selvage::detail
