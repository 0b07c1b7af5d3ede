#include "exchange/flight.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/abandon.hpp"
#include "base/thresholds.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// The pending flights of all communicators, in the order of their next turns. The list is never destroyed,
/// since MPI_Finalize may be called from a static's destructor.
std::list<Flight*>& in_flight() {
  static auto* const flights = new std::list<Flight*>;
  return *flights;
}

/// How long a rank that has got a wrong message waits to hear what its sender has called.
constexpr double answer_seconds = 1;

}  // namespace

std::vector<HostMessage> Flight::messages_for(const std::vector<Route::MessageLayout>& layouts) {
  std::vector<HostMessage> messages(layouts.size());
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    messages[i].peer = layouts[i].peer;
    messages[i].bytes = layouts[i].bytes + sizeof(Trailer);
  }
  return messages;
}

Flight::Flight(const Route& route)
    : slots_(route.receive_slot(route.receives_.size())),
      constants_(route.constants_.back()),
      sends_(messages_for(route.sends_)),
      receives_(messages_for(route.receives_)) {
  slots_[route.constants_slot()] = constants_.data();
  awaited_.reserve(receives_.size());
  auto reply = receives_.begin();
  for (HostMessage& message : sends_) {
    while (reply != receives_.end() && reply->peer < message.peer) ++reply;
    if (reply != receives_.end() && reply->peer == message.peer) message.reply_bytes = reply->bytes;
  }
  if (route.on_device_) device_.emplace(route, slots_);
}

Flight::Handle Flight::of(const std::shared_ptr<Route>& route, const void* instance) {
  route->context_->require_open(route->call_);
  if (route->on_device_ && !kokkos_running())
    fail("{}: Kokkos has been finalized; exchange device cells before that", route->call_);
  if (route->idle_.empty()) {
    route->idle_.reserve(std::bit_ceil(++route->flights_));  // so that giving one back cannot fail
    route->idle_.push_back(std::make_unique<Flight>(*route));
  }
  Handle flight(route->idle_.back().release());
  route->idle_.pop_back();
  flight->route_ = route;
  if (instance != nullptr) flight->queue_.bind(instance);
  return flight;
}

void Flight::Recycle::operator()(Flight* flight) const {
  if (flight->state_ != State::idle) {
    // The flight was given up while pending, and MPI may still use its requests.
    flight->leave_queue();
    abandon(flight);
    return;
  }
  flight->queue_.bind(nullptr);
  const std::shared_ptr<Route> route = std::move(flight->route_);
  route->idle_.emplace_back(flight);
}

double* Flight::timer(double PhaseTimes::* phase) const {
  Context& context = *route_->context_;
  return context.settings().report ? &(context.times.*phase) : nullptr;
}

void Flight::run_copies(const Route::Copies& copies, void (*poll)()) {
  if (device_) copies[1].run(queue_, device_->slots());
  copies[0].run(queue_, slots_.data(), poll);
}

void Flight::post_on_host(bool refusing) {
  Route& route = *route_;
  Context& context = *route.context_;
  for (std::size_t i = 0; i < receives_.size(); ++i) {
    Link& link = *route.receives_[i].link;
    receives_[i].number = ++link.received;
    link.transport->expect(receives_[i]);
    awaited_.push_back(&receives_[i]);
  }
  for (std::size_t i = 0; i < sends_.size(); ++i) {
    Link& link = *route.sends_[i].link;
    sends_[i].number = ++link.sent;
    if (!link.transport->reserve(sends_[i])) {
      const Stopwatch waiting(timer(&PhaseTimes::wait));
      for (Waiter waiter(&context); !link.transport->reserve(sends_[i]); waiter.pause()) {
        if (waiter.is_stalled()) waiter.report_stall(std::array{sends_[i].peer}, call_);
      }
    }
    slots_[route.send_slot(i)] = sends_[i].data;
  }

  const Stopwatch packing(timer(&PhaseTimes::pack));
  if (!refusing) {
    run_copies(route.pack_);
    if (device_) device_->stage_out(queue_, sends_);
  }
  for (std::size_t i = 0; i < sends_.size(); ++i) {
    const Route::MessageLayout& layout = route.sends_[i];
    const Trailer trailer{layout.orders, labels_};
    std::memcpy(sends_[i].data + layout.bytes, &trailer, sizeof(trailer));
    sends_[i].stamp = refusing ? Route::refusal_stamp : salted(layout.stamp, labels_);
    layout.link->transport->send(sends_[i]);
  }
}

