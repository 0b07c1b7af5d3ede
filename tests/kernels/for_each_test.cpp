#include <gtest/gtest.h>

#include <selvage/kernels/for_each.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/thresholds.hpp"

namespace selvage::test {
namespace {

constexpr Index side = 7;
using Counts = Kokkos::View<int*>;

/// Adds 1 for each visit to a cell, of any number of axes from `origin`.
template <class... Integers>
struct Visit {
  Counts counts;
  Index origin;

  KOKKOS_FUNCTION void operator()(Integers... indices) const {
    Index cell = 0;
    ((cell = cell * side + (indices - origin)), ...);
    counts(cell) += 1;
  }
};

template <class Layout, class... Integers>
void expect_each_cell_once(Index origin) {
  constexpr int axes = sizeof...(Integers);
  for (int seed = 0; seed < 20; ++seed) {
    const RandomThresholds drawn(seed);
    Random random(seed);
    Box box;
    for (int a = 0; a < axes; ++a) {
      box.lo.push_back(origin + random.between(0, 2));
      box.hi.push_back(origin + random.between(2, side));
    }
    const Counts counts("counts", cell_count(Ints(axes, side)));
    for_each(box, Visit<Integers...>{counts, origin}, Layout());
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts);
    Index position = 0;
    for (Ints cell : indices_of(Ints(axes, side))) {
      for (Index& index : cell) index += origin;
      ASSERT_EQ(host(position++), box.contains(cell) ? 1 : 0) << box;
    }
  }
}

TEST(ForEach, VisitsEachCellOfABoxOnce) {
  using Kokkos::LayoutLeft;
  using Kokkos::LayoutRight;
  expect_each_cell_once<LayoutRight>(0);
  expect_each_cell_once<LayoutRight, int>(0);
  expect_each_cell_once<LayoutRight, int, int>(-3);
  expect_each_cell_once<LayoutLeft, int, int>(5);
  expect_each_cell_once<LayoutRight, Index, Index, Index>(Index{1} << 40);
  expect_each_cell_once<LayoutLeft, Index, Index, Index>(0);
  expect_each_cell_once<LayoutRight, int, int, int, int>(0);
}

TEST(ForEach, TheLayoutSetsTheInnermostAxis) {
  using Order = std::vector<std::pair<int, int>>;
  Order order;
  const auto record = [&order](int i, int j) { order.emplace_back(i, j); };
  for_each(Kokkos::Serial(), {{0, 0}, {2, 2}}, record);
  EXPECT_EQ(std::exchange(order, {}), (Order{{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
  for_each("left", Kokkos::Serial(), {{0, 0}, {2, 2}}, record, Kokkos::LayoutLeft());
  EXPECT_EQ(order, (Order{{0, 0}, {1, 0}, {0, 1}, {1, 1}}));
}

TEST(ForEach, NeedsOneIndexPerAxis) {
  EXPECT_ERROR("takes indices for 1 axis, but the box has .lo = (0, 0)",
               for_each({{0, 0}, {2, 2}}, Visit<int>{}));
}

}  // namespace
}  // namespace selvage::test
