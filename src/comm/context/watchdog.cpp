#include "comm/context/watchdog.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <thread>
#include <vector>

#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

namespace {

constexpr int note_tag = 0;
constexpr int warning_tag = 1;
constexpr int fatal_error_tag = 2;
constexpr int withdrawal_tag = 3;

/// A warning expires after this many calls, since a rank that makes them is not waiting for the one that
/// threw.
constexpr Index warning_calls = 1000;

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

template <class T>
T from_bytes(const std::string& bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(value));
  return value;
}

/// Never destroyed, since MPI_Finalize may come from a static's destructor.
std::vector<std::shared_ptr<Watchdog>>& open_watchdogs() {
  static auto* const watchdogs = new std::vector<std::shared_ptr<Watchdog>>;
  return *watchdogs;
}

}  // namespace

struct Watchdog::Note {
  enum class Kind { stuck, reply_to_stuck, question, answer };

  Kind kind = Kind::stuck;
  bool in_collective = false;
  Index restarts = 0;
  Index checks = 0;
  std::uint64_t sent = 0;      ///< to the reader
  std::uint64_t received = 0;  ///< from it, or expected
  Ledger::Excerpt calls = {};
};

std::shared_ptr<Watchdog> Watchdog::open(MPI_Comm comm) {
  poll_all();
  return open_watchdogs().emplace_back(std::make_shared<Watchdog>(comm));
}

void Watchdog::poll_all() {
  for (const auto& watchdog : open_watchdogs()) watchdog->poll();
  std::erase_if(open_watchdogs(), [](const auto& watchdog) { return watchdog->is_closed(); });
}

void Watchdog::wait_until_all_closed() {
  for (poll_all(); !open_watchdogs().empty(); poll_all())
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

Watchdog::Watchdog(MPI_Comm comm) : rank_(comm_rank(comm)), size_(comm_size(comm)) {
  check_mpi("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
}

void Watchdog::post(int peer, int tag, std::string bytes) {
  if (left_because_ != nullptr || peer == rank_) return;
  SentNote& sent = unread_.emplace_back(SentNote{peer, std::move(bytes)});
  MPI_Issend(sent.bytes.data(), static_cast<int>(sent.bytes.size()), MPI_BYTE, peer, tag, comm_,
             &sent.request);
}

void Watchdog::post(int peer, Note note) {
  note.restarts = ledger.restarts();
  note.checks = ledger.checks;
  note.sent = ledger.link_to(peer).sent;
  note.received = ledger.link_to(peer).received;
  post(peer, note_tag, bytes_of(note));
}

bool Watchdog::applies(const Warning& warning) const {
  const Index checks_done = ledger.checks - (ledger.is_checking ? 1 : 0);
  return checks_done <= warning.checks && ledger.calls() >= warning.calls &&
         ledger.calls() <= warning.calls + warning_calls;
}

void Watchdog::report_stuck(int peer, bool in_collective) {
  for (const auto& [sender, warning] : warnings_) {
    if (applies(warning)) return give_up(warning.text.data());
  }
  if (!is_silent(peer, 0))
    post(peer, {.in_collective = in_collective, .calls = ledger.excerpt(ledger.calls())});
}

bool Watchdog::is_silent(int peer, double seconds) const {
  const auto latest = Clock::now() - std::chrono::duration<double>(seconds);
  return std::ranges::any_of(
      unread_, [&](const SentNote& sent) { return sent.peer == peer && sent.posted <= latest; });
}

void Watchdog::ask(int peer, Index number) {
  post(peer, {.kind = Note::Kind::question, .calls = ledger.excerpt(number)});
}

const Ledger::Excerpt* Watchdog::calls_of(int peer, Index number) const {
  const auto found = heard_.find(peer);
  if (found == heard_.end()) return nullptr;
  const bool tells =
      found->second.last >= number || first_difference(found->second, ledger.excerpt(number)) != 0;
  return tells ? &found->second : nullptr;
}

void Watchdog::poll() {
  while (!is_closed()) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &found, &status);
    if (found == 0) break;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string bytes(size, '\0');
    MPI_Recv(bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, comm_, MPI_STATUS_IGNORE);
    if (status.MPI_TAG == fatal_error_tag) {
      give_up(bytes);
    } else if (status.MPI_TAG == warning_tag) {
      warnings_[status.MPI_SOURCE] = from_bytes<Warning>(bytes);
    } else if (status.MPI_TAG == withdrawal_tag) {
      warnings_.erase(status.MPI_SOURCE);
    } else {
      read(status.MPI_SOURCE, from_bytes<Note>(bytes));
    }
  }
  unread_.remove_if([](SentNote& sent) { return test_request(sent.request); });
  if (left_because_ != nullptr) close_if_all_left();
}

