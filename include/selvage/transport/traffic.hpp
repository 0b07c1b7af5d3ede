#pragma once

#include <mpi.h>

#include <cstdint>
#include <iosfwd>
#include <optional>

namespace selvage {

/// What one rank has sent. A message is all that it hands one other rank in one exchange, by any transport.
struct Traffic {
  std::int64_t exchanges = 0;  ///< those in which this rank sent or received a message
  std::int64_t messages = 0;
  std::int64_t bytes = 0;  ///< of cell data

  friend Traffic operator+(const Traffic& a, const Traffic& b) {
    return {a.exchanges + b.exchanges, a.messages + b.messages, a.bytes + b.bytes};
  }
  friend Traffic operator-(const Traffic& a, const Traffic& b) {
    return {a.exchanges - b.exchanges, a.messages - b.messages, a.bytes - b.bytes};
  }
  friend bool operator==(const Traffic&, const Traffic&) = default;
};

std::ostream& operator<<(std::ostream& out, const Traffic& sent);

/// What this rank has sent so far for the grids on `comm`. Not collective. `gather` and files are not
/// counted.
[[nodiscard]] Traffic traffic(MPI_Comm comm);

/// The seconds that one rank has spent in each phase of its exchanges and plans.
struct PhaseTimes {
  double pack = 0;
  double local = 0;  ///< in copies within the rank, and in the kernels of plans
  double wait = 0;
  double unpack = 0;
};

/// This rank's times so far for the grids on `comm`. They are measured only with SELVAGE_REPORT=1, so there
/// are none without it, or before `comm` has a grid. Not collective.
[[nodiscard]] std::optional<PhaseTimes> phase_times(MPI_Comm comm);

}  // namespace selvage
