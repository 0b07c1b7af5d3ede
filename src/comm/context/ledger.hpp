#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <selvage/geometry/indices.hpp>
#include <string>
#include <unordered_set>

#include "comm/context/variables.hpp"

namespace selvage::detail {

class Transport;

/// The transport to one peer, and the number of messages that have gone each way.
struct Link {
  Transport* transport = nullptr;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

/// The description of a collective call. Ranks that make the same call get the same digest.
struct Call {
  /// `seed` is a digest of any arguments that the ranks must agree on, but that the text leaves out.
  [[nodiscard]] static std::shared_ptr<const Call> of(std::string name, std::string arguments,
                                                      std::uint64_t seed = 0);

  /// Like `of`, for a text with indices, which Fortran counts from 1. The digest is that of the text counted
  /// from 0, so that ranks in Fortran agree with ranks in C.
  [[nodiscard]] static std::shared_ptr<const Call> with_indices(std::string name,
                                                                const std::function<std::string()>& arguments,
                                                                std::uint64_t seed = 0);

  std::string name;
  std::string arguments;
  std::uint64_t digest = 0;
};

/// The log of this rank's collective calls on a communicator, numbered from 1. It remembers the latest few.
/// Ranks that make the same calls have the same ledger, so comparing two shows where they diverged.
class Ledger {
 public:
  static constexpr Index remembered = 128;

  /// The end of a ledger, as plain bytes that can be sent to another rank.
  struct Excerpt {
    static constexpr Index described = 4;

    Index first = 1;
    Index last = 0;
    std::uint64_t chain = 0;
    std::array<std::uint64_t, remembered> digests = {};       ///< by number, modulo their count
    std::array<std::array<char, 600>, described> texts = {};  ///< likewise

    /// As `Ledger::text_of`.
    [[nodiscard]] std::string text_of(Index number) const;
  };

  /// The ranks check a call's consistency the first time that they make it, and not when they repeat it.
  enum class Occurrence : bool { repeated, first };

  void enter(const std::shared_ptr<const Call>& call, Occurrence occurrence, const Variables& variables = {});

  /// Whether this call has passed a recent check. Ranks that make the same calls get the same answer.
  [[nodiscard]] bool is_agreed(const Call& call) const { return agreed_.contains(call.digest); }
  void set_agreed(const Call& call);

  /// Clears the ledger after a check has failed, to put the ranks back in step. All must give the same
  /// number.
  void restart(Index calls);

  [[nodiscard]] Index calls() const { return calls_; }
  [[nodiscard]] Index restarts() const { return restarts_; }
  [[nodiscard]] bool remembers(Index number) const { return number >= first() && number <= calls_; }

  /// A digest of all calls so far, or up to one that is remembered.
  [[nodiscard]] std::uint64_t chain() const { return entry(calls_).chain; }
  [[nodiscard]] std::uint64_t chain(Index number) const { return entry(number).chain; }

  /// A number that goes into the stamps of the latest call, so that its messages differ from those of others.
  [[nodiscard]] std::uint64_t salt() const {
    return entry(calls_).digest + static_cast<std::uint64_t>(calls_);
  }

  /// The call's name and its arguments, on two lines; or nothing if it is not remembered.
  [[nodiscard]] std::string text_of(Index number) const;

  [[nodiscard]] Excerpt excerpt(Index last) const;

  [[nodiscard]] Link link_to(int peer) const { return links.contains(peer) ? links.at(peer) : Link{}; }

  std::map<int, Link> links;

  /// The number of consistency checks that this rank has entered, and whether it is in one now.
  Index checks = 0;
  bool is_checking = false;

 private:
  struct Entry {
    std::shared_ptr<const Call> call;
    std::uint64_t digest = 0;
    std::uint64_t chain = 0;
    Variables variables;
    Occurrence occurrence = Occurrence::first;
  };

  [[nodiscard]] Index first() const { return std::max(first_, calls_ - remembered + 1); }
  [[nodiscard]] const Entry& entry(Index number) const { return entries_[number % remembered]; }

  Index first_ = 1;
  Index calls_ = 0;
  Index restarts_ = 0;
  std::array<Entry, remembered> entries_ = {};
  std::unordered_set<std::uint64_t> agreed_;
};

/// The number of the first call that both excerpts have and that differs, or 0.
[[nodiscard]] Index first_difference(const Ledger::Excerpt& a, const Ledger::Excerpt& b);

/// One rank's call, as `text_of` gives it.
struct RankCall {
  int rank;
  std::string text;

  [[nodiscard]] std::string name() const { return text.substr(0, text.find('\n')); }
  [[nodiscard]] std::string arguments() const;

  /// "rotate (axis 0, ...)"
  [[nodiscard]] std::string phrase() const;
};

/// The error message for two ranks whose calls differ. `detail` says how, if the calls' texts do not.
[[nodiscard]] std::string difference_text(RankCall a, RankCall b, const std::string& detail = {});

/// The error message for two ranks whose remembered calls match, but who have made different numbers of
/// calls.
[[nodiscard]] std::string out_of_step_text(const RankCall& a, Index a_calls, const RankCall& b,
                                           Index b_calls);

}  // namespace selvage::detail
