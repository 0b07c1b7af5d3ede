#include "comm/context/watch.hpp"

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
constexpr int verdict_tag = 2;
constexpr int withdrawal_tag = 3;

/// A rank that has made so many calls since a warning is not waiting for the rank that threw.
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
std::vector<std::shared_ptr<Watch>>& open_watches() {
  static auto* const watches = new std::vector<std::shared_ptr<Watch>>;
  return *watches;
}

}  // namespace

struct Watch::Note {
  enum class Kind { stuck, reply_to_stuck, question, answer };

  Kind kind = Kind::stuck;
  bool in_collective = false;
  Index restarts = 0;
  Index meetings = 0;
  std::uint64_t sent = 0;      ///< to the reader
  std::uint64_t received = 0;  ///< from it, or expected
  Ledger::Excerpt calls = {};
};

std::shared_ptr<Watch> Watch::open(MPI_Comm comm) {
  tend_all();
  return open_watches().emplace_back(std::make_shared<Watch>(comm));
}

void Watch::tend_all() {
  for (const auto& watch : open_watches()) watch->tend();
  std::erase_if(open_watches(), [](const auto& watch) { return watch->is_closed(); });
}

void Watch::wait_until_all_closed() {
  for (tend_all(); !open_watches().empty(); tend_all())
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

Watch::Watch(MPI_Comm comm) {
  check_mpi("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

void Watch::post(int peer, int tag, std::string bytes) {
  if (deed_ != nullptr || peer == rank_) return;
  Letter& letter = unread_.emplace_back(Letter{peer, std::move(bytes)});
  MPI_Issend(letter.bytes.data(), static_cast<int>(letter.bytes.size()), MPI_BYTE, peer, tag, comm_,
             &letter.request);
}

void Watch::post(int peer, Note note) {
  note.restarts = ledger.restarts();
  note.meetings = ledger.meetings;
  if (const auto link = ledger.links.find(peer); link != ledger.links.end()) {
    note.sent = link->second.sent;
    note.received = link->second.received;
  }
  post(peer, note_tag, bytes_of(note));
}

bool Watch::applies(const Warning& warning) const {
  const Index meetings_held = ledger.meetings - (ledger.is_meeting ? 1 : 0);
  return meetings_held <= warning.meetings && ledger.calls() >= warning.calls &&
         ledger.calls() <= warning.calls + warning_calls;
}

void Watch::report_stuck(int peer, bool in_collective) {
  for (const auto& [sender, warning] : warnings_) {
    if (applies(warning)) return give_up(warning.text.data());
  }
  if (!is_silent(peer, 0))
    post(peer, {.in_collective = in_collective, .calls = ledger.excerpt(ledger.calls())});
}

bool Watch::is_silent(int peer, double seconds) const {
  const auto latest = Clock::now() - std::chrono::duration<double>(seconds);
  return std::ranges::any_of(
      unread_, [&](const Letter& letter) { return letter.peer == peer && letter.posted <= latest; });
}

void Watch::ask(int peer, Index number) {
  post(peer, {.kind = Note::Kind::question, .calls = ledger.excerpt(number)});
}

const Ledger::Excerpt* Watch::calls_of(int peer, Index number) const {
  const auto found = heard_.find(peer);
  if (found == heard_.end()) return nullptr;
  const bool tells =
      found->second.last >= number || first_difference(found->second, ledger.excerpt(number)) != 0;
  return tells ? &found->second : nullptr;
}

void Watch::tend() {
  while (!is_closed()) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &found, &status);
    if (found == 0) break;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string bytes(size, '\0');
    MPI_Recv(bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, comm_, MPI_STATUS_IGNORE);
    if (status.MPI_TAG == verdict_tag) {
      give_up(bytes);
    } else if (status.MPI_TAG == warning_tag) {
      warnings_[status.MPI_SOURCE] = from_bytes<Warning>(bytes);
    } else if (status.MPI_TAG == withdrawal_tag) {
      warnings_.erase(status.MPI_SOURCE);
    } else {
      read(status.MPI_SOURCE, from_bytes<Note>(bytes));
    }
  }
  unread_.remove_if([](Letter& letter) {
    int done = 0;
    MPI_Test(&letter.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
  if (deed_ != nullptr) close_if_all_left();
}

void Watch::read(int peer, const Note& note) {
  using enum Note::Kind;
  if (!verdict_.empty() || note.restarts != ledger.restarts()) return;
  // An error may have ended the wait that a note tells of. Only the next, which is posted once that has been
  // read, shows that the wait has outlasted this rank.
  if (deed_ != nullptr && (note.kind != stuck || stuck_since_leaving_.insert(peer).second)) return;
  if (note.kind == question || note.kind == answer) {
    heard_[peer] = note.calls;
    if (note.kind == question) post(peer, {.kind = answer, .calls = ledger.excerpt(note.calls.last)});
  } else if (note.in_collective && ledger.meetings >= note.meetings) {
    // This rank has done its part, and the meeting itself compares the ledgers.
  } else if (waits_in_vain(peer, note)) {
    judge(peer, note);
  } else if (note.kind == stuck && ledger.calls() < note.calls.last) {
    // Only the rank that is ahead has both ledgers up to the same call.
    post(peer, {.kind = reply_to_stuck,
                .in_collective = ledger.is_meeting,
                .calls = ledger.excerpt(ledger.calls())});
  }
}

bool Watch::waits_in_vain(int peer, const Note& note) {
  const Index number = note.calls.last;
  if (ledger.remembers(number) && ledger.chain(number) != note.calls.chain) return true;
  if (deed_ == nullptr && ledger.calls() <= number) return false;
  // This rank is past the peer's call, so has posted all that it ever will for it.
  const auto found = ledger.links.find(peer);
  const Link link = found != ledger.links.end() ? found->second : Link{};
  return ledger.calls() < number || ledger.meetings < note.meetings || link.sent < note.received ||
         link.received < note.sent;
}

void Watch::judge(int peer, const Note& note) {
  const Index number = first_difference(ledger.excerpt(ledger.calls()), note.calls);
  const Testimony waiting{peer, note.calls.text_of(note.calls.last)};
  const std::string text =
      number != 0 ? difference_text({rank_, ledger.text_of(number)}, {peer, note.calls.text_of(number)})
      : deed_ != nullptr ? fmt::format("rank {} has {}, but rank {} still waits for it in {}", rank_, deed_,
                                       peer, waiting.phrase())
                         : out_of_step_text(waiting, note.calls.last, {rank_, ledger.text_of(ledger.calls())},
                                            ledger.calls());
  if (deed_ != nullptr) abort_job(text);
  give_up(text);
}

void Watch::give_up(const std::string& text) {
  if (!verdict_.empty()) return;
  verdict_ = text;
  spread(verdict_tag, text);
}

void Watch::warn(const std::string& text) {
  Warning warning{ledger.calls(), ledger.meetings};
  text.copy(warning.text.data(), warning.text.size() - 1);
  spread(warning_tag, bytes_of(warning));
  has_warned_ = true;
}

void Watch::withdraw_warning() {
  spread(withdrawal_tag, {});
  has_warned_ = false;
}

void Watch::spread(int tag, const std::string& bytes) {
  // These are all the ranks that can be waiting for this one, and enough others to get round any that is
  // busy.
  std::vector<int> peers;
  peers.reserve(ledger.links.size());
  for (const auto& [peer, link] : ledger.links) peers.push_back(peer);
  for (Index step = 1; step < size_; step *= 2) {
    peers.push_back(static_cast<int>((rank_ + step) % size_));
    peers.push_back(static_cast<int>((rank_ - step + size_) % size_));
  }
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  for (const int peer : peers) post(peer, tag, bytes);
}

void Watch::leave(const char* deed) {
  if (deed_ != nullptr) return;
  deed_ = deed;
  troubled_ = std::uncaught_exceptions() > 0 ? 1 : 0;
  close_if_all_left();
}

void Watch::close_if_all_left() {
  if (is_closed() || !unread_.empty()) return;
  if (!farewell_) {
    if (!verdict_.empty()) troubled_ = 1;
    MPI_Iallreduce(MPI_IN_PLACE, &troubled_, 1, MPI_INT, MPI_MAX, comm_, &farewell_.emplace());
  }
  int done = 0;
  MPI_Test(&*farewell_, &done, MPI_STATUS_IGNORE);
  if (done != 0) MPI_Comm_free(&comm_);
}

void abort_job(const std::string& text) {
  fmt::print(stderr, "selvage: {}; ending the job\n", text);
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace selvage::detail
