#pragma once

#include <mpi.h>

#include "geometry/node_map.hpp"

namespace selvage::detail {

/// Collective over `comm`. `node` holds the ranks on this rank's node. Every rank gets the same map.
[[nodiscard]] NodeMap survey_nodes(MPI_Comm comm, MPI_Comm node);

}  // namespace selvage::detail
