// A test double of NCCL and the CUDA runtime, on host memory and MPI. It keeps their rules: messages match by
// order alone, a stream does its work only when it is polled and in order, and a call may stay in progress.
// The default stream is the host itself.
#pragma once

#include <string>
#include <vector>

#include "comm/context/settings.hpp"

namespace selvage::test {

struct NcclDouble {
  // What it is told to be like, on this rank.
  int devices = 64;
  bool id_fails = false;
  bool fails_later = false;  ///< the next group ends in an asynchronous error, and never completes
  bool stalls = false;       ///< groups stand still, until they are aborted
  bool may_block = false;    ///< a blocking communicator breaks no rule

  // What it has seen.
  std::vector<std::string> calls = {};  ///< those that make or end a communicator or a stream
  std::vector<std::string> broken_rules = {};
  int groups = 0;
  int blocking_groups = 0;
  int sends = 0;
  int host_waits = 0;  ///< for a stream that had work left
};

NcclDouble& nccl_double();

/// Settings under which all cells take the path of a device, and travel by NCCL.
inline void use_nccl(detail::Settings& settings) {
  settings.transport = detail::Settings::Choice::nccl;
  settings.stage_all = true;
  settings.open_nccl = detail::open_nccl;
}

}  // namespace selvage::test