void Flight::post(bool refusing) {
  Route& route = *route_;
  Context& context = *route.context_;
  state_ = State::starting;
  sent_ = 0;
  error_.clear();
  mismatched_peer_ = -1;
  poller_.reset();
  call_ = context.watchdog().ledger.calls();
  salt_ = context.watchdog().ledger.salt();
  context.watchdog().withdraw_any_warning();
  try {
    if (device_ && (!refusing || route.is_direct_)) device_->upload(queue_, slots_, constants_);
    if (route.is_direct_) {
      const Stopwatch packing(timer(&PhaseTimes::pack));
      for (std::size_t i = 0; i < sends_.size(); ++i)
        sends_[i].stamp = refusing ? Route::refusal_stamp : salted(route.sends_[i].stamp, labels_);
      device_->send(queue_, sends_, refusing);
    } else {
      post_on_host(refusing);
    }
  } catch (const std::exception& error) {
    give_up(error);
    throw Error(context.watchdog().fatal_error());
  }
  if (!refusing) context.traffic = context.traffic + route.traffic_;

  context.before_close = finish_all;
  in_flight().splice(in_flight().end(), unqueued_);
}

void Flight::move_to_front() {
  if (in_flight().size() > 1 && unqueued_.empty())
    in_flight().splice(in_flight().begin(), in_flight(), place_);
}

void Flight::leave_queue() {
  if (unqueued_.empty()) unqueued_.splice(unqueued_.end(), in_flight(), place_);
}

void Flight::start() {
  queue_.look_for_tools();
  const ToolRegion region(queue_, route_->call_);
  post(false);
  const Stopwatch copying(timer(&PhaseTimes::local));
  if (!route_->is_direct_) run_copies(route_->local_, advance_some);
  state_ = State::travelling;
}

void Flight::refuse() {
  post(true);
  error_ = "refused";
  state_ = State::travelling;
  wait();
}

void Flight::give_up(const std::exception& error) const {
  Context& context = *route_->context_;
  context.watchdog().give_up(fmt::format("{}: on rank {}, {}", route_->call_, context.rank(), error.what()));
}

std::uint32_t Flight::salted(std::uint32_t stamp, const Labels& labels) const {
  // A direct message has no trailer, by which to tell whether other labels are a mistake.
  return Route::stamp_from(stamp + salt_ + (route_->is_direct_ ? 0 : labels.in_order));
}

void Flight::check_stamp(std::size_t index) {
  Route& route = *route_;
  const HostMessage& message = receives_[index];
  if (message.stamp == Route::refusal_stamp) {
    error_ = fmt::format(
        "{}: rank {} could not use its arguments, such as a view of the wrong extents; its own error says "
        "which",
        route.call_, message.peer);
    return;
  }
  Trailer theirs;
  if (message.stamp != wrong_size_stamp && !route.is_direct_)
    std::memcpy(static_cast<void*>(&theirs), message.data + route.receives_[index].bytes, sizeof(theirs));
  if (message.stamp != salted(route.stamp_of(route.receives_[index], theirs.orders), theirs.labels)) {
    mismatched_peer_ = message.peer;
    error_ = fmt::format("{}: ranks {} and {} are in different exchanges", route.call_,
                         route.context_->rank(), message.peer);
  } else if (theirs.labels.in_any_order == labels_.in_any_order &&
             theirs.labels.in_order != labels_.in_order) {
    error_ = fmt::format(
        "{}: ranks {} and {} gave views with the same labels, but in different orders; list them alike on "
        "every rank",
        route.call_, route.context_->rank(), message.peer);
  } else {
    route.adapt(index, theirs.orders);
  }
}

void Flight::check_stamps() {
  for (std::size_t i = 0; i < receives_.size() && error_.empty(); ++i) {
    if (receives_[i].stamp != salted(route_->receives_[i].stamp, labels_)) check_stamp(i);
  }
}

std::string Flight::explain_mismatch() const {
  Context& context = *route_->context_;
  if (context.comm() == MPI_COMM_NULL) return error_;
  Watchdog& watchdog = context.watchdog();
  watchdog.ask(mismatched_peer_, call_);
  for (Waiter waiter(&context);
       watchdog.calls_of(mismatched_peer_, call_) == nullptr && waiter.seconds() < answer_seconds;)
    waiter.pause();
  const std::string mine = RankCall{context.rank(), watchdog.ledger.text_of(call_)}.phrase();
  const Ledger::Excerpt* const theirs = watchdog.calls_of(mismatched_peer_, call_);
  if (theirs == nullptr) {
    return fmt::format(
        "{}: rank {} called {}, but the message from rank {} is for another call, or of another size", error_,
        context.rank(), mine, mismatched_peer_);
  }
  const Index number = first_difference(watchdog.ledger.excerpt(call_), *theirs);
  if (number != 0)
    return difference_text({context.rank(), watchdog.ledger.text_of(number)},
                           {mismatched_peer_, theirs->text_of(number)});
  return fmt::format(
      "{}: both called {}, but the message is not the one expected; the axes of a view beyond the "
      "grid's must be as long on every rank",
      error_, mine);
}

void Flight::unpack() {
  const Route& route = *route_;
  const Stopwatch unpacking(timer(&PhaseTimes::unpack));
  for (std::size_t i = 0; i < receives_.size(); ++i) slots_[route.receive_slot(i)] = receives_[i].data;
  if (device_) device_->stage_in(queue_, receives_);
  run_copies(route.unpack_);
}

