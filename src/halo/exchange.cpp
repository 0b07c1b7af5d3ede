// Starts the exchange of a list of fields.
//
// The first call with a list checks it collectively, so that a mistake on any rank is an error on all. Later
// calls cannot afford that. If a view is wrong in one of them, its rank throws, and tells its peers to throw.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <selvage/exchange/request.hpp>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "exchange/collective.hpp"
#include "exchange/device_path.hpp"
#include "exchange/flight.hpp"
#include "geometry/text.hpp"
#include "halo/field_reader.hpp"
#include "halo/grid_state.hpp"
#include "halo/transfers.hpp"

namespace selvage {

namespace detail {

namespace {

using Fields = std::span<const Field>;
using Agreed = HaloState::Agreed;

Action action_of(const Request& request) {
  if (!request.combine) return Action::assign;
  return *request.combine == Combine::sum   ? Action::add
         : *request.combine == Combine::min ? Action::minimum
                                            : Action::maximum;
}

const char* name_of(Action action) {
  constexpr const char* names[] = {"an exchange", "a sum", "a min", "a max"};
  return names[static_cast<int>(action)];
}

/// The call's name in the ledger, and what it does. Ranks may spell one call differently: one may start an
/// exchange, and another run it whole.
std::pair<const char*, const char*> ledger_entry(const Request& request) {
  switch (request.task) {
    case HaloTask::poison: return {"halo.poison", "the ghosts"};
    case HaloTask::first: return {"halo.synchronize", "the first twins"};
    case HaloTask::average: return {"halo.synchronize", "an average"};
    default: return {request.combine ? "halo.accumulate" : "halo.exchange", name_of(action_of(request))};
  }
}

void require_combinable(const char* call, CellType type, Action action) {
  const bool refused = !number_of(type) || type.kind == (action == Action::add ? CellType::Kind::boolean
                                                                               : CellType::Kind::complex);
  if (refused)
    fail("{}: there is no such thing as {} of cells of type {}", call, name_of(action), to_string(type));
}

void require_usable(const Request& request, Fields fields) {
  const GridState& first = FieldReader(fields.front()).halo().grid.state();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldReader field(fields[i]);
    require_same_context(request.call, first, field.halo().grid.state());
    field.require_fit(request.call, i, true);
    if (request.combine) require_combinable(request.call, field.cells().type, action_of(request));
    for (int a = 0; a < field.halo().grid.axes(); ++a) {
      for (const int side : {0, 1})
        require_negatable(request.call, field.boundaries()[a].wall(side), field.cells().type);
    }
  }
}

HaloState::Prepared make_route(const Request& request, Fields fields, const Agreed& agreed) {
  require_usable(request, fields);
  const auto count = static_cast<int>(fields.size());
  const auto averaging = request.task == HaloTask::average ? std::make_shared<Averaging>(count) : nullptr;
  std::vector<Transfer> transfers = transfers_of(request, fields, averaging.get());
  for (const Field& item : fields) {
    const FieldReader field(item);
    std::vector<ViewIndices>& accepted = field.halo().accepted;
    if (std::ranges::count(accepted, field.cells().extents) > 0) continue;
    if (std::ssize(accepted) >= thresholds.accepted_extents) accepted.erase(accepted.begin());
    accepted.push_back(field.cells().extents);
  }
  const std::shared_ptr<Context>& context = FieldReader(fields.front()).halo().grid.state().context;
  if (averaging) averaging->prepare(request.call, context);
  return {std::make_shared<Route>(request.call, context, std::move(transfers),
                                  count + (averaging ? Averaging::slots : 0), agreed.call->digest,
                                  action_of(request), agreed.on_device),
          averaging};
}

Flight::Labels labels_of(Fields fields) {
  Flight::Labels labels;
  for (const Field& field : fields) {
    const std::string& label = FieldReader(field).label();
    const std::uint64_t one = label.empty() ? 0 : std::hash<std::string>()(label);
    labels.in_order = labels.in_order * 0x9E3779B97F4A7C15U + one;
    labels.in_any_order += one;
  }
  return labels;
}

/// A flight of the route, ready to start.
Flight::Handle bound_flight(const Request& request, Fields fields, const HaloState::Prepared& prepared) {
  Flight::Handle flight = Flight::of(prepared.route, request.instance);
  if (prepared.averaging) prepared.averaging->bind(*flight);
  if (fields.size() > 1) flight->set_labels(labels_of(fields));
  for (int i = 0; i < static_cast<int>(fields.size()); ++i) {
    const FieldReader field(fields[i]);
    const CellType type = field.cells().type;
    flight->bind(i, field.cells().data);
    if (request.combine) {
      write_identity(type, action_of(request), flight->constants(i));
    } else {
      write_task_constants(request, field, flight->constants(i));
    }
  }
  return flight;
}

/// Collective. Whether all fields of all ranks lie on the device. If any does, this opens the device path.
bool all_on_device(const char* call, Fields fields, Context& context) {
  if (kernel_space(context, default_space()) == Space::host) return false;
  const auto count = std::ranges::count_if(fields, [&](const Field& field) {
    return kernel_space(context, FieldReader(field).space()) == Space::device;
  });
  std::array<Index, 2> least = {count == std::ssize(fields) ? 1 : 0, -count};
  all_reduce(context.comm(), least, MPI_MIN);
  if (least[1] < 0) open_device_path(call, context);
  return least[0] == 1;
}

/// Collective. Checks a new list of fields on all ranks, and makes its first route.
Agreed agree(const Request& request, Fields fields, std::span<const Index> layout, Context& context) {
  Agreed agreed;
  begin_call(context.comm(), "halo.exchange", [&] {
    const auto words = [&] {
      std::string text = fmt::format("{} of", ledger_entry(request).second);
      for (const Field& field : fields) text += fmt::format(" {}", FieldReader(field).kind_text());
      return text;
    };
    std::uint64_t halos = 0;
    for (const Field& field : fields) halos = digest(Point{FieldReader(field).halo().signature}, halos);
    return agreed.call = Call::with_indices(ledger_entry(request).first, words, halos);
  });
  agreed.on_device = all_on_device(agreed.call->name.c_str(), fields, context);
  collectively(context.comm(), [&] {
    static_cast<void>(
        bound_flight(request, fields, agreed.routes.add(layout, make_route(request, fields, agreed))));
  });
  return agreed;
}

}  // namespace

Pending start_fields(const Request& request, Fields fields) {
  if (fields.empty()) return {};
  HaloState& halo = FieldReader(fields.front()).halo();
  Context& context = *halo.grid.state().context;
  context.require_open(request.call);

  static auto* const key = new std::vector<Index>;
  key->clear();
  key->push_back(static_cast<Index>(request.task) * 4 + static_cast<Index>(action_of(request)));
  for (const Field& field : fields) FieldReader(field).append_kind(*key);
  const std::size_t shared = key->size();
  for (const Field& field : fields) FieldReader(field).append_layout(*key);
  const std::span<const Index> kinds = std::span(*key).first(shared);
  const std::span<const Index> layout = std::span(*key).subspan(shared);

  Agreed* agreed = halo.agreed.find(kinds);
  if (agreed == nullptr) {
    agreed = &halo.agreed.add(kinds, agree(request, fields, layout, context));
  } else {
    context.watchdog().ledger.enter(agreed->call, Ledger::Occurrence::repeated);
  }

  Flight::Handle flight;
  const HaloState::Prepared* prepared = agreed->routes.find(layout);
  try {
    if (prepared == nullptr) prepared = &agreed->routes.add(layout, make_route(request, fields, *agreed));
    flight = bound_flight(request, fields, *prepared);
  } catch (const Error& error) {
    Flight::of(agreed->routes.latest().route)->refuse();
    context.watchdog().warn(error.what());
    throw;
  }
  flight->start();
  if (request.task == HaloTask::exchange) return Pending(flight.release());
  flight->finish();
  if (prepared->averaging)
    prepared->averaging->finish(request.instance, [&](int i) { return FieldReader(fields[i]).cells().data; });
  return {};
}

}  // namespace detail

Pending::~Pending() {
  try {
    finish();
  } catch (const std::exception& error) {
    if (std::uncaught_exceptions() > 0) return;
    std::fprintf(stderr, "selvage: an exchange that was never finished failed: %s\n", error.what());
    std::abort();
  }
}

bool Pending::test() {
  if (flight_ != nullptr && !flight_->test()) return false;
  finish();
  return true;
}

void Pending::finish() {
  if (flight_ != nullptr) detail::Flight::Handle(std::exchange(flight_, nullptr))->finish();
}

}  // namespace selvage
