#pragma once

#include <mpi.h>

#include <cstdint>
#include <iosfwd>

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

}  // namespace selvage
