// What a tile's kernels ask for while they compute, so that the next wave finds it in cache.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "kernels/sweep/tile.hpp"

namespace selvage::detail {

namespace {

/// Asking for more lines at once than a core can have on their way stalls it.
constexpr Index lines_at_once = 12;

}  // namespace

void Tile::expect_misses(const Layout& cells, CellType type, Index time) {
  if (wave_ == 0 || cells.box.extent(0) < 4 * wave_ || std::ranges::min(cells.strides) <= 0) return;
  auto bytes = static_cast<Index>(type.size);
  for (int a = 1; a < cells.box.axes(); ++a) bytes += (cells.box.extent(a) - 1) * cells.strides[a];
  // The phases of a store lie among each other, so one forecast serves them all.
  for (Forecast& known : forecasts_) {
    const Index apart = cells.address.offset - known.address.offset;
    const Index planes = floor_div(apart + known.stride / 4, known.stride);
    if (known.address.slot != cells.address.slot || known.stride != cells.strides[0] ||
        4 * std::abs(apart - planes * known.stride) > known.bytes || 2 * std::abs(planes) > known.planes)
      continue;
    known.time = std::min(known.time, time - planes);
    return;
  }
  const Index used = cells.box.size() / cells.box.extent(0) * cells.strides[cells.box.axes() - 1];
  if (bytes >= thresholds.least_forecast_bytes && bytes <= 2 * used)
    forecasts_.push_back({cells.address, cells.strides[0], cells.box.extent(0), time, bytes});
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
    const Index past = std::min(front + wave_ - forecast.time, forecast.planes);
    for (Index plane = std::max<Index>(front - forecast.time, 0); plane < past && count < most_runs; ++plane)
      runs[count++] = forecast.first + plane * forecast.stride;
  }
  return count;
}

}  // namespace selvage::detail
