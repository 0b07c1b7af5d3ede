#pragma once

#include <mpi.h>

#include <chrono>
#include <list>
#include <optional>
#include <set>
#include <string>

#include "comm/context/ledger.hpp"

namespace selvage::detail {

/// Turns a deadlock between ranks that made different calls into an error.
///
/// A rank that has waited long sends a *note*, with the end of its ledger, to the ranks that it waits for. A
/// waiting rank reads the notes that it gets. If its own ledger shows that the wait can never end, it sends
/// the others a *fatal error*, after which every call on the communicator throws. Short waits send nothing.
///
/// Notes have a communicator of their own. It is freed only when every rank has left and all notes are read,
/// since MPI could deliver an unread one on a later communicator.
class Watchdog {
 public:
  /// Collective. The watchdog stays open, and `poll_all` polls it, until all ranks have left.
  [[nodiscard]] static std::shared_ptr<Watchdog> open(MPI_Comm comm);

  /// Reads the notes of every open watchdog, and frees those that all ranks have left.
  static void poll_all();

  /// Polls until no watchdog is open. This rank must have left them all.
  static void wait_until_all_closed();

  explicit Watchdog(MPI_Comm comm);

  /// Reads this watchdog's notes. It also drives MPI's progress.
  void poll();

  /// Tells `peer` that this rank is stuck waiting for it, unless `peer` has not yet read the previous note.
  void report_stuck(int peer, bool in_collective);

  /// Whether `peer` has left a note unread for that long, which shows that it is not waiting inside Selvage.
  [[nodiscard]] bool is_silent(int peer, double seconds) const;

  /// `ask` requests the calls of `peer` up to `number`. `calls_of` returns them, or null until they arrive.
  void ask(int peer, Index number);
  [[nodiscard]] const Ledger::Excerpt* calls_of(int peer, Index number) const;

  /// Warns the other ranks that this rank's call has thrown, though theirs may not have. If one of them gets
  /// stuck before this rank starts another exchange, `text` becomes the fatal error.
  void warn(const std::string& text);

  /// Withdraws this rank's warning, if it has given one. Each exchange calls this as it starts.
  void withdraw_any_warning() {
    if (has_warned_) withdraw_warning();
  }

  /// Makes `text` the fatal error, unless there is one already, and sends it to the other ranks.
  void give_up(const std::string& text);

  /// This is empty as long as the communicator can be used.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }

  /// Declares, without waiting, that this rank will make no more calls. `reason` completes "rank 3 has ...".
  /// If another rank turns out to be waiting for this one, the job is ended.
  void leave(const char* reason);

  [[nodiscard]] bool is_closed() const { return comm_ == MPI_COMM_NULL; }

  /// Whether all ranks have left, and none of them with a fatal error or an exception.
  [[nodiscard]] bool has_ended_well() const { return is_closed() && failed_ == 0; }

  Ledger ledger;

 private:
  using Clock = std::chrono::steady_clock;

  struct Note;

  struct SentNote {
    int peer;
    std::string bytes;
    Clock::time_point posted = Clock::now();
    MPI_Request request = MPI_REQUEST_NULL;
  };

  struct Warning {
    Index calls = 0;
    Index checks = 0;
    std::array<char, 2000> text = {};
  };

  void spread(int tag, const std::string& bytes);
  void withdraw_warning();
  [[nodiscard]] bool applies(const Warning& warning) const;
  void post(int peer, int tag, std::string bytes);
  void post(int peer, Note note);
  void read(int peer, const Note& note);
  [[nodiscard]] bool waits_in_vain(int peer, const Note& note);
  void diagnose(int peer, const Note& note);
  void close_if_all_left();

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::list<SentNote> unread_;
  std::map<int, Ledger::Excerpt> heard_;
  std::map<int, Warning> warnings_;
  bool has_warned_ = false;
  std::string fatal_error_;
  const char* left_because_ = nullptr;
  std::set<int> stuck_since_leaving_;
  std::optional<MPI_Request> last_reduction_;
  int failed_ = 0;
};

/// Prints `text` as Selvage's, and ends all ranks.
[[noreturn]] void abort_job(const std::string& text);

}  // namespace selvage::detail
