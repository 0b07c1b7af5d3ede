// Hand-written exchanges of a periodic box stencil's ghosts, for row-major doubles in host memory.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

/// Equal shards in a row of ranks. A 2-D problem has one cell and no ghosts on the first axis.
struct HaloProblem {
  std::array<int, 3> cells;
  std::array<int, 3> ghosts;
  int split;  ///< the axis that is divided among the world's ranks
  std::vector<double*> fields = {};

  [[nodiscard]] std::int64_t extent(int axis) const { return cells[axis] + 2 * ghosts[axis]; }
};

/// Calls `visit(i, j, k, is_owned)` for each position in a ghosted shard, in memory order.
template <class Visit>
void for_each_position(const HaloProblem& problem, Visit visit) {
  const auto inside = [&](int axis, int at) {
    return at >= problem.ghosts[axis] && at < problem.ghosts[axis] + problem.cells[axis];
  };
  for (int i = 0; i < problem.extent(0); ++i) {
    for (int j = 0; j < problem.extent(1); ++j) {
      for (int k = 0; k < problem.extent(2); ++k)
        visit(i, j, k, inside(0, i) && inside(1, j) && inside(2, k));
    }
  }
}

using Exchange = std::function<void()>;

/// A packed message for each of the 26 directions, with all fields in it.
[[nodiscard]] Exchange message_per_direction(const HaloProblem& problem);

/// A message for each direction and field, described by a subarray datatype.
[[nodiscard]] Exchange subarray_datatypes(const HaloProblem& problem);

/// One packed message per peer, and direct copies to self while it travels.
[[nodiscard]] Exchange message_per_peer(const HaloProblem& problem);

}  // namespace bench
