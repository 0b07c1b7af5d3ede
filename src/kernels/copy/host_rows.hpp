// The innermost loops of copies on the host.
#pragma once

#include <bit>

#include "kernels/copy/copy.hpp"

namespace selvage::detail {

/// Two loops around a row.
struct Rows {
  Index bytes = 0;
  Loop inner;
  Loop outer;

  /// For a twin kernel, how far the second row of each pair lies from the first.
  Index twin_to = 0;
  Index twin_from = 0;

  /// Whether to ask for each row before its turn. Only the kernels of `for_each_long_row` do.
  bool prefetches = false;
};

using RowKernel = void (*)(std::byte* to, const std::byte* from, const Rows& rows);

/// The fastest kernel that this processor has for rows of `bytes`. With `streaming`, long rows are written
/// past the cache, which saves reading the lines that they replace.
[[nodiscard]] RowKernel moving_kernel(Index bytes, bool streaming);

/// For rows that are used at once. The string instructions of memcpy are slow on some processors if the two
/// ends are aligned differently, so this is a loop of vectors at any length.
[[nodiscard]] RowKernel caching_kernel(Index bytes);

/// The kernel that moves each row together with its twin. The two ends of an array's rows share cache lines
/// and pages, so one pass over both costs little more than one over either. A row is one cache line at most.
[[nodiscard]] RowKernel twin_kernel(Index bytes);

/// The loop of a copy that goes along the rows of its source, if the innermost goes along those of its
/// target; or 0.
[[nodiscard]] int transposed_loop(const Copy& copy);

/// For a copy whose outer loop is that one. It moves square tiles, so that it uses all of each cache line at
/// once.
[[nodiscard]] RowKernel transposing_kernel(Index bytes);

/// For a copy of single cells that are adjacent at one end, and at the other are every second cell or all the
/// same. Null for any other copy, or if the processor lacks the instructions.
[[nodiscard]] RowKernel spaced_kernel(const Copy& copy);

/// Whether the `moving_kernel` for rows of `bytes` can also move any part of one.
[[nodiscard]] bool takes_parts(Index bytes);

/// For rows of any whole number of `number`, in a copy that `computes`.
[[nodiscard]] RowKernel computing_kernel(Number number, Action action, bool negate);

/// Calls `row(to, from)` for each of the rows.
template <class Row>
[[gnu::always_inline]] inline void for_each_row(std::byte* to, const std::byte* from, const Rows& rows,
                                                const Row& row) {
  const Loop inner = rows.inner;
  const Loop outer = rows.outer;
  for (Index i = 0; i < outer.count; ++i) {
    Index to_offset = i * outer.to_stride;
    Index from_offset = i * outer.from_stride;
    for (Index j = 0; j < inner.count; ++j, to_offset += inner.to_stride, from_offset += inner.from_stride) {
      row(to + to_offset, from + from_offset);
    }
  }
}

/// The same, for rows of several cache lines. If those come in falling order, as beyond a fold, the processor
/// does not see the next one coming.
template <class Row>
[[gnu::always_inline]] inline void for_each_long_row(std::byte* to, const std::byte* from, const Rows& rows,
                                                     const Row& row) {
  if (!rows.prefetches) return for_each_row(to, from, rows, row);
  const Loop inner = rows.inner;
  const Loop outer = rows.outer;
  const Index bytes = rows.bytes;
  // Within a short inner loop the rows lie close together, so it looks a whole turn of that ahead.
  const Loop ahead = inner.count < 8 ? outer : Loop{1, 2 * inner.to_stride, 2 * inner.from_stride};
  for (Index i = 0; i < outer.count; ++i) {
    Index to_offset = i * outer.to_stride;
    Index from_offset = i * outer.from_stride;
    for (Index j = 0; j < inner.count; ++j, to_offset += inner.to_stride, from_offset += inner.from_stride) {
      // The addresses are sums of integers, since they may lie past the arrays.
      for (Index at = 0; at < bytes; at += 64) {
        __builtin_prefetch(
            std::bit_cast<const void*>(std::bit_cast<Index>(from) + from_offset + ahead.from_stride + at));
        __builtin_prefetch(
            std::bit_cast<const void*>(std::bit_cast<Index>(to) + to_offset + ahead.to_stride + at), 1);
      }
      row(to + to_offset, from + from_offset);
    }
  }
}

}  // namespace selvage::detail
