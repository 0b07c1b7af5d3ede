// Many totals side by side, so that adding a row of cells to them is a vector loop.
#pragma once

#include <algorithm>

#include "kernels/reduce/reduction_steps.hpp"

namespace selvage::detail::reducing {

inline constexpr Index max_columns = 512;

template <class Total>
class ColumnTotals {
 public:
  using Cell = typename Total::Cell;

  void clear(Index columns) { std::fill_n(totals_, columns, Total::identity()); }
  void add(Index column, Cell cell) { totals_[column] = Total::combined(totals_[column], cell); }
  void merge(Index column, Index other) { add(column, totals_[other]); }
  [[nodiscard]] Cell total(Index column) const { return totals_[column]; }

  void put(Index column, const Output& output, Index place) const {
    reinterpret_cast<Cell*>(output.first)[place] = Total::settled(totals_[column]);
  }

 private:
  alignas(64) Cell totals_[max_columns];
};

/// Each sum is a pair of doubles: the rounded sum, and the sum of its rounding errors. That is exact until
/// the second has to be rounded too, which takes cells some 20 decimal orders apart, or ones that are not
/// finite.
template <class T>
class ColumnTotals<ExactSum<T>> {
 public:
  void clear(Index columns) {
    std::fill_n(high_, columns, -0.0);
    std::fill_n(low_, columns, 0.0);
    std::fill_n(lost_, columns, 0.0);
  }

  void add(Index column, double cell) { add_error(column, two_sum(high_[column], cell)); }

  void merge(Index column, Index other) {
    add(column, high_[other]);
    add_error(column, low_[other]);
    lost_[column] += lost_[other];
  }

  /// False if the column has to be added up again, by an `ExactSum`.
  [[nodiscard]] bool holds(Index column) const { return lost_[column] == 0; }
  [[nodiscard]] bool is_finite(Index column) const { return std::isfinite(high_[column]); }

  void put(Index column, const Output& output, Index place) const {
    const double high = high_[column];
    const double low = low_[column];
    if (output.put_pair<T>(place, high, low)) return;
    ExactSum<T> sum;
    sum.add(high);
    if (low != 0) sum.add(low);
    output.put(place, sum);
  }

 private:
  void add_error(Index column, double error) { lost_[column] += std::fabs(two_sum(low_[column], error)); }

  alignas(64) double high_[max_columns];
  double low_[max_columns];
  double lost_[max_columns];
};

}  // namespace selvage::detail::reducing
