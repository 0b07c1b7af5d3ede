#include "exchange/flight.hpp"

#include <cstring>

#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// The flights under way on all communicators, oldest first.
Flight* under_way = nullptr;

constexpr std::size_t trailer_bytes = sizeof(Route::Leg::orders);

std::vector<Parcel> parcels_for(const std::vector<Route::Leg>& legs) {
  std::vector<Parcel> parcels(legs.size());
  for (std::size_t i = 0; i < legs.size(); ++i) {
    parcels[i].peer = legs[i].peer;
    parcels[i].bytes = legs[i].bytes + trailer_bytes;
  }
  return parcels;
}

}  // namespace

Flight::Flight(const Route& route)
    : slots_(route.receive_slot(route.receives_.size())),
      constants_(route.constants_.back()),
      sends_(parcels_for(route.sends_)),
      receives_(parcels_for(route.receives_)) {
  slots_[route.constants_slot()] = constants_.data();
  awaited_.reserve(receives_.size());
  auto reply = receives_.begin();
  for (Parcel& parcel : sends_) {
    while (reply != receives_.end() && reply->peer < parcel.peer) ++reply;
    if (reply != receives_.end() && reply->peer == parcel.peer) parcel.reply_bytes = reply->bytes;
  }
  if (route.on_device_) device_.emplace(route, slots_);
}

Flight::Handle Flight::of(const std::shared_ptr<Route>& route, const void* instance) {
  route->context_->require_open(route->call_);
  if (route->idle_.empty()) {
    route->idle_.reserve(route->idle_.capacity() + 1);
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
    // MPI or Kokkos failed in the middle of it. MPI may still use its requests, so it is left to them.
    for (Flight** link = &under_way; *link != nullptr; link = &(*link)->next_) {
      if (*link == flight) *link = flight->next_;
      if (*link == nullptr) break;
    }
    return;
  }
  flight->queue_.bind(nullptr);
  const std::shared_ptr<Route> route = std::move(flight->route_);
  route->idle_.emplace_back(flight);
}

double* Flight::timer(double Times::* phase) const {
  Context& context = *route_->context_;
  return context.settings().report ? &(context.times.*phase) : nullptr;
}

void Flight::run_copies(const Route::Copies& copies, void (*poll)()) {
  if (device_) copies[1].run(queue_, device_->slots());
  copies[0].run(queue_, slots_.data(), poll);
}

void Flight::post_parcels(bool refusing) {
  Route& route = *route_;
  const Context& context = *route.context_;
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
      const Stopwatch waiting(timer(&Times::wait));
      for (Waiter waiter(&context); !link.transport->reserve(sends_[i]); waiter.pause()) {
        if (waiter.is_late())
          abort_job(context,
                    fmt::format("for the rank {} to read its messages, in {}", sends_[i].peer, route.call_));
      }
    }
    slots_[route.send_slot(i)] = sends_[i].data;
  }

  const Stopwatch packing(timer(&Times::pack));
  if (!refusing) {
    run_copies(route.pack_);
    if (device_) device_->stage_out(queue_, sends_);
  }
  for (std::size_t i = 0; i < sends_.size(); ++i) {
    const Route::Leg& leg = route.sends_[i];
    std::memcpy(sends_[i].data + leg.bytes, &leg.orders, trailer_bytes);
    sends_[i].stamp = refusing ? Route::refusal_stamp : leg.stamp;
    leg.link->transport->send(sends_[i]);
  }
}

void Flight::post(bool refusing) {
  Route& route = *route_;
  Context& context = *route.context_;
  state_ = State::starting;
  sent_ = 0;
  error_.clear();
  if (device_ && !refusing) device_->upload(queue_, slots_, constants_);
  if (route.is_direct_) {
    const Stopwatch packing(timer(&Times::pack));
    device_->send(queue_, refusing);
  } else {
    post_parcels(refusing);
  }
  if (!refusing) context.traffic = context.traffic + route.traffic_;

  context.before_close = finish_all;
  Flight** last = &under_way;
  while (*last != nullptr) last = &(*last)->next_;
  *last = this;
  next_ = nullptr;
}

void Flight::start() {
  queue_.look_for_tools();
  const ToolRegion region(queue_, route_->call_);
  post(false);
  const Stopwatch copying(timer(&Times::local));
  if (!route_->is_direct_) run_copies(route_->local_, advance_all);
  state_ = State::travelling;
}

