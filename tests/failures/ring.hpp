#pragma once

#include <gtest/gtest.h>

#include <selvage/selvage.hpp>

#include "array/arrays.hpp"

namespace selvage::test {

/// A periodic line with ghosts, whose cells are known from their index and a number for the round.
class Ring {
 public:
  using Line = Kokkos::View<double*, Kokkos::HostSpace>;

  Ring(const Grid& grid, Width reach, const std::string& label = "ring")
      : halo(grid, Stencil::star({reach}), Boundary::periodic()), cells(label, halo.extents()[0]) {}

  void fill(Index round) const {
    for (Index i = 0; i < halo.extents()[0]; ++i)
      cells(i) = halo.owned().contains(Point{i}) ? value(i, round) : -1;
  }

  /// The cells that do not have their value of that round.
  [[nodiscard]] Index wrong(Index round) const {
    Index count = 0;
    for (Index i = 0; i < halo.extents()[0] && !halo.owned().empty(); ++i)
      count += cells(i) != value(i, round) ? 1 : 0;
    return count;
  }

  /// Whether the ghosts are as `fill` left them.
  [[nodiscard]] bool is_untouched() const {
    return std::count(cells.data(), cells.data() + cells.size(), -1) ==
           halo.extents()[0] - halo.owned().size();
  }

  Halo halo;
  Line cells;

 private:
  [[nodiscard]] double value(Index i, Index round) const {
    const Index n = halo.grid().size();
    const Index cell = i - halo.owned().lo[0] + halo.grid().owned().lo[0];
    return static_cast<double>(round * n + (cell % n + n) % n);
  }
};

/// 0, 1, 2, ... rotated left by `amount`.
inline Values rotated_count(Index n, Index amount) {
  Values values(n);
  std::iota(values.begin(), values.end(), 0.0);
  std::rotate(values.begin(), values.begin() + (amount % n + n) % n, values.end());
  return values;
}

/// This rank's cells of an array with one axis.
inline Values shard_of(const Array<double>& x) {
  const auto cells = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view<1>(x));
  return {cells.data(), cells.data() + cells.size()};
}

inline Values shard_of(const Values& whole, const Grid& grid) {
  return {whole.begin() + grid.owned().lo[0], whole.begin() + grid.owned().hi[0]};
}

}  // namespace selvage::test
