#pragma once

#include "transport/device_transport.hpp"

namespace selvage::detail {

enum class Gpu : std::uint8_t { none, cuda, hip, other };

/// Whether this rank's MPI says that it can read that kind of device memory.
[[nodiscard]] bool mpi_reads(Gpu gpu);

/// Collective. Hands device memory straight to MPI, in pieces of at most `piece_bytes`.
[[nodiscard]] std::unique_ptr<DeviceTransport> open_aware_mpi(MPI_Comm comm, std::size_t piece_bytes);

}  // namespace selvage::detail
