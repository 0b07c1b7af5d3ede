#pragma once

#include "comm/transport/device_transport.hpp"

namespace selvage::detail {

enum class Gpu : std::uint8_t { none, cuda, hip, sycl, other };

struct MpiFacts {
  bool reads_device = false;  ///< by its own word
  int open_mpi_version = 0;   ///< the major one, or 0 for another MPI
  bool is_cray = false;
};

/// What this rank's MPI says, about that kind of device memory.
[[nodiscard]] MpiFacts mpi_facts(Gpu gpu);

/// Collective. Hands device memory straight to MPI, in pieces of at most `piece_bytes`.
[[nodiscard]] std::unique_ptr<DeviceTransport> open_aware_mpi(MPI_Comm comm, std::size_t piece_bytes);

}  // namespace selvage::detail
