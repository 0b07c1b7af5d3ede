// Copies of single cells, such as those of a slice with steps of 2, or of one constant to many ghosts. Masks
// keep each vector off the cells in between, which another thread may be writing.
#include <algorithm>
#include <cstring>

#include "kernels/copy/host_rows.hpp"
#include "kernels/device/vector_width.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace selvage::detail {

#if defined(__x86_64__)
namespace {

/// The 4-byte lanes of the first `cells` cells that lie `step` apart.
template <class Cell>
constexpr __mmask16 lanes_of(Index cells, int step) {
  const unsigned spaced = sizeof(Cell) == 4 ? 0x5555 : 0x3333;
  return static_cast<__mmask16>(((1U << cells * step * sizeof(Cell) / 4) - 1) & (step == 2 ? spaced : ~0U));
}

template <class Cell, int ToStep, int FromStep>
[[gnu::target("avx512f"), gnu::always_inline]] inline void move_cells(std::byte* to, const std::byte* from,
                                                                      Index cells) {
  __m512i vector;
  if constexpr (FromStep == 0) {
    Cell cell;
    std::memcpy(&cell, from, sizeof(Cell));
    vector = sizeof(Cell) == 4 ? _mm512_set1_epi32(static_cast<int>(cell)) : _mm512_set1_epi64(cell);
  } else {
    const __mmask16 read = lanes_of<Cell>(cells, FromStep);
    vector = _mm512_maskz_loadu_epi32(read, from);
    if constexpr (FromStep == 2) vector = _mm512_mask_compress_epi32(vector, read, vector);
  }
  const __mmask16 written = lanes_of<Cell>(cells, ToStep);
  if constexpr (ToStep == 2) vector = _mm512_mask_expand_epi32(vector, written, vector);
  _mm512_mask_storeu_epi32(to, written, vector);
}

template <class Cell, int ToStep, int FromStep>
[[gnu::target("avx512f")]] void spaced_rows(std::byte* to, const std::byte* from, const Rows& rows) {
  constexpr Index bytes = sizeof(Cell);
  constexpr Index per_vector = 64 / bytes / std::max(ToStep, FromStep);
  const Index cells = rows.inner.count;
  const Loop outer = rows.outer;
  for (Index i = 0; i < outer.count; ++i) {
    std::byte* const target = to + i * outer.to_stride;
    const std::byte* const source = from + i * outer.from_stride;
    Index j = 0;
    for (; j + per_vector < cells; j += per_vector)
      move_cells<Cell, ToStep, FromStep>(target + j * ToStep * bytes, source + j * FromStep * bytes,
                                         per_vector);
    move_cells<Cell, ToStep, FromStep>(target + j * ToStep * bytes, source + j * FromStep * bytes, cells - j);
  }
}

template <class Cell>
RowKernel kernel_for(const Loop& inner) {
  const auto has_steps = [&](Index to, Index from) {
    constexpr Index bytes = sizeof(Cell);
    return inner.to_stride == to * bytes && inner.from_stride == from * bytes;
  };
  if (has_steps(1, 0)) return spaced_rows<Cell, 1, 0>;
  if (has_steps(1, 2)) return spaced_rows<Cell, 1, 2>;
  return has_steps(2, 1) ? spaced_rows<Cell, 2, 1> : nullptr;
}

}  // namespace
#endif

RowKernel spaced_kernel([[maybe_unused]] const Copy& copy) {
#if defined(__x86_64__)
  if (copy.computes() || widest_vector_bytes() < 64) return nullptr;
  if (copy.row_bytes == 4) return kernel_for<std::int32_t>(copy.loops[0]);
  if (copy.row_bytes == 8) return kernel_for<std::int64_t>(copy.loops[0]);
#endif
  return nullptr;
}

}  // namespace selvage::detail
