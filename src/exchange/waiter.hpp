#pragma once

#include <span>

#include "comm/context/context.hpp"

namespace selvage::detail {

/// The body of a loop that waits for other ranks. It advances pending flights, yields the core when that
/// helps, and reports a long wait to the watchdog.
class Waiter {
 public:
  /// Without a context it does not spin, and the loop must call MPI itself.
  explicit Waiter(Context* context);

  /// Call this after each poll that fails. It throws if the watchdog has a fatal error.
  void pause();

  /// Reads the watchdog's notes and updates the time waited. Unlike `pause`, it never yields or throws.
  void poll();

  [[nodiscard]] double seconds() const { return waited_; }

  /// Whether the wait has lasted long enough to call one of the two functions below.
  [[nodiscard]] bool is_stalled() const { return waited_ >= due_; }

  /// Tells `peers` that this rank is stuck waiting for them, in the ledger's call of that number. If
  /// `may_time_out` and SELVAGE_TIMEOUT has passed, it ends the job.
  void report_stall(std::span<const int> peers, Index call, bool may_time_out = true);

  /// Does the same for a wait in an MPI collective.
  void report_stall_in_collective();

 private:
  /// Returns the seconds since it was last called.
  double keep_time();
  void read_notes();
  [[nodiscard]] double timeout() const;
  [[nodiscard]] double interval() const;
  void enforce_timeout(std::span<const int> peers, Index call, bool in_collective);

  Context* context_;
  int spins_left_;
  double last_poll_ = 0;
  double waited_ = 0;
  double due_;
};

}  // namespace selvage::detail
