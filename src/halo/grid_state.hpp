#pragma once

#include <memory>
#include <selvage/exchange/grid.hpp>
#include <vector>

#include "base/recent.hpp"
#include "comm/context/context.hpp"
#include "geometry/decomposition.hpp"

namespace selvage::detail {

/// What the handles to one grid share.
struct GridState : std::enable_shared_from_this<GridState> {
  /// The cached plan of an operation that has run on this grid's arrays.
  struct Prepared {
    std::shared_ptr<void> plan;                 ///< of a type that the layer of arrays knows
    std::shared_ptr<const Decomposition> home;  ///< where new results lie; null for this grid
  };

  /// Not collective.
  GridState(std::shared_ptr<Context> shared_context, Decomposition split);

  /// Returns the grid for results with the decomposition `split`. Asking again gives the same grid, with its
  /// cached plans. The first grid of a family, its keeper, holds the most recently used of those derived from
  /// it, directly or not. They hold none themselves, so a long chain of operations keeps few grids alive.
  [[nodiscard]] Grid derived(const Decomposition& split);

  std::shared_ptr<Context> context;
  Decomposition decomposition;
  Box owned;
  Index id;  ///< never given to another grid of this process
  Recent<Prepared> prepared;

 private:
  std::weak_ptr<GridState> keeper_;                  ///< with none alive, this grid is its own keeper
  std::vector<std::shared_ptr<GridState>> derived_;  ///< the most recently used first
};

/// "a 32x48 grid on 2x1 ranks"
[[nodiscard]] std::string grid_text(const Decomposition& split);

/// Throws an error in `call` unless both grids were made on one communicator.
void require_same_context(const char* call, const GridState& a, const GridState& b);

}  // namespace selvage::detail
