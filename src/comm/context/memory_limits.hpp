#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <limits>

namespace selvage::detail {

/// The most memory that ranks can have, swap included.
struct MemoryLimits {
  double node = 0;  ///< for those of a node together
  double rank = 0;
};

/// The tightest limit among the control groups of a process, such as a container's or a batch job's.
struct GroupLimit {
  double bytes = std::numeric_limits<double>::infinity();
  std::uint64_t group = 0;  ///< the same for processes that share it
};

/// `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup, of version 1 or
/// 2.
[[nodiscard]] GroupLimit group_limit(const std::filesystem::path& membership,
                                     const std::filesystem::path& mount);

/// Collective over a node's ranks. It heeds the installed memory, control groups, and `ulimit -v` and `-d`.
[[nodiscard]] MemoryLimits memory_limits(MPI_Comm node);

}  // namespace selvage::detail
