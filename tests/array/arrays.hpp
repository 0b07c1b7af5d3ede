#pragma once

#include <gtest/gtest.h>

#include <selvage/array/operations.hpp>

#include "support/errors.hpp"
#include "support/grids.hpp"

namespace selvage::test {

using Values = std::vector<double>;

/// 0, 1, 2, ... row-major.
inline Array<double> counting(const Grid& grid) {
  Values values(grid.size());
  std::iota(values.begin(), values.end(), 0.0);
  return scatter(grid, values);
}

inline Array<double> counting(MPI_Comm comm, Index n) { return counting(Grid(comm, {n})); }

/// The number of cells on each rank.
inline Ints shard_sizes(const Grid& grid) {
  Ints sizes;
  for (int rank = 0; rank < size_of(grid.comm()); ++rank) sizes.push_back(grid.owned(rank).size());
  return sizes;
}

/// Traffic in doubles.
inline Traffic costing(Index exchanges, Index messages, Index cells) {
  return {exchanges, messages, 8 * cells};
}

}  // namespace selvage::test

#define EXPECT_TRAFFIC(comm, expected, ...) \
  EXPECT_EQ(::selvage::test::total_traffic(comm, [&] { static_cast<void>(__VA_ARGS__); }), expected)
