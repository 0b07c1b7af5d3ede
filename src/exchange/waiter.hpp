#pragma once

#include <span>

#include "comm/context/context.hpp"

namespace selvage::detail {

/// Makes a loop that waits for other ranks advance the flights, give up the core when that helps, and look
/// into a wait that lasts.
class Waiter {
 public:
  /// With no context it does not spin, and the loop must call MPI itself.
  explicit Waiter(Context* context);

  /// Call it each time that what is waited for has not come. Throws the watchdog's fatal_error.
  void pause();

  /// The part of `pause` that suits a caller who has other work: it reads notes and keeps the time.
  void poll();

  [[nodiscard]] double seconds() const { return waited_; }

  /// Whether it is time for one of the two inquiries.
  [[nodiscard]] bool is_stalled() const { return waited_ >= due_; }

  /// Tells `peers` that this rank is stuck on them, in the call of that number. Ends the job if
  /// SELVAGE_TIMEOUT has passed and `may_time_out`.
  void report_stall(std::span<const int> peers, Index call, bool may_time_out = true);

  /// The same for a wait on all ranks.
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
