// The total of one lane of a device's reduction. It lies in scratch memory, and starts with `clear`.
#pragma once

#include <new>

#include "kernels/reduce/reduction_steps.hpp"

namespace selvage::detail::reducing {

/// A thread reads this many cells before it uses the first. A GPU needs that many reads under way.
inline constexpr int batch_cells = 8;

template <class Total>
class LaneTotal {
 public:
  using Cell = typename Total::Cell;

  SELVAGE_HOST_DEVICE void clear() { total_ = Total::identity(); }

  /// Adds `cells[at]`, `cells[at + step]` and so on, below `past`.
  SELVAGE_HOST_DEVICE void add(const Cell* cells, Index at, Index past, Index step) {
    Cell total = total_;
    SELVAGE_NO_UNROLL
    for (; at + (batch_cells - 1) * step < past; at += batch_cells * step) {
      Cell batch[batch_cells];
      for (int n = 0; n < batch_cells; ++n) batch[n] = cells[at + n * step];
      for (const Cell& cell : batch) total = Total::combined(total, cell);
    }
    SELVAGE_NO_UNROLL
    for (; at < past; at += step) total = Total::combined(total, cells[at]);
    total_ = total;
  }

  SELVAGE_HOST_DEVICE void merge(const std::byte* partial) {
    total_ = Total::combined(total_, *reinterpret_cast<const Cell*>(partial));
  }

  SELVAGE_HOST_DEVICE void absorb(const LaneTotal& other) { total_ = Total::combined(total_, other.total_); }

  SELVAGE_HOST_DEVICE void put(const Output& output, Index place) const {
    reinterpret_cast<Cell*>(output.first)[place] = Total::settled(total_);
  }

 private:
  Cell total_;
};

/// Most cells go into a pair of doubles in registers. Those that the pair could not hold exactly go into
/// digits, which are not touched before that.
template <class T>
class LaneTotal<ExactSum<T>> {
 public:
  SELVAGE_HOST_DEVICE void clear() {
    pair_ = {};
    has_digits_ = false;
  }

  SELVAGE_HOST_DEVICE void add(const T* cells, Index at, Index past, Index step) {
    Pair pair = pair_;
    SELVAGE_NO_UNROLL
    for (; at < past; at += batch_cells * step) {
      T batch[batch_cells];
      for (int n = 0; n < batch_cells; ++n) batch[n] = at + n * step < past ? cells[at + n * step] : -T{0};
      Pair trial = pair;
      bool is_exact = true;
      for (const T cell : batch) is_exact &= trial.add(cell);
      if (is_exact) {
        pair = trial;
        continue;
      }
      ExactSum<T>& sum = digits();
      SELVAGE_NO_UNROLL
      for (int n = 0; n < batch_cells && at + n * step < past; ++n) sum.add(cells[at + n * step]);
    }
    pair_ = pair;
  }

  SELVAGE_HOST_DEVICE void merge(const std::byte* partial) {
    digits().merge(*reinterpret_cast<const typename ExactSum<T>::Partial*>(partial));
  }

  SELVAGE_HOST_DEVICE void absorb(LaneTotal& other) {
    Pair trial = pair_;
    if (trial.add(other.pair_.high) && (other.pair_.low == 0 || trial.add(other.pair_.low))) {
      pair_ = trial;
    } else {
      other.spill();
    }
    if (other.has_digits_) digits().absorb(other.digits());
  }

  SELVAGE_HOST_DEVICE void put(const Output& output, Index place) {
    if (!has_digits_ && output.put_pair<T>(place, pair_.high, pair_.low)) return;
    spill();
    output.put(place, digits());
  }

 private:
  /// A rounded sum, and the sum of its rounding errors.
  struct Pair {
    double high = -0.0;
    double low = 0;

    /// False if the pair is no longer exact, or no longer finite.
    SELVAGE_HOST_DEVICE bool add(double x) { return two_sum(low, two_sum(high, x)) == 0; }
  };

  SELVAGE_HOST_DEVICE ExactSum<T>& digits() {
    if (!has_digits_) new (&digits_) ExactSum<T>();
    has_digits_ = true;
    return digits_;
  }

  /// Adds the pair to the digits. It is of no use after this.
  SELVAGE_HOST_DEVICE void spill() {
    digits().add(pair_.high);
    if (pair_.low != 0) digits_.add(pair_.low);
  }

  Pair pair_;
  ExactSum<T> digits_;

  /// Padded to an odd number of doubles in all, which puts neighbouring lanes in different banks.
  alignas(double) bool has_digits_;
  std::byte padding_[sizeof(ExactSum<T>) / sizeof(double) % 2 * sizeof(double) + 1];
};

}  // namespace selvage::detail::reducing
