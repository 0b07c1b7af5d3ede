// How the host takes a chain: as passes over a piece of the block, each of which stores one term.
#pragma once

#include <array>
#include <vector>

#include "kernels/interpreter/accumulator.hpp"
#include "kernels/interpreter/chain_loops.hpp"

namespace selvage::detail::chaining {

/// A run of floating arithmetic, or any one instruction.
struct Pass {
  int term = 0;
  const Accumulator* accumulator = nullptr;
  std::vector<AccumulatorStep> program = {};
  OperationLoop loop = nullptr;
  std::array<int, 3> operands = {};  ///< of the loop; the first stands in for those that it lacks

  /// All its terms are temporaries, whose rows follow each other and so make one.
  bool is_flat = false;
};

/// A term that has a place in scratch memory.
struct Temporary {
  int term = 0;
  Index size = 0;    ///< of a cell
  Index offset = 0;  ///< of its place, for each cell of the piece
};

struct Passes {
  std::vector<Pass> of_scalars;  ///< loops, on one cell
  std::vector<Pass> of_rows;
  std::vector<Temporary> repeated;  ///< scalars that passes read as rows
  std::vector<Temporary> stored;
  Index scratch_per_cell = 0;
};

[[nodiscard]] Passes passes_of(const Chain& chain, int vector_bytes);

}  // namespace selvage::detail::chaining
