// What the suites that write to the disk have in common.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <selvage/array/generate.hpp>
#include <string>

namespace bench {

struct Irregular {
  KOKKOS_FUNCTION double operator()(const selvage::Point& p) const {
    return 1.0 / static_cast<double>(1 + p[0] + 3 * p[1] + 7 * p[p.axes() - 1]);
  }
};

/// A file in the working directory that is removed afterwards.
struct ScratchFile {
  explicit ScratchFile(const char* use) {
    int job = ::getpid();
    MPI_Bcast(&job, 1, MPI_INT, 0, MPI_COMM_WORLD);
    path = fmt::format("selvage-bench-{}-{}.tmp", job, use);
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { ::unlink(path.c_str()); }

  std::string path;
};

}  // namespace bench
