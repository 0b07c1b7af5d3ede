// What a plan does, as a list of rounds. It is the same on every rank.
#pragma once

#include <functional>

#include "compiler/graph/access.hpp"
#include "compiler/procedure/sweep.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail {

/// A copy of cells from one store to another.
struct Move {
  enum class Kind : std::uint8_t {
    read,     ///< each cell of the target reads the source by `access`
    around,   ///< the same, for the cells outside the box of `slices`
    into,     ///< the source goes to `slices` of the target
    reshape,  ///< in row-major order
    seams,    ///< by `across`
  };

  Kind kind = Kind::read;
  Access access = {};
  std::vector<Stride> slices = {};
  StoreId target = StoreId::none;
  Box demand = {};  ///< the target's other cells are never read
  std::optional<SeamRead> across = {};
};

/// A loaded level of a sweep. The cells that other ranks own arrive in patches, which are dense boxes.
struct Load {
  const Sweep* sweep;
  LevelId level;

  [[nodiscard]] const Level& loaded() const { return sweep->levels[level]; }
  friend auto operator<=>(const Load&, const Load&) = default;
};

/// What one exchange takes from one store, as one schedule. No cell travels twice to a rank.
struct Fetch {
  StoreId source = StoreId::none;
  std::vector<Move> moves = {};
  std::vector<Load> loads = {};
};

/// An exchange has at most one message for each peer.
using Exchange = std::vector<Fetch>;

struct StoredReduction {
  Reduction reduction;
  StoreId source;
  StoreId target;
  /// If there is one, the result is just the cells at the index that it holds, and the source may have any
  /// strides.
  StoreId index = StoreId::none;
};

/// The total of the partial results that all ranks have in some stores.
struct Total {
  Reduction reduction;  ///< for a bundle, a sum of opaque cells
  std::vector<StoreId> partials;
  StoreId target;
};

/// Work that depends on earlier rounds alone. The exchanges start first, and the sweeps overlap the last of
/// them.
struct Round {
  std::vector<Exchange> exchanges = {};
  std::vector<std::shared_ptr<const Sweep>> sweeps = {};
  std::vector<StoredReduction> reductions = {};
  std::vector<Total> totals = {};  ///< they share one all-reduce

  /// Calls `visit(store, is_written)` for each use of a store, with all reads before the writes.
  void for_each_store(const std::function<void(StoreId, bool)>& visit) const;
};

using Procedure = std::vector<Round>;

/// Throws an error that names `pass` unless each value and each temporary store is written before it is read,
/// cell types agree, and the stores that must be dense are.
void verify(const char* pass, const Graph& graph, const Procedure& procedure);

}  // namespace selvage::detail