void Flight::advance_direct() {
  if (state_ != State::travelling || !device_->has_arrived(queue_, receives_)) return;
  check_stamps();
  if (error_.empty()) route_->unpack_[1].run(queue_, device_->slots());
  // The next flight may be on another instance, and overwrite the slots that these kernels read.
  if (!route_->stays_on_instance_) queue_.fence();
  state_ = State::idle;
}

void Flight::advance() {
  const Route& route = *route_;
  if (route.is_direct_) return advance_direct();
  std::erase_if(awaited_, [&](HostMessage* message) {
    return route.receives_[message - receives_.data()].link->transport->arrived(*message);
  });

  // Unpacking all messages at once, after the local copies, fixes the order in which overlapping copies land.
  if (state_ == State::travelling && awaited_.empty()) {
    check_stamps();
    if (error_.empty()) unpack();
    // The next flight fills the pinned buffer again, but only after it has waited for its own sends.
    if (device_ && !(route.stays_on_instance_ && (receives_.empty() || !sends_.empty()))) queue_.fence();
    for (std::size_t i = 0; i < receives_.size(); ++i)
      route.receives_[i].link->transport->close_receive(receives_[i]);
    state_ = State::unpacked;
  }

  while (sent_ < sends_.size() && route.sends_[sent_].link->transport->sent(sends_[sent_])) ++sent_;
  if (state_ == State::unpacked && sent_ == sends_.size()) {
    for (std::size_t i = 0; i < sends_.size(); ++i) route.sends_[i].link->transport->close_send(sends_[i]);
    state_ = State::idle;
  }
}

void Flight::advance_some() {
  std::list<Flight*>& flights = in_flight();
  const Index count = std::ssize(flights);
  const Index turns = std::min(count, 1 + thresholds.flights_per_poll);
  for (Index turn = 0; turn < turns; ++turn) {
    Flight& flight = *flights.front();
    try {
      if (flight.route_->context_->watchdog().fatal_error().empty()) flight.advance();
    } catch (const std::exception& error) {
      flight.give_up(error);  // the caller may be waiting for another flight, so this must not throw
    }
    if (flight.state_ == State::idle) {
      flight.leave_queue();
    } else if (count > 1) {
      flights.splice(flights.end(), flights, flight.place_);
    }
  }
}

bool Flight::test() {
  move_to_front();
  advance_some();
  if (state_ == State::idle) return true;
  Context& context = *route_->context_;
  if (!poller_) poller_.emplace(&context);
  poller_->poll();
  if (poller_->is_stalled()) report_stall(*poller_);
  return !context.watchdog().fatal_error().empty();
}

void Flight::report_stall(Waiter& waiter) const {
  const bool is_direct = route_->is_direct_;
  std::vector<int> peers;
  peers.reserve(awaited_.size());
  for (const HostMessage* message : awaited_) peers.push_back(message->peer);
  for (std::size_t i = 0; i < receives_.size() && is_direct; ++i) peers.push_back(receives_[i].peer);
  for (std::size_t i = sent_; i < sends_.size() && awaited_.empty(); ++i) {
    if (std::ranges::count(peers, sends_[i].peer) == 0) peers.push_back(sends_[i].peer);
  }
  // A transport with a stream has a deadline of its own, and must be aborted before the job is.
  const auto& transport = route_->context_->device.transport;
  waiter.report_stall(peers, call_, !(is_direct && transport && transport->stream() != nullptr));
}

void Flight::wait() {
  Context& context = *route_->context_;
  try {
    for (Waiter waiter(&context); state_ != State::idle; waiter.pause()) {
      if (waiter.is_stalled()) report_stall(waiter);
      move_to_front();
    }
  } catch (const Error&) {
    // The flight's kernels may still be queued, and must not outlast the caller's views.
    if (route_->is_direct_ && context.device.transport) context.device.transport->close(true);
    throw;
  }
}

void Flight::finish() {
  if (state_ != State::idle) {
    const ToolRegion region(queue_, "finish");
    Context& context = *route_->context_;
    const double unpacked_before = context.times.unpack;
    {
      const Stopwatch waiting(timer(&PhaseTimes::wait));
      wait();
    }
    context.times.wait -= context.times.unpack - unpacked_before;
  }
  if (error_.empty()) return;
  const std::string text = mismatched_peer_ >= 0 ? explain_mismatch() : error_;
  route_->context_->watchdog().warn(text);
  throw Error(text);
}

void Flight::finish_all(Context& context) {
  std::vector<Flight*> own;
  std::ranges::copy_if(in_flight(), std::back_inserter(own),
                       [&](const Flight* flight) { return flight->route_->context_.get() == &context; });
  for (Flight* flight : own) {
    if (!context.watchdog().fatal_error().empty()) return;
    try {
      flight->wait();
    } catch (const Error&) {
      return;  // the flight's own `finish` will throw the error
    }
  }
}

}  // namespace selvage::detail
