// The meanings of the operations that move cells, as maps from a result's indices to its source's. A `call`
// is the name of the operation in the errors for bad arguments.
#pragma once

#include <selvage/geometry/range.hpp>
#include <vector>

#include "schedule/schedule.hpp"

namespace selvage::detail {

/// The most results of one multi-op.
inline constexpr Index max_results = 65536;

/// Results of one shape, each filled from the same source.
struct Move {
  Decomposition home;  ///< where a new result lies
  std::vector<std::vector<AxisMap>> results;
};

/// The number of results, `left + right + 1`.
Index checked_result_count(const char* call, Index left, Index right);

/// One slice per axis of `shape`.
[[nodiscard]] std::vector<Stride> checked_slices(const char* call, const Shape& shape, const Ranges& ranges);

[[nodiscard]] Move copy_move(const Decomposition& source);

[[nodiscard]] Move shift_move(const char* call, const Decomposition& source, Index axis, Index amount,
                              const Boundaries& boundaries);

[[nodiscard]] Move multi_rotate_move(const char* call, const Decomposition& source, Index axis, Index left,
                                     Index right);

[[nodiscard]] Move slice_move(const char* call, const Decomposition& source, const Ranges& ranges);

[[nodiscard]] Move multi_slice_move(const char* call, const Decomposition& source, const Ranges& ranges,
                                    Index axis, Index left, Index right);

/// What the result of an update needs of the old array, and of the part. Where the part has steps the two
/// overlap, and the part must be written last.
struct Update {
  Need old;
  Need part;
};

[[nodiscard]] Update update_needs(const char* call, const Decomposition& old, const Shape& part,
                                  const Ranges& ranges);

}  // namespace selvage::detail
