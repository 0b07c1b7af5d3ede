#pragma once

#include <selvage/kernels/block.hpp>
#include <vector>

#include "kernels/interpreter/chain_passes.hpp"

namespace selvage::detail::chaining {

/// Runs a chain on the calling thread, in pieces whose temporaries stay in the nearest cache.
class HostChain {
 public:
  /// `vector_bytes` is 16, 32 or 64, and at most `widest_vector_bytes()`.
  HostChain(const Chain& chain, int vector_bytes);

  void run(const Block& block) const;

 private:
  /// A term that lies in one of the block's streams.
  struct Streamed {
    int stream;
    int term;
    Index size;
  };

  void compute_scalars(const Block& block, Frame& frame) const;
  void place_temporaries(Frame& frame, std::byte* scratch, int rows, Index cells) const;
  void locate_rows(const Block& block, Index plane, Index row, bool across_planes, int rows,
                   Frame& frame) const;
  void run_passes(const Frame& frame, int rows, Index cells) const;
  void run_long_row(Frame& frame, Index cells) const;

  Passes passes_;
  std::vector<Streamed> scalars_;
  std::vector<Streamed> arrays_;  ///< the result too
  Index piece_cells_;
};

}  // namespace selvage::detail::chaining
