#include "exchange/waiter.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <cstdlib>

#include "exchange/flight.hpp"

namespace selvage::detail {

Waiter::Waiter(const Context* context)
    : comm_(context != nullptr ? context->comm() : MPI_COMM_NULL),
      spins_left_(context != nullptr && !context->oversubscribed() ? 4096 : 1),
      timeout_(context != nullptr ? context->settings().timeout : 0) {}

void Waiter::pause() {
  if (spins_left_ > 0) {
    --spins_left_;
  } else {
    // The peer may be held up by a message of the caller's own, which moves only inside MPI calls.
    int flag = 0;
    if (comm_ != MPI_COMM_NULL) MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, comm_, &flag, MPI_STATUS_IGNORE);
    sched_yield();
  }
  Flight::advance_all();
}

bool Waiter::is_late() {
  if (timeout_ == 0 || spins_left_ > 0) return false;
  if (deadline_ == 0) deadline_ = MPI_Wtime() + timeout_;
  return MPI_Wtime() > deadline_;
}

void abort_job(const Context& context, const std::string& what) {
  fmt::print(stderr,
             "selvage: rank {} has waited {}, for more than the {} s of SELVAGE_TIMEOUT; ending the job\n",
             context.rank(), what, context.settings().timeout);
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace selvage::detail
