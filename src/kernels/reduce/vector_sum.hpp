// An exact sum of many cells, by vector instructions, however far apart their sizes lie.
#pragma once

#include <selvage/kernels/block.hpp>

#include "kernels/reduce/exact_sum.hpp"

namespace selvage::detail::reducing {

/// Collects cells into pieces, and adds each piece to a total.
template <class T>
class VectorSum {
 public:
  static constexpr Index most_cells = 1024;

  /// `guess` starts as 0, and may be kept for later cells of the same total. It is the size of the cells so
  /// far.
  VectorSum(ExactSum<T>& total, int& guess) : total_(total), guess_(guess) {}
  VectorSum(const VectorSum&) = delete;
  VectorSum& operator=(const VectorSum&) = delete;
  /// The total has all cells once this has run.
  ~VectorSum() { add_piece(); }

  /// Adds `count` cells that lie `step` apart, and asks for the memory that `ahead` lists on the way.
  void add(const T* cells, Index count, Index step, Prefetch& ahead);

 private:
  [[nodiscard]] bool add_as_guessed(const T* cells, Index count, Prefetch& ahead);
  void add_piece();

  alignas(64) double piece_[most_cells];
  ExactSum<T>& total_;
  int& guess_;
  Index count_ = 0;
  std::int64_t largest_ = 0;  ///< the bits of the largest magnitude in the piece
};

}  // namespace selvage::detail::reducing
