// CUDA text for the partial results of a sweep. Threads keep running totals, and each block passes its own on
// to one in the device's memory. Two small kernels clear those before the sweep and save them after it.
#pragma once

#include "compiler/graph/graph.hpp"
#include "kernels/codegen/cuda/parameters.hpp"

namespace selvage::detail::codegen {

/// The address that a store has in one step of a sweep, if `address` is its usual one.
[[nodiscard]] std::string in_step(const Graph& graph, const Sweep& sweep, StoreId store, Index step,
                                  const std::string& address);

class TotalsText {
 public:
  TotalsText(const Graph& graph, const Sweep& sweep, Parameters& parameters);

  /// Statements for the start of a kernel, and for its end.
  std::string opening;
  std::string closing;

  /// The bodies of the two small kernels, which are empty if they are not needed. Any number of blocks may
  /// clear, and one thread of block i saves the total i.
  std::string clearing;
  std::string saving;

  Index count = 0;         ///< of the totals
  Index words = 0;         ///< that they take in the device's memory
  Index bundle_bytes = 0;  ///< of the largest bundle

  /// The statement by which the partial result `level` takes in a cell.
  [[nodiscard]] std::string taking(LevelId level, const std::string& cell) const;

 private:
  void add_sum(const Reduction& reduction, LevelId level, const std::string& partial);
  void add_plain_total(const Reduction& reduction, LevelId level, const std::string& partial);

  std::string total_;  ///< the address of the one that is being added
  std::string passing_;
  Index sums_ = 0;
  std::map<LevelId, std::string> calls_;  ///< up to their last argument
};

}  // namespace selvage::detail::codegen
