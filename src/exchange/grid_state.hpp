#pragma once

#include <memory>
#include <selvage/exchange/grid.hpp>

#include "exchange/recent.hpp"
#include "geometry/decomposition.hpp"
#include "transport/context.hpp"

namespace selvage::detail {

/// What the handles to one grid share.
struct GridState {
  /// An operation that has run on this grid's arrays.
  struct Prepared {
    std::shared_ptr<void> plan;       ///< of a type that the layer of arrays knows
    std::shared_ptr<GridState> home;  ///< where new results lie; null for this grid
  };

  /// Not collective.
  GridState(std::shared_ptr<Context> shared_context, Decomposition split);

  std::shared_ptr<Context> context;
  Decomposition decomposition;
  Box owned;
  Index id;  ///< never given to another grid of this process
  Recent<Prepared> prepared;
};

/// "a 32x48 grid on 2x1 ranks"
[[nodiscard]] std::string grid_text(const Decomposition& split);

/// Throws an error in `call` unless both grids were made on one communicator.
void require_same_context(const char* call, const GridState& a, const GridState& b);

}  // namespace selvage::detail
