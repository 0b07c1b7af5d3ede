#pragma once

#include <mpi.h>

namespace selvage::detail {

enum class ReceiveState { pending, received, too_long };

/// MPI_Test of a receive whose communicator returns its errors. Throws on any but a message that is too long.
[[nodiscard]] ReceiveState test_receive(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE);

}  // namespace selvage::detail
