#include "kernels/interpreter/host_chain.hpp"

#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"

namespace selvage::detail::chaining {

namespace {

constexpr Index scratch_bytes = 16384;

/// A piece has so many cells or a multiple, so that every temporary is aligned.
constexpr Index piece_grain = 8;
static_assert(piece_grain * max_terms * Index{largest_cell} <= 2 * scratch_bytes);

Index piece_cells_for(Index scratch_per_cell) {
  if (scratch_per_cell == 0) return max_cells;
  const auto fitting = std::bit_floor(static_cast<std::uint64_t>(scratch_bytes / scratch_per_cell));
  return std::clamp<Index>(static_cast<Index>(fitting), piece_grain,
                           round_up(thresholds.piece_cells, piece_grain));
}

void copy_cell(std::byte* to, const std::byte* from, Index size) {
  switch (size) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    default: std::memcpy(to, from, size);
  }
}

template <std::size_t Size>
void repeat_sized(std::byte* __restrict to, const std::byte* __restrict cell, Index count) {
  for (Index i = 0; i < count; ++i) std::memcpy(to + i * Size, cell, Size);
}

void repeat_cell(std::byte* to, const std::byte* cell, Index size, Index count) {
  constexpr std::array by_size = {repeat_sized<1>, repeat_sized<2>, repeat_sized<4>, repeat_sized<8>,
                                  repeat_sized<16>};
  by_size[std::countr_zero(static_cast<std::uint64_t>(size))](to, cell, count);
}

void offset_each(std::byte** __restrict to, std::byte* const* __restrict from, Index offset, int count) {
  for (int i = 0; i < count; ++i) to[i] = from[i] + offset;
}

}  // namespace

HostChain::HostChain(const Chain& chain, int vector_bytes)
    : passes_(passes_of(chain, vector_bytes)), piece_cells_(piece_cells_for(passes_.scratch_per_cell)) {
  int stream = 0;
  for (const auto& [type, is_scalar] : chain.arguments) {
    (is_scalar ? scalars_ : arrays_).push_back({stream, stream, static_cast<Index>(type.size)});
    ++stream;
  }
  arrays_.push_back(
      {stream, passes_.of_rows.back().term, static_cast<Index>(chain.instructions.back().type.size)});
}

void HostChain::compute_scalars(const Block& block, Frame& frame) const {
  for (const auto& [stream, term, size] : scalars_) {
    copy_cell(frame.scalars[term], block.streams[stream].planes[block.first] + block.streams[stream].offset,
              size);
  }
  for (const Pass& pass : passes_.of_scalars) {
    const auto [a, b, c] = pass.operands;
    std::byte* const cells[] = {frame.scalars[pass.term], frame.scalars[a], frame.scalars[b],
                                frame.scalars[c]};
    pass.loop(cells, cells + 1, cells + 2, cells + 3, 1, 1);
  }
}

void HostChain::place_temporaries(Frame& frame, std::byte* scratch, int rows, Index cells) const {
  for (const auto& [term, size, offset] : passes_.repeated) {
    std::fill_n(frame.rows[term], rows, scratch + offset * piece_cells_);
    repeat_cell(frame.rows[term][0], frame.scalars[term], size, rows * cells);
  }
  for (const auto& [term, size, offset] : passes_.stored) {
    for (int r = 0; r < rows; ++r) frame.rows[term][r] = scratch + offset * piece_cells_ + r * cells * size;
  }
}

inline void HostChain::locate_rows(const Block& block, Index plane, Index row, bool across_planes, int rows,
                                   Frame& frame) const {
  const Stream* streams = block.streams;
  for (const Streamed& array : arrays_) {
    const Stream& stream = streams[array.stream];
    std::byte* const* planes = stream.planes + plane;
    const Index stride = stream.row_stride;
    const Index offset = stream.offset + row * stride;
    std::byte** to = frame.rows[array.term];
    if (across_planes) {
      offset_each(to, planes, offset, rows);
    } else {
      std::byte* first = planes[0] + offset;
      for (int r = 0; r < rows; ++r) to[r] = first + r * stride;
    }
  }
}

void HostChain::run_passes(const Frame& frame, int rows, Index cells) const {
  for (const Pass& pass : passes_.of_rows) {
    const int count = pass.is_flat ? 1 : rows;
    const Index length = pass.is_flat ? rows * cells : cells;
    if (pass.accumulator != nullptr) {
      pass.accumulator->run(pass.program.data(), frame, count, length);
    } else {
      const auto [a, b, c] = pass.operands;
      pass.loop(frame.rows[pass.term], frame.rows[a], frame.rows[b], frame.rows[c], count, length);
    }
  }
}

void HostChain::run_long_row(Frame& frame, Index cells) const {
  for (; cells > piece_cells_; cells -= piece_cells_) {
    run_passes(frame, 1, piece_cells_);
    for (const Streamed& array : arrays_) frame.rows[array.term][0] += piece_cells_ * array.size;
  }
  run_passes(frame, 1, cells);
}

void HostChain::run(const Block& block) const {
  if (block.first >= block.past || block.rows <= 0 || block.cells <= 0) return;
  Frame frame;
  alignas(64) std::byte scratch[2 * scratch_bytes];
  int batch = Frame::max_rows;
  while (batch > 1 && batch * block.cells > piece_cells_) batch /= 2;
  batch = static_cast<int>(std::min<Index>(batch, std::max(block.rows, block.past - block.first)));
  compute_scalars(block, frame);
  place_temporaries(frame, scratch, batch, std::min(block.cells, piece_cells_));

  // A batch of rows lies along the planes or within one, whichever makes it fuller.
  const bool across_planes = block.rows < std::min<Index>(batch, block.past - block.first);
  for (Index plane = block.first; plane < block.past; plane += across_planes ? batch : 1) {
    for (Index row = 0; row < block.rows; row += across_planes ? 1 : batch) {
      const auto rows =
          static_cast<int>(std::min<Index>(batch, across_planes ? block.past - plane : block.rows - row));
      if (rows == Frame::max_rows) {
        // A constant count lets the compiler unroll.
        locate_rows(block, plane, row, across_planes, Frame::max_rows, frame);
      } else {
        locate_rows(block, plane, row, across_planes, rows, frame);
      }
      if (block.cells > piece_cells_) {
        run_long_row(frame, block.cells);
      } else {
        run_passes(frame, rows, block.cells);
      }
    }
  }
}

}  // namespace selvage::detail::chaining
