#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

int comm_rank(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int comm_size(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

bool test_request(MPI_Request& request) {
  int done = 0;
  check_mpi("MPI_Test", MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

ReceiveState test_receive(MPI_Request& request, MPI_Status* status) {
  int done = 0;
#ifdef MPICH_VERSION
  // MPICH gives the error to the handler of MPI_COMM_WORLD, whatever the request's communicator, and the
  // usual handler ends the job.
  MPI_Errhandler users = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &users);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  const int error = MPI_Test(&request, &done, status);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, users);
  MPI_Errhandler_free(&users);
#else
  const int error = MPI_Test(&request, &done, status);
#endif
  if (error == MPI_SUCCESS) return done != 0 ? ReceiveState::received : ReceiveState::pending;
  int kind = 0;
  MPI_Error_class(error, &kind);
  if (kind != MPI_ERR_TRUNCATE) check_mpi("MPI_Test", error);
  return ReceiveState::too_long;
}

}  // namespace selvage::detail
