#include "rotate_baselines.hpp"

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstring>

namespace bench {

namespace {

using Index = std::int64_t;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class T>
using Matrix =
    Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <int Width>
void copy_columns(double* __restrict to, Index to_stride, const double* __restrict from, Index from_stride,
                  Index rows) {
  for (Index i = 0; i < rows; ++i) {
    for (int j = 0; j < Width; ++j) to[i * to_stride + j] = from[i * from_stride + j];
  }
}

void copy_columns(double* to, Index to_stride, const double* from, Index from_stride, Index rows, int width) {
  for (; width >= 2; width -= 2, to += 2, from += 2) copy_columns<2>(to, to_stride, from, from_stride, rows);
  if (width == 1) copy_columns<1>(to, to_stride, from, from_stride, rows);
}

}  // namespace

HandRotation::HandRotation(Index rows, Index columns, int axis, int lower, int higher, int widest)
    : rows_(rows),
      columns_(columns),
      axis_(axis),
      lower_(lower),
      higher_(higher),
      outgoing_(widest * rows),
      ghosts_(widest * std::max(rows, columns)) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
}

void HandRotation::swap_edges(const double* x, int k, double* incoming) {
  const int width = std::abs(k);
  const double* edge = x + (k > 0 ? 0 : axis_ == 0 ? (rows_ - width) * columns_ : columns_ - width);
  if (axis_ == 1) {
    copy_columns(outgoing_.data(), width, edge, columns_, rows_, width);
    edge = outgoing_.data();
  }
  const auto count = static_cast<int>(width * (axis_ == 0 ? columns_ : rows_));
  MPI_Sendrecv(edge, count, MPI_DOUBLE, k > 0 ? lower_ : higher_, 0, incoming, count, MPI_DOUBLE,
               k > 0 ? higher_ : lower_, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void HandRotation::move_bulk(const double* x, int k, double* result) const {
  const Index cells = std::abs(k) * (axis_ == 0 ? columns_ : 1);
  std::memcpy(result + (k > 0 ? 0 : cells), x + (k > 0 ? cells : 0),
              (rows_ * columns_ - cells) * sizeof(double));
}

void HandRotation::with_kernel(const double* x, int k, double* result) {
  if (k != 0) swap_edges(x, k, ghosts_.data());
  const Index width = std::abs(k);
  const Index n = axis_ == 0 ? rows_ : columns_;
  const Matrix<const double> in(x, rows_, columns_);
  const Matrix<const double> ghosts(ghosts_.data(), axis_ == 0 ? width : rows_,
                                    axis_ == 0 ? columns_ : width);
  const Matrix<double> out(result, rows_, columns_);
  const Kokkos::MDRangePolicy<Host, Kokkos::Rank<2>> cells({0, 0}, {rows_, columns_});
  if (axis_ == 0) {
    Kokkos::parallel_for(cells, [=](Index i, Index j) {
      out(i, j) = i + k < 0 ? ghosts(i, j) : i + k >= n ? ghosts(i + k - n, j) : in(i + k, j);
    });
  } else {
    Kokkos::parallel_for(cells, [=](Index i, Index j) {
      out(i, j) = j + k < 0 ? ghosts(i, j) : j + k >= n ? ghosts(i, j + k - n) : in(i, j + k);
    });
  }
}

void HandRotation::with_memcpy(const double* x, int k, double* result) {
  const int width = std::abs(k);
  if (k != 0)
    swap_edges(x, k, axis_ == 1 ? ghosts_.data() : result + (k > 0 ? (rows_ - width) * columns_ : 0));
  move_bulk(x, k, result);
  if (axis_ == 1)
    copy_columns(result + (k > 0 ? columns_ - width : 0), columns_, ghosts_.data(), width, rows_, width);
}

void HandRotation::with_memcpy_and_no_self_message(const double* x, int k, double* result) {
  if (axis_ == 0 || lower_ != rank_) return with_memcpy(x, k, result);
  const int width = std::abs(k);
  move_bulk(x, k, result);
  copy_columns(result + (k > 0 ? columns_ - width : 0), columns_, x + (k > 0 ? 0 : columns_ - width),
               columns_, rows_, width);
}

}  // namespace bench
