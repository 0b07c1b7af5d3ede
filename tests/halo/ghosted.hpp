#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <selvage/exchange/halo.hpp>

#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {

using Values = std::vector<double>;

/// What ghosts hold before an exchange.
inline constexpr double sentinel = -777;

/// A cell's global indices as decimal digits: 12 at (1, 2).
inline double digits(const Ints& cell) {
  double value = 0;
  for (const Index index : cell) value = 10 * value + static_cast<double>(index);
  return value;
}

/// A row-major view of a halo's extents, whose owned cells hold their digits.
class Ghosted {
 public:
  explicit Ghosted(const Halo& halo) : halo_(halo) {
    for (const Ints& at : indices_of(halo.extents())) {
      cells.push_back(halo.owned().contains(at) ? digits(moved(at, 1)) : sentinel);
    }
  }

  [[nodiscard]] Field field() { return halo_.of(cells.data(), halo_.extents()); }

  /// The cell at a global index, which may be past the ends.
  double& at(const Ints& global) { return cells.at(flat(halo_.extents(), moved(global, -1))); }

  Values cells;

 private:
  [[nodiscard]] Ints moved(Ints index, Index sign) const {
    for (int a = 0; a < halo_.grid().axes(); ++a)
      index[a] += sign * (halo_.grid().owned().lo[a] - halo_.owned().lo[a]);
    return index;
  }

  Halo halo_;
};

}  // namespace selvage::test
