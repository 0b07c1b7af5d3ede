#include "kernels/copy/device_transpose.hpp"

#include "base/thresholds.hpp"
#include "kernels/copy/device_rows.hpp"
#include "kernels/device/teams.hpp"

namespace selvage::detail::copying {

namespace {

constexpr int tile_side = 32;

/// The target is contiguous along the first loop, and the source along the second.
template <int Bytes>
struct TransposeTile {
  static constexpr int rows_at_once = threads_per_block / tile_side;
  static constexpr int cells_per_lane = tile_side / rows_at_once;

  /// With one cell more than the tile has, a column lies in different banks of the scratch memory.
  static constexpr int pitch = tile_side + 1;

  DeviceRows rows;
  Ends ends;
  Dim3 extents;
  std::byte* const* slots;

  /// Cells that do not lie at multiples of their size go straight to the target.
  KOKKOS_FUNCTION void move_unaligned(const Team& team, std::byte* to, std::byte* from, int width,
                                      int height) const {
    team.for_each_lane([&](unsigned lane) {
      const int i = lane % tile_side;
      for (int j = lane / tile_side; i < width && j < height && j < tile_side; j += rows_at_once) {
        move_words(to + i * Bytes + j * rows.levels[1].stride.to,
                   from + i * rows.levels[0].stride.from + j * Bytes, Bytes);
      }
    });
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index source_pitch = rows.levels[0].stride.from;
    const Index target_pitch = rows.levels[1].stride.to;
    const int x = team.index.x * tile_side;
    const int y = team.index.y * tile_side;
    const Offsets plane = rows.offsets(2, team.index.z);
    std::byte* const to =
        slots[ends.to.slot] + (ends.to.offset + plane.to + Index{x} * Bytes + y * target_pitch);
    std::byte* const from =
        slots[ends.from.slot] + (ends.from.offset + plane.from + x * source_pitch + Index{y} * Bytes);
    const int width = extents.x - x;
    const int height = extents.y - y;
    auto* const tile = reinterpret_cast<Word<Bytes>*>(team.scratch);

    if constexpr (Bytes > 1) {
      if ((low_bits(to) | low_bits(from) | source_pitch | target_pitch) % Bytes != 0)
        return move_unaligned(team, to, from, width, height);
    }
    team.for_each_lane([&](unsigned lane) {
      const int j = lane % tile_side;
      // All reads start before the first is waited for.
      Word<Bytes> cells[cells_per_lane] = {};
      for (int n = 0; n < cells_per_lane; ++n) {
        const int i = lane / tile_side + n * rows_at_once;
        if (i < width && j < height) cells[n] = word_at<Bytes>(from + i * source_pitch + j * Bytes);
      }
      for (int n = 0; n < cells_per_lane; ++n)
        tile[(lane / tile_side + n * rows_at_once) * pitch + j] = cells[n];
    });
    team.barrier();
    team.for_each_lane([&](unsigned lane) {
      const int i = lane % tile_side;
      for (int n = 0; n < cells_per_lane; ++n) {
        const int j = lane / tile_side + n * rows_at_once;
        if (i < width && j < height) word_at<Bytes>(to + i * Bytes + j * target_pitch) = tile[i * pitch + j];
      }
    });
  }
};

template <int Bytes>
Launch transpose_of_words(const Copy& copy) {
  if (copy.row_bytes != Bytes) {
    if constexpr (Bytes < chunk_bytes) return transpose_of_words<2 * Bytes>(copy);
    return {};
  }
  const Dim3 extents{static_cast<int>(copy.loops[0].count), static_cast<int>(copy.loops[1].count),
                     static_cast<int>(copy.rows() / copy.loops[0].count / copy.loops[1].count)};
  return [rows = DeviceRows(copy), ends = Ends{copy.to, copy.from}, extents](
             const std::string& label, const void* instance, std::byte* const* slots) {
    using Kernel = TransposeTile<Bytes>;
    launch_teams(label, instance, Lanes({tile_side, tile_side, 1}).blocks_for(extents), threads_per_block,
                 tile_side * Kernel::pitch * Bytes, Kernel{rows, ends, extents, slots});
  };
}

}  // namespace

Launch tiled_transpose(Copy copy) {
  Loop* const past = copy.loops + std::max(copy.depth, 1);
  Loop* const read = std::ranges::find(copy.loops + 1, past, copy.row_bytes, &Loop::from_stride);
  if (copy.computes() || read == past || copy.loops[0].to_stride != copy.row_bytes ||
      std::min(copy.loops[0].count, read->count) < thresholds.least_transposed_side) {
    return {};
  }
  std::rotate(copy.loops + 1, read, read + 1);
  return transpose_of_words<1>(copy);
}

}  // namespace selvage::detail::copying
