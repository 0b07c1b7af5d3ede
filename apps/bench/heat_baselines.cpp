#include "heat_baselines.hpp"

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <cstring>

namespace bench {

namespace {

using Size = HandHeat::Size;

constexpr Size cells_per_line = 8;

/// In 3-D, so few that a tile's planes stay in the level-2 cache.
constexpr Size tile_rows = 32;

Size odd_lines(Size cells) { return ((cells + cells_per_line - 1) / cells_per_line | 1) * cells_per_line; }

template <class Data>
using HostView = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;

template <unsigned Axes>
using HostRange = Kokkos::MDRangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Rank<Axes>>;

void wrap_row(double* cells, Size n) {
  cells[-1] = cells[n - 1];
  cells[n] = cells[0];
}

template <int Axes>
void heat_row(double* __restrict out, const double* __restrict u, Size n, Size plane, Size row) {
  for (Size i = 0; i < n; ++i) {
    if constexpr (Axes == 2) {
      out[i] = u[i] + heat_rate * (u[i - plane] + u[i + plane] + u[i - 1] + u[i + 1] - 4.0 * u[i]);
    } else {
      out[i] = u[i] + heat_rate * (u[i - plane] + u[i + plane] + u[i - row] + u[i + row] + u[i - 1] +
                                   u[i + 1] - 6.0 * u[i]);
    }
  }
  wrap_row(out, n);
}

}  // namespace

HandHeat::HandHeat(int axes, Size n)
    : axes_(axes),
      n_(n),
      rows_(axes == 3 ? n : 1),
      row_stride_(odd_lines(n + 2)),
      plane_stride_(axes == 3 ? ((n + 2) | 1) * row_stride_ : row_stride_),
      buffer_stride_(odd_lines((n + 3) * plane_stride_) + 32 * cells_per_line),
      cells_(2 * buffer_stride_ + row_stride_ + 2 * cells_per_line),
      messages_(4 * plane_stride_) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  below_ = (rank + ranks - 1) % ranks;
  above_ = (rank + 1) % ranks;
}

double* HandHeat::row(int buffer, Size plane, Size j) {
  const auto skew =
      static_cast<Size>(reinterpret_cast<std::uintptr_t>(cells_.data()) / sizeof(double) % cells_per_line);
  return cells_.data() + (2 * cells_per_line - skew) + buffer * buffer_stride_ + (plane + 1) * plane_stride_ +
         (j + 1) * row_stride_;
}

void HandHeat::wrap(int buffer, Size plane) {
  if (axes_ == 2) return;
  std::copy_n(row(buffer, plane, n_ - 1), n_, row(buffer, plane, -1));
  std::copy_n(row(buffer, plane, 0), n_, row(buffer, plane, n_));
}

void HandHeat::load(const double* cells) {
  for (Size plane = 0; plane < n_; ++plane) {
    for (Size j = 0; j < rows_; ++j, cells += n_) {
      double* const to = row(now_, plane, j);
      std::copy_n(cells, n_, to);
      wrap_row(to, n_);
    }
    wrap(now_, plane);
  }
}

bool HandHeat::equals(const double* cells) {
  for (Size r = 0; r < n_ * rows_; ++r) {
    if (std::memcmp(row(now_, r / rows_, r % rows_), cells + r * n_, n_ * sizeof(double)) != 0) return false;
  }
  return true;
}

void HandHeat::trade() {
  const Size face = (rows_ - 1) * row_stride_ + n_;
  const auto count = static_cast<int>(face);
  MPI_Request requests[4];
  if (below_ != above_) {
    MPI_Irecv(row(now_, -1, 0), count, MPI_DOUBLE, below_, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(row(now_, n_, 0), count, MPI_DOUBLE, above_, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(row(now_, n_ - 1, 0), count, MPI_DOUBLE, above_, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(row(now_, 0, 0), count, MPI_DOUBLE, below_, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    return;
  }
  double* const out = messages_.data();
  double* const in = out + 2 * face;
  MPI_Irecv(in, 2 * count, MPI_DOUBLE, below_, 0, MPI_COMM_WORLD, &requests[0]);
  std::copy_n(row(now_, n_ - 1, 0), face, out);
  std::copy_n(row(now_, 0, 0), face, out + face);
  MPI_Isend(out, 2 * count, MPI_DOUBLE, above_, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  std::copy_n(in, face, row(now_, -1, 0));
  std::copy_n(in + face, face, row(now_, n_, 0));
}

void HandHeat::tuned_step() {
  trade();
  const int next = 1 - now_;
  const Size gap = row(next, 0, 0) - row(now_, 0, 0);
  double* const first = row(now_, 0, 0);
  if (axes_ == 2) {
    for (double* u = first; u < first + n_ * plane_stride_; u += plane_stride_)
      heat_row<2>(u + gap, u, n_, plane_stride_, 0);
  } else {
    for (Size tile = 0; tile < n_; tile += tile_rows) {
      const Size past = std::min(tile + tile_rows, n_);
      for (Size plane = 0; plane < n_; ++plane) {
        double* u = first + plane * plane_stride_ + tile * row_stride_;
        for (Size j = tile; j < past; ++j, u += row_stride_)
          heat_row<3>(u + gap, u, n_, plane_stride_, row_stride_);
        if (past == n_) wrap(next, plane);
      }
    }
  }
  now_ = next;
}

void HandHeat::usual_step() {
  const auto count = static_cast<int>((rows_ - 1) * row_stride_ + n_);
  MPI_Sendrecv(row(now_, n_ - 1, 0), count, MPI_DOUBLE, above_, 0, row(now_, -1, 0), count, MPI_DOUBLE,
               below_, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(row(now_, 0, 0), count, MPI_DOUBLE, below_, 1, row(now_, n_, 0), count, MPI_DOUBLE, above_, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const Size n = n_;
  const int next = 1 - now_;
  if (axes_ == 2) {
    const HostView<double**> u(row(now_, -1, 0) - 1, n + 2, row_stride_);
    const HostView<double**> out(row(next, -1, 0) - 1, n + 2, row_stride_);
    Kokkos::parallel_for("heat", HostRange<2>({1, 1}, {n + 1, n + 1}), [=](Size i, Size j) {
      out(i, j) =
          u(i, j) + heat_rate * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4.0 * u(i, j));
    });
  } else {
    const HostView<double***> u(row(now_, -1, -1) - 1, n + 2, plane_stride_ / row_stride_, row_stride_);
    const HostView<double***> out(row(next, -1, -1) - 1, n + 2, plane_stride_ / row_stride_, row_stride_);
    Kokkos::parallel_for("heat", HostRange<3>({1, 1, 1}, {n + 1, n + 1, n + 1}), [=](Size i, Size j, Size k) {
      out(i, j, k) =
          u(i, j, k) + heat_rate * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                    u(i, j, k - 1) + u(i, j, k + 1) - 6.0 * u(i, j, k));
    });
  }
  for (Size plane = 0; plane < n; ++plane) {
    for (Size j = 0; j < rows_; ++j) wrap_row(row(next, plane, j), n);
    wrap(next, plane);
  }
  now_ = next;
}

}  // namespace bench
