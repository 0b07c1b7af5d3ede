// A sweep as CUDA kernels. Their text is the same on every rank, and holds no text of the user's.
#pragma once

#include "compiler/graph/graph.hpp"
#include "kernels/codegen/cuda/block_shape.hpp"
#include "kernels/codegen/cuda/parameters.hpp"

namespace selvage::detail::codegen {

inline constexpr Index clearing_threads = 64;

/// The kernels are `<name>_rim`, which can do any tile, and as far as they are needed `<name>_interior`,
/// `<name>_clear` and `<name>_save`. The interior's meets no boundary and no patch. It checks no index,
/// except for slabs and windows.
struct SweepSource {
  SweepSource(const Graph& graph, const Sweep& sweep, const BlockShape& block, std::string kernel_name);

  std::string name;
  std::string text;
  std::vector<Parameter> parameters;

  bool has_interior = false;
  Index clearing_blocks = 0;
  Index totals = 0;
  Index totals_words = 0;

  /// The roots that go to the twins of their stores, because other blocks may still read the old cells.
  std::vector<StoreId> twinned;
};

}  // namespace selvage::detail::codegen
