// An exact sum of many cells, by vector instructions, however far apart their sizes lie.
#pragma once

#include "kernels/reduce/exact_sum.hpp"

namespace selvage::detail::reducing {

/// Collects cells into pieces, and adds each piece to a total.
template <class T>
class VectorSum {
 public:
  static constexpr Index most_cells = 1024;

  explicit VectorSum(ExactSum<T>& total) : total_(total) {}
  VectorSum(const VectorSum&) = delete;
  VectorSum& operator=(const VectorSum&) = delete;
  /// The total has all cells once this has run.
  ~VectorSum() { add_piece(); }

  /// Adds `count` cells that lie `step` apart.
  void add(const T* cells, Index count, Index step = 1);

 private:
  void add_piece();

  alignas(64) double piece_[most_cells];
  ExactSum<T>& total_;
  Index count_ = 0;
  std::int64_t largest_ = 0;  ///< the bits of the largest magnitude in the piece
};

}  // namespace selvage::detail::reducing