void Flight::refuse() {
  post(true);
  error_ = "refused";
  state_ = State::travelling;
  wait();
}

void Flight::check_stamps() {
  Route& route = *route_;
  for (std::size_t i = 0; i < receives_.size() && error_.empty(); ++i) {
    const Parcel& parcel = receives_[i];
    if (parcel.stamp == route.receives_[i].stamp) continue;
    if (parcel.stamp == Route::refusal_stamp) {
      error_ = fmt::format(
          "{}: rank {} could not use its arguments, such as a view of the wrong extents; its own error says "
          "which",
          route.call_, parcel.peer);
      continue;
    }
    std::uint64_t orders = 0;
    if (parcel.stamp != misfit_stamp && !route.is_direct_)
      std::memcpy(&orders, parcel.data + route.receives_[i].bytes, trailer_bytes);
    if (!route.adapt(i, parcel.stamp, orders)) {
      error_ = fmt::format(
          "{}: ranks {} and {} are in different exchanges; every rank must make the same calls, with the "
          "same "
          "arguments, in the same order",
          route.call_, route.context_->rank(), parcel.peer);
    }
  }
}

void Flight::unpack() {
  const Route& route = *route_;
  const Stopwatch unpacking(timer(&Times::unpack));
  for (std::size_t i = 0; i < receives_.size(); ++i) slots_[route.receive_slot(i)] = receives_[i].data;
  if (device_) device_->stage_in(queue_, receives_);
  run_copies(route.unpack_);
}

void Flight::advance_direct() {
  if (state_ != State::travelling) return;
  try {
    if (!device_->has_landed(queue_, receives_)) return;
    check_stamps();
  } catch (const Error& error) {
    // This may be another flight's wait, so it is left for this one's to throw.
    error_ = fmt::format("{}: on rank {}, {}", route_->call_, route_->context_->rank(), error.what());
  }
  state_ = State::idle;
}

void Flight::advance() {
  const Route& route = *route_;
  if (route.is_direct_) return advance_direct();
  std::erase_if(awaited_, [&](Parcel* parcel) {
    return route.receives_[parcel - receives_.data()].link->transport->arrived(*parcel);
  });

  // Unpacking all messages at once, after the local copies, fixes the order in which overlapping copies land.
  if (state_ == State::travelling && awaited_.empty()) {
    check_stamps();
    if (error_.empty()) unpack();
    if (device_) queue_.fence();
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

void Flight::advance_all() {
  for (Flight** link = &under_way; *link != nullptr;) {
    Flight& flight = **link;
    flight.advance();
    if (flight.state_ == State::idle) {
      *link = flight.next_;
    } else {
      link = &flight.next_;
    }
  }
}

bool Flight::test() {
  advance_all();
  return state_ == State::idle;
}

void Flight::time_out() const {
  std::string peers;
  for (const Parcel* parcel : awaited_) peers += fmt::format(" {}", parcel->peer);
  for (std::size_t i = sent_; i < sends_.size() && awaited_.empty(); ++i)
    peers += fmt::format(" {}", sends_[i].peer);
  for (std::size_t i = 0; i < receives_.size() && route_->is_direct_; ++i)
    peers += fmt::format(" {}", receives_[i].peer);
  abort_job(*route_->context_, fmt::format("for the ranks{} in {}", peers, route_->call_));
}

void Flight::wait() {
  const Context& context = *route_->context_;
  // A transport with a stream has a deadline of its own, and must be aborted before the job is.
  const bool has_deadline =
      route_->is_direct_ && context.device.transport && context.device.transport->stream() != nullptr;
  for (Waiter waiter(&context); state_ != State::idle; waiter.pause()) {
    if (!has_deadline && waiter.is_late()) time_out();
  }
}

void Flight::finish() {
  if (state_ != State::idle) {
    const ToolRegion region(queue_, "finish");
    Context& context = *route_->context_;
    const double unpacked_before = context.times.unpack;
    {
      const Stopwatch waiting(timer(&Times::wait));
      wait();
    }
    context.times.wait -= context.times.unpack - unpacked_before;
  }
  if (!error_.empty()) throw Error(error_);
}

void Flight::finish_all(Context& context) {
  const auto any_left = [&] {
    for (const Flight* flight = under_way; flight != nullptr; flight = flight->next_) {
      if (flight->route_->context_.get() == &context) return true;
    }
    return false;
  };
  for (Waiter waiter(&context); any_left();) waiter.pause();
}

}  // namespace selvage::detail
