#pragma once

#include <selvage/kernels/block.hpp>
#include <vector>

#include "compiler/procedure/chain.hpp"

namespace selvage::detail::chaining {

/// Runs a chain on the calling thread, as one loop for each operator. It takes a piece of a row at a time, so
/// that the values between the operators stay in the nearest cache.
class HostChain {
 public:
  /// One operator on some cells. The result overlaps no operand.
  using Loop = void (*)(std::byte* to, const std::byte* a, const std::byte* b, const std::byte* c,
                        Index cells);

  /// `vector_bytes` is at most `widest_vector_bytes()`.
  HostChain(const Chain& chain, int vector_bytes);

  void run(const Block& block) const;

 private:
  static constexpr int in_stream = -1;

  struct Term {
    Index size = 0;                    ///< of a cell
    int place = in_stream;             ///< in scratch memory, where a scalar is repeated to fill a piece
    Loop loop = nullptr;               ///< of an instruction
    std::array<int, 3> operands = {};  ///< the first stands in for those that it lacks
  };

  int arguments_;
  std::vector<Term> terms_;
  Index piece_cells_;
  Index place_bytes_;
};

}  // namespace selvage::detail::chaining
