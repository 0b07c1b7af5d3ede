// Which way cells on a device should travel. It depends on nothing but the facts given.
#pragma once

#include "comm/context/settings.hpp"
#include "comm/transport/aware_mpi.hpp"

namespace selvage::detail {

/// They are the same on every rank.
struct DeviceFacts {
  Settings::Choice asked = Settings::Choice::automatic;
  int ranks = 1;
  int nodes = 1;
  bool has_nccl = false;
  MpiFacts mpi = {};
};

/// NCCL comes first, if it is tried and works; then MPI; then the host.
struct DeviceChoice {
  bool tries_nccl = false;
  bool uses_mpi = false;

  /// Why one that the job has is passed over without the user's asking, or empty.
  const char* why_not_nccl = "";
  const char* why_not_mpi = "";
};

[[nodiscard]] DeviceChoice choose_device_path(const DeviceFacts& facts);

}  // namespace selvage::detail
