// Collective calls that turn an error on one rank into an error on all, and that detect ranks in different
// calls. Every public call that uses an MPI collective starts with a consistency check, an all-reduce of the
// ranks' ledgers. All checks look alike to MPI, so ranks in different calls still match, and learn of it.
#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <selvage/exchange/collectively.hpp>
#include <selvage/geometry/indices.hpp>
#include <span>
#include <string>
#include <vector>

#include "comm/context/variables.hpp"

namespace selvage::detail {

struct Call;
class Context;

[[nodiscard]] bool mpi_is_running();

/// Returns the context of a user's communicator. This is collective if it has to make one.
[[nodiscard]] std::shared_ptr<Context> context_of(const char* call, MPI_Comm comm);

/// Lists a call's arguments in full, one line for each. It runs only to report where two ranks' calls differ.
using CallDetails = std::function<std::vector<std::string>()>;

/// Collective. Runs `prepare`, which must not communicate, and enters the call that it returns in the ledger.
/// Every rank throws if `prepare` throws on any rank, or if the ranks' calls differ.
void begin_call(MPI_Comm comm, const char* name, const std::function<std::shared_ptr<const Call>()>& prepare,
                const CallDetails& details = {});

/// Collective. Does what `begin_call` does, for a call whose arguments are already in words.
void require_agreement(MPI_Comm comm, const char* call, const std::string& arguments);

using selvage::collectively;

/// Collective. Runs `work` on rank 0 alone. If it throws there, every rank throws.
void on_rank_zero(MPI_Comm comm, const std::function<void()>& work);

/// Collective. Copies `bytes` at `data` from rank `root` to every rank.
void broadcast(MPI_Comm comm, int root, void* data, std::size_t bytes);

/// Collective. Replaces `values` by their reduction over all ranks.
void all_reduce(MPI_Comm comm, std::span<Index> values, MPI_Op operation);

/// Waits for a request. Unlike MPI_Wait, it keeps pending exchanges moving.
void wait_for(MPI_Request& request, Context* context = nullptr);

/// Collective. Returns the `text` of rank `root` on every rank.
[[nodiscard]] std::string broadcast_text(MPI_Comm comm, int root, std::string text);

/// Collective. Call it in a `catch` block, in place of beginning the call. It throws on every rank.
[[noreturn]] void refuse_call(Context& context, const char* name);

void begin_prepared_call(Context& context, const std::shared_ptr<const Call>& call,
                         const Variables& variables);

/// Does what `begin_call` does, but checks a repeated call only the first time, or if `prepare(variables)`
/// throws. The arguments that `prepare` adds to `variables` may change without causing a new check.
template <class Prepare>
void begin_repeatable_call(Context& context, const char* name, const Prepare& prepare) {
  const std::shared_ptr<const Call>* call = nullptr;
  Variables variables;
  try {
    call = &prepare(variables);
  } catch (const std::exception&) {
    refuse_call(context, name);
  }
  begin_prepared_call(context, *call, variables);
}

}  // namespace selvage::detail
