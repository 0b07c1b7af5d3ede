#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "exchange/device_flight.hpp"
#include "exchange/waiter.hpp"

namespace selvage::detail {

/// One run of a route, as an MPI request is one run of a message. It packs and sends, copies within the rank
/// while the messages travel, and then unpacks. A route reuses its flights, so only its first run allocates.
class Flight {
 public:
  /// Gives a finished flight back to its route.
  struct Recycle {
    void operator()(Flight* flight) const;
  };
  using Handle = std::unique_ptr<Flight, Recycle>;

  /// Digests of the labels of a list of views. Ranks may label their views differently, but two ranks with
  /// the same labels in different orders would swap the views' cells, so that is an error.
  struct Labels {
    std::uint64_t in_order = 0;
    std::uint64_t in_any_order = 0;
  };

  /// Returns an idle flight that runs on `instance`, or on the default one. Bind its slots, then start it.
  [[nodiscard]] static Handle of(const std::shared_ptr<Route>& route, const void* instance = nullptr);

  explicit Flight(const Route& route);

  void bind(int slot, const void* base) { slots_[slot] = static_cast<std::byte*>(const_cast<void*>(base)); }

  void set_labels(const Labels& labels) { labels_ = labels; }

  /// Returns the place for a transfer's boundary constants, which is one cell for each side of each axis.
  [[nodiscard]] std::byte* constants(int transfer) {
    return constants_.data() + route_->constants_[transfer];
  }

  /// Starts the exchange, as a part of the latest call in the ledger.
  void start();

  /// A rank with bad arguments calls this in place of `start`. It touches no cell, but sends and receives
  /// every message, so that its peers throw and do not hang. It returns when those are done.
  void refuse();

  /// Advances this flight and some others. True once this one is done, or has failed.
  [[nodiscard]] bool test();

  /// Waits until it is done. Throws if a peer refused, or sent the message of another exchange.
  void finish();

  void run() {
    start();
    finish();
  }

  /// Advances the next few pending flights, without waiting. They take turns, so a call costs the same
  /// however many are pending, and repeated calls reach them all.
  static void advance_some();

 private:
  enum class State { idle, starting, travelling, unpacked };

  /// The end of a message on the host. Its receiver reads it only if the stamp is not the one expected.
  struct Trailer {
    std::uint64_t orders = 0;
    Labels labels;
  };

  [[nodiscard]] static std::vector<HostMessage> messages_for(
      const std::vector<Route::MessageLayout>& layouts);
  void post(bool refusing);
  void post_on_host(bool refusing);
  /// Gives this flight the next turn in `advance_some`, if it is pending.
  void move_to_front();
  void leave_queue();
  void advance();
  void advance_direct();
  void wait();
  void report_stall(Waiter& waiter) const;
  [[nodiscard]] std::uint32_t salted(std::uint32_t stamp, const Labels& labels) const;
  void check_stamp(std::size_t index);
  void check_stamps();
  [[nodiscard]] std::string explain_mismatch() const;
  void give_up(const std::exception& error) const;
  void unpack();
  void run_copies(const Route::Copies& copies, void (*poll)() = nullptr);
  [[nodiscard]] double* timer(double PhaseTimes::* phase) const;
  static void finish_all(Context& context);

  std::shared_ptr<Route> route_;  ///< null while the route keeps it
  Queue queue_;
  std::vector<std::byte*> slots_;
  std::vector<std::byte> constants_;
  std::vector<HostMessage> sends_;
  std::vector<HostMessage> receives_;
  std::optional<DeviceFlight> device_;
  State state_ = State::idle;
  std::size_t sent_ = 0;
  std::vector<HostMessage*> awaited_;
  Index call_ = 0;  ///< its number in the ledger
  std::uint64_t salt_ = 0;
  Labels labels_;
  std::optional<Waiter> poller_;  ///< for `test`
  std::string error_;
  int mismatched_peer_ = -1;  ///< a peer that sent the message of another exchange

  /// This flight's node for the list of pending flights. It is kept here between runs, to save allocating.
  std::list<Flight*> unqueued_ = {this};
  std::list<Flight*>::iterator place_ = unqueued_.begin();
};

}  // namespace selvage::detail
