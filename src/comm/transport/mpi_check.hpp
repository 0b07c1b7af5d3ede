// Small wrappers of MPI calls.
#pragma once

#include <mpi.h>

#include "base/text.hpp"

namespace selvage::detail {

/// Throws unless `status`, which the MPI function `call` returned, is success.
inline void check_mpi(const char* call, int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail("{} failed: {}", call, text);
}

[[nodiscard]] int comm_rank(MPI_Comm comm);
[[nodiscard]] int comm_size(MPI_Comm comm);

enum class ReceiveState { pending, received, too_long };

/// Calls MPI_Test on a receive whose communicator returns its errors. It throws on every error but
/// MPI_ERR_TRUNCATE, which it reports as `too_long`.
[[nodiscard]] ReceiveState test_receive(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE);

/// Calls MPI_Test on any other request, and returns whether it is complete.
[[nodiscard]] bool test_request(MPI_Request& request);

}  // namespace selvage::detail
