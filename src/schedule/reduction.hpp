#pragma once

#include <selvage/geometry/cell_type.hpp>
#include <selvage/planner/operator.hpp>
#include <vector>

#include "geometry/decomposition.hpp"

namespace selvage::detail {

/// The 32-bit digits that hold any sum of `max_cells` floats or doubles, and its sign.
[[nodiscard]] constexpr int exact_sum_digits(std::size_t number_size) {
  return number_size == sizeof(float) ? 11 : 68;
}

/// Each rank reduces its shard to partial results, and those are merged in a number of rounds that is
/// logarithmic in the ranks along the axis.
struct Reduction {
  Operator code = Operator::add;  ///< add, multiply, minimum or maximum
  CellType type = {};
  int axis = -1;  ///< -1 for all

  /// Every cell along the axis gets the result, which so lies as the source does. Otherwise it lies at
  /// `reduced(source, axis)`.
  bool spread = false;

  /// A floating sum is rounded once. Otherwise its partial results are plain numbers.
  bool exact = true;

  /// The size of a partial result for one cell of the result.
  [[nodiscard]] Index partial_bytes() const;
};

/// One rank's part in one round. A peer of -1 is none.
struct ReductionRound {
  int to = -1;
  int from = -1;
  bool replaces = false;  ///< what it receives is the total, and not a part of it
};

/// The rounds in which `rank` sends or receives `partial_count` partial results, in their order.
[[nodiscard]] std::vector<ReductionRound> rounds_of(const Reduction& reduction, const Decomposition& source,
                                                    int rank);
/// The rounds after which every rank has the total of all.
[[nodiscard]] std::vector<ReductionRound> all_reduce_rounds(int ranks, int rank);
[[nodiscard]] Index partial_count(const Reduction& reduction, const Decomposition& source, int rank);

}  // namespace selvage::detail