void Watchdog::read(int peer, const Note& note) {
  using enum Note::Kind;
  if (!fatal_error_.empty() || note.restarts != ledger.restarts()) return;
  // After leaving, ignore a peer's first note, since an error may have ended the wait that it reports. A
  // second note is sent only once the first was read, so it shows that the peer is still waiting.
  if (left_because_ != nullptr && (note.kind != stuck || stuck_since_leaving_.insert(peer).second)) return;
  if (note.kind == question || note.kind == answer) {
    heard_[peer] = note.calls;
    if (note.kind == question) post(peer, {.kind = answer, .calls = ledger.excerpt(note.calls.last)});
  } else if (note.in_collective && ledger.checks >= note.checks) {
    // This rank has entered that consistency check too, and the check itself compares the ledgers.
  } else if (waits_in_vain(peer, note)) {
    diagnose(peer, note);
  } else if (note.kind == stuck && ledger.calls() < note.calls.last) {
    // Only the rank that is ahead has both ledgers up to the same call.
    post(peer, {.kind = reply_to_stuck,
                .in_collective = ledger.is_checking,
                .calls = ledger.excerpt(ledger.calls())});
  }
}

bool Watchdog::waits_in_vain(int peer, const Note& note) {
  const Index number = note.calls.last;
  if (ledger.remembers(number) && ledger.chain(number) != note.calls.chain) return true;
  if (left_because_ == nullptr && ledger.calls() <= number) return false;
  // This rank is past the peer's call, so has posted all that it ever will for it.
  const Link link = ledger.link_to(peer);
  return ledger.calls() < number || ledger.checks < note.checks || link.sent < note.received ||
         link.received < note.sent;
}

void Watchdog::diagnose(int peer, const Note& note) {
  const Index number = first_difference(ledger.excerpt(ledger.calls()), note.calls);
  const RankCall waiting{peer, note.calls.text_of(note.calls.last)};
  const std::string text =
      number != 0 ? difference_text({rank_, ledger.text_of(number)}, {peer, note.calls.text_of(number)})
      : left_because_ != nullptr ? fmt::format("rank {} has {}, but rank {} still waits for it in {}", rank_,
                                               left_because_, peer, waiting.phrase())
                                 : out_of_step_text(waiting, note.calls.last,
                                                    {rank_, ledger.text_of(ledger.calls())}, ledger.calls());
  if (left_because_ != nullptr) abort_job(text);
  give_up(text);
}

void Watchdog::give_up(const std::string& text) {
  if (!fatal_error_.empty()) return;
  fatal_error_ = text;
  spread(fatal_error_tag, text);
}

void Watchdog::warn(const std::string& text) {
  Warning warning{ledger.calls(), ledger.checks};
  text.copy(warning.text.data(), warning.text.size() - 1);
  spread(warning_tag, bytes_of(warning));
  has_warned_ = true;
}

void Watchdog::withdraw_warning() {
  spread(withdrawal_tag, {});
  has_warned_ = false;
}

void Watchdog::spread(int tag, const std::string& bytes) {
  // Send to every peer, and to ranks at distances of powers of two, so that a busy rank cannot stop the news.
  std::set<int> peers;
  for (const auto& [peer, link] : ledger.links) peers.insert(peer);
  for (Index step = 1; step < size_; step *= 2) {
    peers.insert(static_cast<int>((rank_ + step) % size_));
    peers.insert(static_cast<int>((rank_ - step + size_) % size_));
  }
  for (const int peer : peers) post(peer, tag, bytes);
}

void Watchdog::leave(const char* reason) {
  if (left_because_ != nullptr) return;
  left_because_ = reason;
  failed_ = std::uncaught_exceptions() > 0 ? 1 : 0;
  close_if_all_left();
}

void Watchdog::close_if_all_left() {
  if (is_closed() || !unread_.empty()) return;
  if (!last_reduction_) {
    if (!fatal_error_.empty()) failed_ = 1;
    MPI_Iallreduce(MPI_IN_PLACE, &failed_, 1, MPI_INT, MPI_MAX, comm_, &last_reduction_.emplace());
  }
  if (test_request(*last_reduction_)) MPI_Comm_free(&comm_);
}

void abort_job(const std::string& text) {
  fmt::print(stderr, "selvage: {}; ending the job\n", text);
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace selvage::detail
