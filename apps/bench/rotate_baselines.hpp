#pragma once

#include <cstdint>
#include <vector>

namespace bench {

/// Hand-written rotations of a 2-D array of doubles in host memory, one shift at a time. The amount is
/// smaller than a shard.
class HandRotation {
 public:
  /// `lower` and `higher` are the neighbours along `axis`, which are this rank if it is undivided.
  HandRotation(std::int64_t rows, std::int64_t columns, int axis, int lower, int higher, int widest);

  /// The usual code: a Sendrecv into a ghost buffer, then an MDRangePolicy kernel.
  void with_kernel(const double* x, int k, double* result);

  /// A Sendrecv and one memcpy, in place wherever the cells are contiguous.
  void with_memcpy(const double* x, int k, double* result);

  /// The same, but a rank that is its own neighbour makes no MPI call.
  void with_memcpy_and_no_self_message(const double* x, int k, double* result);

 private:
  /// Sends this rank's edge for a rotation by k, and receives the neighbour's as dense rows.
  void swap_edges(const double* x, int k, double* incoming);

  /// Moves the cells that stay on this rank. Along rows, it leaves wrong values in the columns that do not.
  void move_bulk(const double* x, int k, double* result) const;

  std::int64_t rows_;
  std::int64_t columns_;
  int axis_;
  int lower_;
  int higher_;
  int rank_ = 0;
  std::vector<double> outgoing_;
  std::vector<double> ghosts_;
};

}  // namespace bench
