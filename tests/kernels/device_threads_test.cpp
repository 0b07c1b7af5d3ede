// The layout of a device's threads, run in the default execution space whatever that is.
#include <gtest/gtest.h>

#include <selvage/array/generate.hpp>
#include <selvage/kernels/for_each.hpp>

#include "support/random.hpp"
#include "support/thresholds.hpp"

namespace selvage::test {
namespace {

TEST(Divisor, AgreesWithDivisionBelowTwoToThe31) {
  constexpr Index most = std::numeric_limits<int>::max();
  Random random(0);
  for (int trial = 0; trial < 20000; ++trial) {
    const Index power = Index{1} << random.between(0, 30);
    const Index divisor =
        std::max<Index>(trial % 2 == 0 ? power + random.between(-1, 1) : random.between(1, power), 1);
    const Index last = most / divisor * divisor;
    for (const Index number :
         {Index{0}, divisor - 1, divisor, last - 1, last, most, random.between(0, most)}) {
      auto quotient = static_cast<int>(number);
      const int remainder = detail::Divisor(divisor).divide(quotient);
      ASSERT_EQ(std::pair(Index{quotient}, Index{remainder}), std::pair(number / divisor, number % divisor))
          << number << " / " << divisor;
    }
  }
}

TEST(Blocks, KeepToTheLimitsOfAGpu) {
  for (const Ints& powers : indices_of({12, 12, 12})) {
    const detail::Dim3 block = detail::block_for({1 << powers[0], (1 << powers[1]) + 1, 1 << powers[2]});
    ASSERT_LE(block.x * block.y * block.z, detail::threads_per_block);
    ASSERT_LE(block.z, 64);
    ASSERT_GE(block.x, std::min(32, 1 << powers[0]));
  }
}

using Codes = Kokkos::View<Index*, MemorySpace>;

constexpr Index far_origin = Index{1} << 40;

/// A cell's distances from the origin, as the digits of a number in base 128.
struct CodeOfPoint {
  KOKKOS_FUNCTION Index operator()(const Point& point) const {
    Index code = 1;
    for (const Index index : point) code = code * 128 + (index - far_origin);
    return code;
  }
};

/// Adds each cell's code at its row-major place.
template <class... Integers>
struct AddCode {
  Codes codes;
  Box box;

  KOKKOS_FUNCTION void operator()(Integers... indices) const {
    const Point point(indices...);
    Index place = 0;
    for (int a = 0; a < point.axes(); ++a) place = place * box.extent(a) + point[a] - box.lo[a];
    codes(place) += CodeOfPoint()(point);
  }
};

template <class Fill>
void expect_codes(int axes, const Fill& fill) {
  for (int seed = 0; seed < 40; ++seed) {
    const RandomThresholds small(seed);
    Random random(seed);
    const Ints shape = random.shape(axes);
    Box box;
    for (const Index extent : shape) {
      box.lo.push_back(far_origin + random.between(0, 9));
      box.hi.push_back(box.lo[box.hi.axes()] + extent);
    }
    const Codes codes("codes", cell_count(shape));
    fill(box, codes);
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), codes);
    Index place = 0;
    for (const Ints& cell : indices_of(shape)) {
      Index code = 1;
      for (int a = 0; a < axes; ++a) code = code * 128 + cell[a] + box.lo[a] - far_origin;
      ASSERT_EQ(host(place++), code) << box;
    }
  }
}

template <bool Left, class... Integers>
void expect_one_thread_for_each_cell() {
  expect_codes(sizeof...(Integers), [](const Box& box, const Codes& codes) {
    detail::for_each_by_threads<sizeof...(Integers), Left>("test", ExecutionSpace(), box,
                                                           AddCode<Integers...>{codes, box});
  });
}

TEST(Threads, ForEachHasOneForEachCell) {
  expect_one_thread_for_each_cell<false, Index>();
  expect_one_thread_for_each_cell<true, Index, Index>();
  expect_one_thread_for_each_cell<false, Index, Index, Index>();
  expect_one_thread_for_each_cell<true, Index, Index, Index, Index>();
  expect_one_thread_for_each_cell<false, Index, Index, Index, Index, Index, Index>();
}

TEST(Threads, GenerateHasOneForEachCell) {
  for (int axes = 0; axes <= max_axes; ++axes) {
    expect_codes(axes, [](const Box& box, const Codes& codes) {
      detail::generate_by_threads(box, codes.data(), CodeOfPoint());
    });
  }
}

}  // namespace
}  // namespace selvage::test
