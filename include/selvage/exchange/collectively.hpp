#pragma once

#include <mpi.h>

#include <functional>
#include <selvage/geometry/error.hpp>

namespace selvage {

/// Collective. Runs `work` on each rank, so that a failure on one rank does not leave the others waiting. If
/// it throws a `std::exception` on any rank, every rank throws an Error with the text of the lowest such
/// rank. `work` must not communicate with other ranks.
void collectively(MPI_Comm comm, const std::function<void()>& work);

}  // namespace selvage
