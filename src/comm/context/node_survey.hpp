#pragma once

#include <mpi.h>

#include "geometry/node_map.hpp"

namespace selvage::detail {

/// Collective over `comm`, of which `node` has the ranks on this rank's node. The same on every rank.
[[nodiscard]] NodeMap survey_nodes(MPI_Comm comm, MPI_Comm node);

}  // namespace selvage::detail
