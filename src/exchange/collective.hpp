// Where all ranks meet: how an error on one becomes an error on all, and how they learn that their calls
// differ. Every public call that uses a collective of MPI begins with a meeting. All checks look alike to
// MPI, so ranks in different calls still match, and find out.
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

/// The context of a user's communicator. Collective if it has none yet.
[[nodiscard]] std::shared_ptr<Context> context_of(const char* call, MPI_Comm comm);

/// A call's arguments at length, a line for each part. It is asked for only to say where two calls differ.
using CallDetails = std::function<std::vector<std::string>()>;

/// Collective. Enters a call in the ledger: the one that `prepare`, which must not communicate, returns.
/// Throws on every rank if that throws on any, or if the ranks' calls differ.
void begin_call(MPI_Comm comm, const char* name, const std::function<std::shared_ptr<const Call>()>& prepare,
                const CallDetails& details = {});

/// The same for a call whose `arguments` are known.
void require_agreement(MPI_Comm comm, const char* call, const std::string& arguments);

/// The same for a call that is made again and again. The ranks meet only the first time, or if
/// `prepare(variables)` throws. What it adds to those may change without making the call a new one.
template <class Prepare>
void begin_repeatable_call(Context& context, const char* name, const Prepare& prepare);

using selvage::collectively;

/// Collective. Runs `work` on rank 0 alone. If it throws there, every rank throws.
void on_rank_zero(MPI_Comm comm, const std::function<void()>& work);

/// Collective. Copies `bytes` at `data` from rank `root` to every rank.
void broadcast(MPI_Comm comm, int root, void* data, std::size_t bytes);

/// Collective, in place.
void all_reduce(MPI_Comm comm, std::span<Index> values, MPI_Op operation);

/// Waits for a request while pending exchanges go on, which a blocking MPI call would hold up.
void wait_for(MPI_Request& request);

/// Collective. The `text` of rank `root`, on every rank.
[[nodiscard]] std::string broadcast_text(MPI_Comm comm, int root, std::string text);

/// The two halves of `begin_repeatable_call`. The second is for a `catch` block, and throws.
void begin_prepared_call(Context& context, const std::shared_ptr<const Call>& call,
                         const Variables& variables);
[[noreturn]] void refuse_call(Context& context, const char* name);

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
