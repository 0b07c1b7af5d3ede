// Arrays of real sizes on both sides of the thresholds, which keep their usual values here.
#pragma once

#include <gtest/gtest.h>

#include <selvage/array/operations.hpp>

#include "base/thresholds.hpp"
#include "support/oracle.hpp"
#include "support/world.hpp"

namespace selvage::test {

inline constexpr detail::Thresholds usual;

/// Each of the numbers, and its two neighbors if they are above 0.
inline Ints around(const Ints& numbers) {
  Ints all;
  for (const Index number : numbers) {
    for (Index near = std::max<Index>(number - 1, 1); near <= number + 1; ++near) all.push_back(near);
  }
  return all;
}

/// From `least` to `most`, each larger than the last by one part in `parts`.
inline Ints growing(Index least, Index most, Index parts) {
  Ints all;
  for (Index number = least; number <= most; number += std::max<Index>(number / parts, 1))
    all.push_back(number);
  return all;
}

/// A number from 0 to 126 for each place, with no short period.
inline Index scrambled(Index place) {
  return static_cast<Index>((static_cast<std::uint64_t>(place + 1) * 0x9E3779B97F4A7C15U >> 32) % 127);
}

template <class T>
std::vector<T> scrambled_cells(Index count) {
  std::vector<T> cells(count);
  for (Index i = 0; i < count; ++i) cells[i] = static_cast<T>(scrambled(i));
  return cells;
}

/// Whether this rank's cells of an array of two axes are `expected(row, column)`.
template <class T, class Expected>
testing::AssertionResult has_cells(const Array<T>& x, const Expected& expected) {
  const Box own = x.grid().owned();
  testing::AssertionResult result = testing::AssertionSuccess();
  x.read_on_host([&](const std::byte* bytes) {
    const auto* cell = reinterpret_cast<const T*>(bytes);
    for (Index i = own.lo[0]; i < own.hi[0]; ++i) {
      for (Index j = own.lo[1]; j < own.hi[1]; ++j, ++cell) {
        if (*cell == static_cast<T>(expected(i, j))) continue;
        result = testing::AssertionFailure() << "cell (" << i << ", " << j << ") of " << x.shape() << " is "
                                             << +*cell << ", not " << +static_cast<T>(expected(i, j));
        return;
      }
    }
  });
  return result;
}

}  // namespace selvage::test
