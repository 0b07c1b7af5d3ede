#pragma once

#include <mpi.h>

#include <cstddef>
#include <limits>
#include <selvage/planner/compile_options.hpp>

#include "comm/transport/device_transport.hpp"

namespace selvage::detail {

/// How a context moves bytes. The members after `stage_all` let small tests reach the paths of large jobs.
struct Settings {
  enum class Choice { automatic, mpi, shared, nccl };

  Choice transport = Choice::automatic;
  bool report = false;

  /// The seconds after which a rank gives up waiting for an exchange, or 0.
  double timeout = 0;

  /// For the plans that leave their own option alone.
  Kernels kernels = Kernels::automatic;

  /// Without a GPU, treats all cells as if they lay on one: the device's kernels work on them, and their
  /// messages go through staging buffers. With a GPU it has no effect.
  bool stage_all = false;

  /// The seconds after which a waiting rank sends its peers a note of what it has called.
  double stall_seconds = 1;

  /// MPI's counts are ints, so longer messages are sent in pieces.
  std::size_t piece_bytes = std::size_t{1} << 30;

  /// The most shared memory that one node takes for messages.
  std::size_t shared_bytes = std::numeric_limits<std::size_t>::max();

  /// Makes each group of this many consecutive ranks count as a node of its own.
  int ranks_per_node = std::numeric_limits<int>::max();

  /// With `stage_all`, treats MPI as GPU-aware.
  bool mpi_reads_device = false;

  /// Null in a build that cannot use NCCL.
  DeviceOpener open_nccl = nullptr;

  /// Collective. Reads SELVAGE_TRANSPORT, SELVAGE_KERNELS, SELVAGE_REPORT and SELVAGE_TIMEOUT. A bad value on
  /// any rank is an error on all.
  [[nodiscard]] static Settings from_environment(MPI_Comm comm);

  /// This rank's SELVAGE_TIMEOUT, or 0 if it is not valid.
  [[nodiscard]] static double own_timeout();
};

}  // namespace selvage::detail
