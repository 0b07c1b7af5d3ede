// Chooses how cells on a device travel. The choice depends only on the facts given, so it can be tested
// anywhere.
#pragma once

#include "comm/context/settings.hpp"
#include "comm/transport/aware_mpi.hpp"

namespace selvage::detail {

/// These facts must be the same on every rank.
struct DeviceFacts {
  Settings::Choice asked = Settings::Choice::automatic;
  int ranks = 1;
  int nodes = 1;
  bool has_nccl = false;
  MpiFacts mpi = {};
};

/// NCCL is used if it is tried and works. Otherwise MPI is, if `uses_mpi`, and otherwise the host.
struct DeviceChoice {
  bool tries_nccl = false;
  bool uses_mpi = false;

  /// Why a transport that the job has was skipped, for the report. They are empty if it was not.
  const char* why_not_nccl = "";
  const char* why_not_mpi = "";
};

[[nodiscard]] DeviceChoice choose_device_path(const DeviceFacts& facts);

}  // namespace selvage::detail
