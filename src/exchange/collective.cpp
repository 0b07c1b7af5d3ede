#include "exchange/collective.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "base/abandon.hpp"
#include "base/thresholds.hpp"
#include "comm/transport/mpi_check.hpp"
#include "exchange/waiter.hpp"

namespace selvage::detail {

namespace {

constexpr Index nobody = std::numeric_limits<Index>::max();

/// Calls `start(copy, request)` to begin a collective on a copy of `values`, waits, and copies the result
/// back. A collective cannot be cancelled, so if the wait throws, the copy is left for MPI to go on using.
template <class T, class Start>
void through_copy(MPI_Comm comm, std::span<T> values, const Start& start) {
  static std::vector<T>* spare = nullptr;  // so that a repeated collective allocates nothing
  auto* const copy = spare != nullptr ? std::exchange(spare, nullptr) : new std::vector<T>;
  copy->assign(values.begin(), values.end());
  MPI_Request request = MPI_REQUEST_NULL;
  start(copy->data(), &request);
  try {
    wait_for(request, Context::find(comm));
  } catch (...) {
    abandon(copy);
    throw;
  }
  std::ranges::copy(*copy, values.begin());
  delete std::exchange(spare, copy);
}

template <class T>
void broadcast_values(MPI_Comm comm, int root, std::span<T> values) {
  through_copy(comm, values, [&](T* copy, MPI_Request* request) {
    check_mpi("MPI_Ibcast",
              MPI_Ibcast(copy, static_cast<int>(values.size_bytes()), MPI_BYTE, root, comm, request));
  });
}

template <class T>
T value_of_rank(MPI_Comm comm, int root, T value) {
  broadcast_values(comm, root, std::span(&value, 1));
  return value;
}

/// The lowest rank for which `condition` holds.
Index first_rank_where(MPI_Comm comm, bool condition) {
  std::array<Index, 1> first = {condition ? comm_rank(comm) : nobody};
  all_reduce(comm, first, MPI_MIN);
  return first[0];
}

/// Runs `work`, and returns the text of its exception if it throws.
std::optional<std::string> failure_of(MPI_Comm comm, const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const std::bad_alloc&) {
    return fmt::format("rank {} ran out of memory", comm_rank(comm));
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// Collective. The first line of their details in which ranks 0 and `other` differ, if there is one.
std::string first_differing_line(MPI_Comm comm, int other, const CallDetails& details) {
  const bool has_details = details && (comm_rank(comm) == 0 || comm_rank(comm) == other);
  std::string mine;
  for (const std::string& line : has_details ? details() : std::vector<std::string>()) mine += line + '\n';
  // Listings are padded into columns.
  mine.erase(std::unique(mine.begin(), mine.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
             mine.end());
  const std::array both = {broadcast_text(comm, 0, mine), broadcast_text(comm, other, mine)};
  if (both[0] == both[1]) return {};
  const std::size_t same = std::ranges::mismatch(both[0], both[1]).in1 - both[0].begin();
  const std::size_t start = both[0].substr(0, same).rfind('\n') + 1;
  const auto line_of = [&](const std::string& text) {
    return start == text.size() ? "no more" : text.substr(start, text.find('\n', start) - start);
  };
  return fmt::format("; where rank 0 has {}, rank {} has {}", line_of(both[0]), other, line_of(both[1]));
}

/// Collective. Describes how the ranks' ledgers differ, in the same words on every rank.
std::string disagreement(MPI_Comm comm, const Ledger& ledger, const CallDetails& details) {
  const Ledger::Excerpt mine = ledger.excerpt(ledger.calls());
  const Ledger::Excerpt first = value_of_rank(comm, 0, mine);
  const auto other = static_cast<int>(first_rank_where(comm, mine.chain != first.chain));
  const Ledger::Excerpt second = value_of_rank(comm, other, mine);
  const Index number = first_difference(first, second);
  const std::string text = ledger.text_of(number != 0 ? number : ledger.calls());
  const RankCall a{0, broadcast_text(comm, 0, text)};
  const RankCall b{other, broadcast_text(comm, other, text)};
  if (number == 0) return out_of_step_text(a, first.last, b, second.last);
  const bool is_this_call = number == first.last && number == second.last && a.name() == b.name();
  return difference_text(a, b, is_this_call ? first_differing_line(comm, other, details) : "");
}

/// Collective. Enters `call`, if given, in the ledger. Throws if any rank has a `failure` or another ledger.
void check_consistency(MPI_Comm comm, const std::shared_ptr<const Call>& call,
                       const std::optional<std::string>& failure, const CallDetails& details,
                       const Variables& variables = {}) {
  Context* const context = Context::find(comm);
  std::optional<Ledger> passing;
  Ledger& ledger = context != nullptr ? context->watchdog().ledger : passing.emplace();
  if (context != nullptr) {
    context->require_open(call ? call->name.c_str() : "selvage");
    comm = context->comm();
  }
  if (call) ledger.enter(call, Ledger::Occurrence::first, variables);
  const auto chain = static_cast<Index>(ledger.chain() >> 1);
  std::array<Index, 4> least = {chain, -chain, failure ? comm_rank(comm) : nobody, -ledger.calls()};
  ++ledger.checks;
  ledger.is_checking = true;
  all_reduce(comm, least, MPI_MIN);
  const bool in_step = least[0] == -least[1];
  std::string error;
  if (least[2] != nobody) {
    error = broadcast_text(comm, static_cast<int>(least[2]), failure.value_or(""));
  } else if (!in_step) {
    error = disagreement(comm, ledger, details);
  }
  ledger.is_checking = false;
  if (!in_step) ledger.restart(-least[3]);
  if (!in_step || least[2] != nobody) throw Error(error);
}

}  // namespace

bool mpi_is_running() {
  int started = 0;
  int stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started != 0 && stopped == 0;
}

std::shared_ptr<Context> context_of(const char* call, MPI_Comm comm) {
  if (Context::find(comm) == nullptr) {
    Context::require_usable(call, comm);
    // After this check no rank waits for this one's pending exchanges, so blocking MPI calls are safe.
    require_agreement(comm, call, "");
  }
  return Context::of(call, comm);
}

void begin_call(MPI_Comm comm, const char* name, const std::function<std::shared_ptr<const Call>()>& prepare,
                const CallDetails& details) {
  std::shared_ptr<const Call> call;
  const std::optional<std::string> failure = failure_of(comm, [&] { call = prepare(); });
  if (failure) call = Call::of(name, fmt::format("what it could not use: {}", *failure));
  check_consistency(comm, call, failure, details);
}

void require_agreement(MPI_Comm comm, const char* call, const std::string& arguments) {
  check_consistency(comm, Call::of(call, arguments), {}, {});
}

void begin_prepared_call(Context& context, const std::shared_ptr<const Call>& call,
                         const Variables& variables) {
  Ledger& ledger = context.watchdog().ledger;
  if (context.size() == 1 || ledger.is_agreed(*call))
    return ledger.enter(call, Ledger::Occurrence::repeated, variables);
  check_consistency(context.comm(), call, {}, {}, variables);
  ledger.set_agreed(*call);
}

void refuse_call(Context& context, const char* name) {
  begin_call(context.comm(), name, []() -> std::shared_ptr<const Call> { throw; });
  throw;
}

void on_rank_zero(MPI_Comm comm, const std::function<void()>& work) {
  collectively(comm, comm_rank(comm) == 0 ? work : [] {});
}

void wait_for(MPI_Request& request, Context* context) {
  for (Waiter waiter(context); !test_request(request); waiter.pause()) {
    if (waiter.is_stalled()) waiter.report_stall_in_collective();
  }
}

void all_reduce(MPI_Comm comm, std::span<Index> values, MPI_Op operation) {
  through_copy(comm, values, [&](Index* copy, MPI_Request* request) {
    check_mpi("MPI_Iallreduce", MPI_Iallreduce(MPI_IN_PLACE, copy, static_cast<int>(values.size()),
                                               MPI_INT64_T, operation, comm, request));
  });
}

void broadcast(MPI_Comm comm, int root, void* data, std::size_t bytes) {
  const auto piece = static_cast<std::size_t>(thresholds.broadcast_piece_bytes);
  for (std::size_t at = 0; at < bytes; at += piece) {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi("MPI_Ibcast",
              MPI_Ibcast(static_cast<std::byte*>(data) + at, static_cast<int>(std::min(piece, bytes - at)),
                         MPI_BYTE, root, comm, &request));
    wait_for(request);
  }
}

std::string broadcast_text(MPI_Comm comm, int root, std::string text) {
  text.resize(value_of_rank(comm, root, text.size()));
  broadcast_values(comm, root, std::span(text));
  return text;
}

}  // namespace selvage::detail

void selvage::collectively(MPI_Comm comm, const std::function<void()>& work) {
  using namespace detail;
  if (Context::find(comm) == nullptr) Context::require_usable("collectively", comm);
  check_consistency(comm, nullptr, failure_of(comm, work), {});
}
