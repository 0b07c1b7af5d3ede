#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <selvage/exchange/runtime.hpp>
#include <thread>

#include "comm/transport/mpi_check.hpp"
#include "exchange/flight.hpp"
#include "kernels/device/memory.hpp"

namespace selvage {

namespace {

/// The communicator of the barrier before MPI_Finalize. It is private, so that no caller's collective
/// matches.
MPI_Comm exit_comm = MPI_COMM_NULL;

/// How long a rank that fails or exits waits in that barrier.
constexpr std::chrono::seconds grace(2);

/// Returns true once all ranks have reached the barrier. A rank that is `failing` gives up after `grace`.
bool wait_for_all_ranks(bool failing) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  // The exception of a failing rank says more than its watchdog could.
  if (!failing) detail::Context::leave_all();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(exit_comm, &request);
  for (;; std::this_thread::yield()) {
    detail::Flight::advance_some();
    if (!failing) detail::Watchdog::poll_all();
    if (detail::test_request(request)) return true;
    const auto waited = Clock::now() - start;
    if (failing && waited > grace) return false;
    if (waited > std::chrono::milliseconds(10)) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

/// If one rank exits with 0 while MPI runs, MPICH ends the others and reports success. So this makes such an
/// exit a failure, unless the other ranks are exiting too.
void fail_lone_exits() {
#ifdef __GLIBC__
  static const pid_t rank_process = getpid();
  const auto check = [](int status, void* /*unused*/) {
    if (status != 0 || getpid() != rank_process) return;
    int done = 0;
    MPI_Finalized(&done);
    if (done != 0) return;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(exit_comm, &request);
    const auto end = std::chrono::steady_clock::now() + grace;
    for (; done == 0 && std::chrono::steady_clock::now() < end; std::this_thread::yield())
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  };
  on_exit(check, nullptr);
#endif
}

}  // namespace

Runtime::Runtime() : Runtime(nullptr, nullptr) {}

Runtime::Runtime(int& argc, char**& argv) : Runtime(&argc, &argv) {}

Runtime::Runtime(int* argc, char*** argv) {
  int flag = 0;
  MPI_Finalized(&flag);
  if (flag != 0)
    detail::fail("Runtime: MPI has been finalized, and cannot start again; make one Runtime, in main");
  MPI_Initialized(&flag);
  if (flag == 0) {
    // With data sieving, Open MPI before 4.1.7 and 5.0.6 can corrupt collective reads and writes.
    setenv("OMPI_MCA_fbtl_posix_write_datasieving", "0", 0);
    setenv("OMPI_MCA_fbtl_posix_read_datasieving", "0", 0);
    int provided = 0;
    detail::check_mpi("MPI_Init_thread", MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided));
    MPI_Comm_dup(MPI_COMM_WORLD, &exit_comm);
    fail_lone_exits();
    started_mpi_ = true;
  }
  if (!detail::kokkos_running()) {
    detail::start_kokkos(argc, argv != nullptr ? *argv : nullptr);
    started_kokkos_ = true;
  }
}

Runtime::~Runtime() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  const bool stops_mpi = started_mpi_ && finalized == 0 && wait_for_all_ranks(std::uncaught_exceptions() > 0);
  if (started_kokkos_ && detail::kokkos_running()) detail::stop_kokkos();
  if (stops_mpi) {
    MPI_Comm_free(&exit_comm);
    MPI_Finalize();
  }
}

}  // namespace selvage
