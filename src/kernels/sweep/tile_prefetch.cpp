// What a tile's kernels ask for while they compute, so that the next wave's loads find it in cache.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "kernels/sweep/tile.hpp"

namespace selvage::detail {

namespace {

/// Asking for more lines at once than a core can have on their way stalls it.
constexpr Index lines_at_once = 12;

}  // namespace

void Tile::expect_misses() {
  if (wave_ == 0 || steps_.back().planes < 4 * wave_) return;
  const Copy& copy = copies_.back().task.copy();
  const Index bytes = (copy.rows() - 1) * copy.loops[0].from_stride + copy.row_bytes;
  if (copy.depth > 1 || bytes < thresholds.least_forecast_bytes || bytes > 2 * copy.bytes()) return;
  forecasts_.push_back({static_cast<int>(steps_.size()) - 1, copy.from.offset, bytes});
}

/// The large calls of a wave share the next wave's sources between them.
void Tile::plan_prefetch() {
  Index bytes = 0;
  for (const Forecast& forecast : forecasts_) bytes = std::max(bytes, forecast.bytes);
  std::erase_if(forecasts_, [&](const Forecast& forecast) { return 2 * forecast.bytes < bytes; });
  if (forecasts_.empty()) return;
  const auto cells_of = [&](const Call& call) {
    return call.block.past < wave_ || call.block.cells < thresholds.prefetching_row_cells
               ? 0
               : wave_ * call.block.rows * call.block.cells;
  };
  Index cells = 0;
  for (const Call& call : calls_) cells += cells_of(call);
  const Index runs = std::min<Index>(std::ssize(forecasts_) * wave_, most_runs);
  const Index lines = std::max<Index>(lines_at_once / runs, 1);
  const Index interval = std::max<Index>(cells * lines * 64 / bytes / 8, 1) * 8;
  Index done = 0;
  for (Call& call : calls_) {
    const Index between = std::min(interval, call.block.cells / 16 * 8);
    if (cells_of(call) > 0)
      call.block.prefetch = {nullptr, 0, bytes * done / cells, round_up(between * bytes / cells, 64),
                             between};
    done += cells_of(call);
  }
}

int Tile::runs_of_wave(Index front, const std::byte** runs) const {
  int count = 0;
  for (const Forecast& forecast : forecasts_) {
    const Step& step = steps_[forecast.step];
    const Index past = std::min(front + wave_ - step.time, step.planes);
    for (Index plane = std::max<Index>(front - step.time, 0); plane < past && count < most_runs; ++plane) {
      runs[count++] = copies_[step.number].from[plane] + forecast.offset;
    }
  }
  return count;
}

}  // namespace selvage::detail
