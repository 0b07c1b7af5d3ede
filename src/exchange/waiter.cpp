#include "exchange/waiter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "comm/transport/mpi_check.hpp"
#include "exchange/flight.hpp"

namespace selvage::detail {

namespace {

/// A gap between two polls counts as at most this many seconds. In a longer one, the rank was busy or
/// suspended.
constexpr double longest_gap = 0.1;

/// A poll that took this many seconds has already yielded the core to another rank.
constexpr double time_away = 5e-6;

/// After a wait of this many seconds, the notes of other communicators are read too.
constexpr double short_wait = 0.01;

/// If a rank's peers are waiting too, it delays its time-out by this many seconds, so that a rank that can
/// name the stalled one reports first.
constexpr double timeout_grace = 2;

}  // namespace

Waiter::Waiter(Context* context)
    : context_(context),
      spins_left_(context != nullptr && !context->oversubscribed() ? 4096 : 1),
      due_(interval()) {}

double Waiter::timeout() const {
  return context_ != nullptr ? context_->settings().timeout : Settings::own_timeout();
}

double Waiter::interval() const {
  const double stall_seconds =
      context_ != nullptr ? context_->settings().stall_seconds : Settings{}.stall_seconds;
  return timeout() > 0 ? std::min(stall_seconds, timeout() / 2) : stall_seconds;
}

void Waiter::pause() {
  if (spins_left_ > 0) {
    --spins_left_;
  } else if (keep_time() < time_away || waited_ > short_wait) {
    // MPI may already have yielded in the test that failed. Yielding again would cost a turn of all ranks.
    read_notes();
    if (context_ != nullptr && !context_->watchdog().fatal_error().empty())
      throw Error(context_->watchdog().fatal_error());
    sched_yield();
    keep_time();
  }
  Flight::advance_some();
}

void Waiter::poll() {
  keep_time();
  read_notes();
}

double Waiter::keep_time() {
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  const double before = std::exchange(last_poll_, now);
  if (before != 0) waited_ += std::min(now - before, longest_gap);
  return now - before;
}

void Waiter::read_notes() {
  // Polling also drives MPI's progress, and the peer may be waiting for one of the caller's own messages.
  if (waited_ > short_wait) {
    Watchdog::poll_all();
  } else if (context_ != nullptr) {
    context_->watchdog().poll();
  }
}

void Waiter::report_stall(std::span<const int> peers, Index call, bool may_time_out) {
  if (may_time_out) enforce_timeout(peers, call, false);
  for (const int peer : peers) context_->watchdog().report_stuck(peer, false);
  due_ = waited_ + interval();
}

void Waiter::report_stall_in_collective() {
  due_ = waited_ + interval();
  if (context_ == nullptr) return enforce_timeout({}, 0, true);
  // Each rank reports to the next one. If any rank is missing from the collective, some report reaches one.
  const std::array next = {(context_->rank() + 1) % context_->size()};
  enforce_timeout(next, context_->watchdog().ledger.calls(), true);
  context_->watchdog().report_stuck(next[0], true);
}

void Waiter::enforce_timeout(std::span<const int> peers, Index call, bool in_collective) {
  if (timeout() == 0 || waited_ < timeout()) return;
  std::vector<int> named;
  std::ranges::copy_if(peers, std::back_inserter(named),
                       [&](int peer) { return context_->watchdog().is_silent(peer, interval() / 2); });
  if (named.empty() && !peers.empty() && waited_ < timeout() + timeout_grace) return;
  if (named.empty() && !in_collective) named.assign(peers.begin(), peers.end());
  const int rank = comm_rank(context_ != nullptr ? context_->comm() : MPI_COMM_WORLD);
  abort_job(fmt::format(
      "rank {} has waited for {} in {}, for more than the {} s of SELVAGE_TIMEOUT", rank,
      named.empty() ? "the other ranks"
                    : fmt::format("rank{} {}", named.size() > 1 ? "s" : "", fmt::join(named, ", ")),
      context_ != nullptr ? RankCall{rank, context_->watchdog().ledger.text_of(call)}.phrase()
                          : "a collective call",
      timeout()));
}

}  // namespace selvage::detail
