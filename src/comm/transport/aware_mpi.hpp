#pragma once

#include "comm/transport/device_transport.hpp"

namespace selvage::detail {

enum class Gpu : std::uint8_t { none, cuda, hip, sycl, other };

struct MpiFacts {
  bool reads_device = false;  ///< whether the MPI says that it is GPU-aware
  int open_mpi_version = 0;   ///< the major one, or 0 for another MPI
  bool is_cray = false;
};

/// Asks this rank's MPI what it is, and whether it can read that kind of device memory.
[[nodiscard]] MpiFacts mpi_facts(Gpu gpu);

/// Collective. Opens a transport that gives device memory to MPI, in pieces of at most `piece_bytes`.
[[nodiscard]] std::unique_ptr<DeviceTransport> open_aware_mpi(MPI_Comm comm, std::size_t piece_bytes);

}  // namespace selvage::detail
