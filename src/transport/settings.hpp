#pragma once

#include <mpi.h>

#include <cstddef>
#include <limits>

namespace selvage::detail {

/// How a context moves bytes. The members after `report` let small tests reach the paths of large jobs.
struct Settings {
  enum class Choice { automatic, mpi, shared };

  Choice transport = Choice::automatic;
  bool report = false;

  /// MPI's counts are ints, so longer messages are sent in pieces.
  std::size_t piece_bytes = std::size_t{1} << 30;

  /// The most shared memory that one node takes for messages.
  std::size_t shared_bytes = std::numeric_limits<std::size_t>::max();

  /// Only so many consecutive ranks count as one node.
  int ranks_per_node = std::numeric_limits<int>::max();

  /// Treats all cells as if they lay on a device: the device kernels copy them, through staging buffers.
  bool stage_all = false;

  /// Collective. Reads SELVAGE_TRANSPORT and SELVAGE_REPORT. A bad value on any rank is an error on all.
  [[nodiscard]] static Settings from_environment(MPI_Comm comm);
};

}  // namespace selvage::detail
