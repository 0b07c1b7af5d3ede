#include "comm/context/memory_limits.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

#include "base/arithmetic.hpp"
#include "comm/transport/mpi_check.hpp"

namespace selvage::detail {

GroupLimit group_limit(const std::filesystem::path& membership, const std::filesystem::path& mount) {
  GroupLimit tightest;
  std::ifstream lines(membership);
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    const char* const name = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const std::filesystem::path file = mount / controllers / group / name;
      double bytes = 0;
      struct stat status{};
      // Of equal limits the outermost counts, since the most processes share it.
      if (std::ifstream(file) >> bytes && bytes <= tightest.bytes && stat(file.c_str(), &status) == 0)
        tightest = {bytes, digest(Point{status.st_dev, status.st_ino})};
      if (group.empty()) break;
    }
  }
  return tightest;
}

MemoryLimits memory_limits(MPI_Comm node) {
  struct sysinfo machine{};
  sysinfo(&machine);
  const double swap = static_cast<double>(machine.totalswap) * machine.mem_unit;
  const double installed = static_cast<double>(machine.totalram) * machine.mem_unit + swap;

  static const GroupLimit mine = group_limit("/proc/self/cgroup", "/sys/fs/cgroup");
  std::vector<GroupLimit> all(comm_size(node));
  check_mpi("MPI_Allgather",
            MPI_Allgather(&mine, sizeof(mine), MPI_BYTE, all.data(), sizeof(mine), MPI_BYTE, node));
  std::map<std::uint64_t, double> groups;
  for (const GroupLimit& limit : all) groups[limit.group] = limit.bytes;
  double together = swap;
  for (const auto& [group, bytes] : groups) together += bytes;

  MemoryLimits limits{std::min(installed, together), std::min(installed, mine.bytes + swap)};
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit cap{};
    if (getrlimit(resource, &cap) == 0)
      limits.rank = std::min(limits.rank, static_cast<double>(cap.rlim_cur));
  }
  return limits;
}

}  // namespace selvage::detail
