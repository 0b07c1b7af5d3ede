// What a plan does, as a list of rounds. It is the same on every rank.
#pragma once

#include "compiler/graph/access.hpp"
#include "compiler/procedure/sweep.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail {

/// Cells going from one store to another.
struct Move {
  enum class Kind : std::uint8_t {
    read,     ///< each cell of the target reads the source by `access`
    around,   ///< the same, but for the box of `slices`
    into,     ///< the source goes to `slices` of the target
    reshape,  ///< in row-major order
  };

  Kind kind = Kind::read;
  int target = 0;
  Access access = {};
  std::vector<Stride> slices = {};
  Box demand = {};  ///< the target's other cells are never read
};

/// A loaded value of a sweep. The cells that other ranks own come to patches, where the sweep finds them.
struct Load {
  std::shared_ptr<const Sweep> sweep;
  int value = 0;
};

/// What one exchange takes from one store, as one schedule. No cell travels twice to a rank.
struct Fetch {
  int source = 0;
  std::vector<Move> moves = {};
  std::vector<Load> loads = {};
};

/// It has at most one message for each peer.
using Exchange = std::vector<Fetch>;

struct StoredReduction {
  Reduction reduction;
  int source = 0;
  int target = 0;
};

/// Work that depends on earlier rounds alone. The exchanges start first, and the sweeps overlap the last.
struct Round {
  std::vector<Exchange> exchanges = {};
  std::vector<std::shared_ptr<const Sweep>> sweeps = {};
  std::vector<StoredReduction> reductions = {};
};

using Procedure = std::vector<Round>;

}  // namespace selvage::detail
