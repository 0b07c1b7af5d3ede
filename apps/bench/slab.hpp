// The storage and the exchange of the hand-written solvers, whose grid is cut along its first axis.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <utility>
#include <vector>

// Tells the compiler that no pass of the next loop reads what another writes, so that it is vectorised.
#if defined(__clang__)
#define SELVAGE_BENCH_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__NVCC__)
#define SELVAGE_BENCH_INDEPENDENT
#else
#define SELVAGE_BENCH_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace bench {

/// The ranks below and above this one. Past a wall there is `MPI_PROC_NULL`.
inline std::pair<int, int> slab_peers(bool periodic) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return {periodic || rank > 0 ? (rank + ranks - 1) % ranks : MPI_PROC_NULL,
          periodic || rank + 1 < ranks ? (rank + 1) % ranks : MPI_PROC_NULL};
}

/// Some fields on one rank's rows, with a ring of up to 4 ghosts. Rows start on cache lines, and neither rows
/// nor fields lie a power of two apart.
class Slab {
 public:
  Slab(int fields, std::ptrdiff_t rows, std::ptrdiff_t columns, int ghosts = 1)
      : stride_(((columns + 2 * line) / line | 1) * line),
        field_stride_(((rows + 2 * ghosts) * stride_ / line | 1) * line),
        cells_(fields * field_stride_ + 2 * line),
        origin_(ghosts * stride_ + 2 * line -
                static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(cells_.data()) / sizeof(double) %
                                            line)) {}

  /// Rows and columns start at `-ghosts`.
  [[nodiscard]] double* row(int field, std::ptrdiff_t i) {
    return &cells_[origin_ + field * field_stride_ + i * stride_];
  }

 private:
  static constexpr std::ptrdiff_t line = 8;

  std::ptrdiff_t stride_;
  std::ptrdiff_t field_stride_;
  std::vector<double> cells_;
  std::ptrdiff_t origin_;
};

/// Trades `depth` rows of `fields` fields each way with the ranks below and above, in one message each.
class RowTrade {
 public:
  using Fields = std::initializer_list<int>;

  RowTrade(std::ptrdiff_t rows, std::ptrdiff_t columns, bool periodic, int fields = 3, int depth = 1)
      : rows_(rows), length_(columns + 2), depth_(depth), buffer_(4 * length_ * fields * depth) {
    std::tie(below, above) = slab_peers(periodic);
  }

  void run(Slab& slab, Fields upward, Fields downward) {
    const auto count = static_cast<int>(buffer_.size() / 4);
    const auto part = [&](int p) { return &buffer_[p * count]; };
    const auto pack = [&](Fields fields, std::ptrdiff_t i, double* to) {
      for (const int f : fields) {
        for (int d = 0; d < depth_; ++d) to = std::copy_n(slab.row(f, i + d) - 1, length_, to);
      }
    };
    const auto unpack = [&](Fields fields, std::ptrdiff_t i, const double* from) {
      for (const int f : fields) {
        for (int d = 0; d < depth_; ++d, from += length_) std::copy_n(from, length_, slab.row(f, i + d) - 1);
      }
    };
    MPI_Request requests[4];
    MPI_Irecv(part(0), count, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(part(1), count, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[1]);
    pack(upward, rows_ - depth_, part(2));
    MPI_Isend(part(2), count, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    pack(downward, 0, part(3));
    MPI_Isend(part(3), count, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    if (below != MPI_PROC_NULL) unpack(upward, -depth_, part(0));
    if (above != MPI_PROC_NULL) unpack(downward, rows_, part(1));
  }

  int below = MPI_PROC_NULL;
  int above = MPI_PROC_NULL;

 private:
  std::ptrdiff_t rows_;
  std::ptrdiff_t length_;
  int depth_;
  std::vector<double> buffer_;
};

}  // namespace bench
