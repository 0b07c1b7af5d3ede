// What SELVAGE_REPORT=1 measures and prints.
#pragma once

#include <mpi.h>

#include <chrono>
#include <selvage/transport/traffic.hpp>
#include <string>

namespace selvage::detail {

/// Adds its lifetime to a total. With no total it does not read the clock.
class Stopwatch {
 public:
  explicit Stopwatch(double* total) : total_(total) {
    if (total_ != nullptr) start_ = std::chrono::steady_clock::now();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (total_ != nullptr)
      *total_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  double* total_;
  std::chrono::steady_clock::time_point start_;
};

struct RankReport {
  Traffic traffic;
  PhaseTimes times;
  std::int64_t shared_peers = 0;
  std::int64_t mpi_peers = 0;
  const char* device_path = nullptr;  ///< none if no cells lay on a device
  std::string why_not_nccl = {};
  std::string why_not_mpi = {};
};

/// Collective over `comm`, a duplicate of `user`. Its rank 0 prints the spread over ranks to standard error.
void print_report(MPI_Comm comm, MPI_Comm user, const RankReport& mine);

}  // namespace selvage::detail
