#include "comm/context/ledger.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/text.hpp"

namespace selvage::detail {

namespace {

constexpr const char* ledger_advice =
    "every rank must make the same calls, with the same arguments, in the same order";
constexpr std::string_view repeat_mark = "\nrepeated";

std::uint64_t digest_of_text(std::string_view text, std::uint64_t seed) {
  for (const char letter : text) seed = digest(std::array<Index, 1>{letter}, seed);
  return digest(std::array{std::ssize(text)}, seed);
}

bool is_repeat(const RankCall& call) { return call.text.ends_with(repeat_mark); }

}  // namespace

std::shared_ptr<const Call> Call::of(std::string name, std::string arguments, std::uint64_t seed) {
  seed = digest_of_text(arguments, digest_of_text(name, seed));
  return std::make_shared<const Call>(Call{std::move(name), std::move(arguments), seed});
}

std::shared_ptr<const Call> Call::with_indices(std::string name,
                                               const std::function<std::string()>& arguments,
                                               std::uint64_t seed) {
  std::string own = arguments();
  const Index callers_first = std::exchange(first_index(), 0);
  seed = of(name, callers_first == 0 ? own : arguments(), seed)->digest;
  first_index() = callers_first;
  return std::make_shared<const Call>(Call{std::move(name), std::move(own), seed});
}

void Ledger::set_agreed(const Call& call) {
  constexpr std::size_t most = 4096;  // so that calls that never repeat do not fill the memory
  if (agreed_.size() == most) agreed_.clear();
  agreed_.insert(call.digest);
}

void Ledger::enter(const std::shared_ptr<const Call>& call, Occurrence occurrence,
                   const Variables& variables) {
  const std::uint64_t before = chain();
  Entry& entry = entries_[++calls_ % remembered];
  if (entry.call != call) entry.call = call;
  entry.digest = digest(std::array{static_cast<Index>(occurrence)}, variables.digest(call->digest));
  entry.chain = digest(std::array{static_cast<Index>(entry.digest)}, before);
  entry.variables = variables;
  entry.occurrence = occurrence;
}

void Ledger::restart(Index calls) {
  calls_ = calls;
  first_ = calls + 1;
  ++restarts_;
  entries_ = {};
}

std::string Ledger::text_of(Index number) const {
  if (!remembers(number)) return {};
  const Entry& found = entry(number);
  return fmt::format("{}\n{}{}", found.call->name, found.variables.text_with(found.call->arguments),
                     found.occurrence == Occurrence::repeated ? repeat_mark : "");
}

Ledger::Excerpt Ledger::excerpt(Index last) const {
  Excerpt part{.first = first(), .last = std::min(last, calls_)};
  part.chain = chain(part.last);
  for (Index number = part.first; number <= part.last; ++number) {
    part.digests[number % remembered] = entry(number).digest;
    if (number <= part.last - Excerpt::described) continue;
    auto& room = part.texts[number % Excerpt::described];
    std::string text = text_of(number);
    if (text.size() >= room.size()) text.replace(room.size() - 4, std::string::npos, "...");
    std::ranges::copy(text, room.begin());
  }
  return part;
}

std::string Ledger::Excerpt::text_of(Index number) const {
  return number >= first && number <= last && number > last - described ? texts[number % described].data()
                                                                        : "";
}

Index first_difference(const Ledger::Excerpt& a, const Ledger::Excerpt& b) {
  for (Index number = std::max(a.first, b.first); number <= std::min(a.last, b.last); ++number) {
    if (a.digests[number % Ledger::remembered] != b.digests[number % Ledger::remembered]) return number;
  }
  return 0;
}

std::string RankCall::arguments() const {
  const std::size_t start = std::min(name().size() + 1, text.size());
  return text.substr(start, text.size() - start - (is_repeat(*this) ? repeat_mark.size() : 0));
}

std::string RankCall::phrase() const {
  if (text.empty()) return "another call";
  return arguments().empty() ? name() : fmt::format("{} ({})", name(), arguments());
}

std::string difference_text(RankCall a, RankCall b, const std::string& detail) {
  if (a.rank > b.rank) std::swap(a, b);
  const std::string heading =
      fmt::format("{}: ranks {} and {} disagree", (a.text.empty() ? b : a).name(), a.rank, b.rank);
  if (a.name() != b.name()) {
    return fmt::format("{}: rank {} called {}, but rank {} called {}; {}", heading, a.rank, a.phrase(),
                       b.rank, b.phrase(), ledger_advice);
  }
  if (a.arguments() != b.arguments() || !detail.empty()) {
    return fmt::format("{}: rank {} gave {}, but rank {} gave {}{}; {}", heading, a.rank, a.arguments(),
                       b.rank, b.arguments(), detail, ledger_advice);
  }
  return fmt::format("{}: both gave {}, but not on the same grid, halo or plan{}; {}", heading, a.arguments(),
                     is_repeat(a) == is_repeat(b) ? "" : ", since only one of them has made this call before",
                     ledger_advice);
}

std::string out_of_step_text(const RankCall& a, Index a_calls, const RankCall& b, Index b_calls) {
  return fmt::format(
      "ranks {} and {} are out of step: rank {} has made {} calls, the last being {}, and rank {} has made "
      "{}, the last being {}; {}",
      a.rank, b.rank, a.rank, a_calls, a.phrase(), b.rank, b_calls, b.phrase(), ledger_advice);
}

}  // namespace selvage::detail
