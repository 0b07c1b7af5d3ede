#include "kernels/sweep/tiled_costs.hpp"

#include "base/arithmetic.hpp"
#include "compiler/procedure/cost_model.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// The bytes that all tiles load and compute, with their overlaps.
struct Work {
  double loaded = 0;
  double computed = 0;
  PerLevel<double> bytes_of;

  Work(const Tables& tables, const Sweep& sweep, const Shape& shape, Shape counts) {
    for (int a = 0; a < shape.axes(); ++a)
      counts[a] = counts[a] == 1 && folds(tables, sweep, a) ? 0 : counts[a];
    const PerLevel<double> shares = shares_of(sweep);
    for (const LevelId id : sweep.levels.ids()) {
      const Level& level = sweep.levels[id];
      double bytes = shares[id] * static_cast<double>(level.value->type.size);
      for (int a = 0; a < shape.axes(); ++a) bytes *= extent_of(sweep, level, a, shape[a], counts[a]);
      (level.is_loaded() ? loaded : computed) += bytes;
      bytes_of.add(bytes);
    }
  }
};

/// The memory in which tiles list their calls and the address of each plane, for this block and the smaller
/// ones.
double bookkeeping_bytes(const Sweep& sweep, const Shape& shape, const Tiling& tiling) {
  constexpr double call_bytes = 1200;
  constexpr double site_bytes = 56;
  const Index tiles = product(tiling.counts);
  const Index planes = tiling.wave > 0 ? shape[0] * (tiles / tiling.counts[0]) : 0;
  Index calls = tiles;  // one call covers the first axis and the last two
  for (int a = 1; a < shape.axes() - 2; ++a) calls = calls / tiling.counts[a] * shape[a];
  double bytes = static_cast<double>(sweep.levels.size()) *
                 (call_bytes * static_cast<double>(calls) + sizeof(void*) * static_cast<double>(planes));
  for (const Invocation& invocation : sweep.invocations)
    bytes += invocation.kernel->sites
                 ? site_bytes * static_cast<double>(invocation.kernel->sites->list.size())
                 : 0;
  return 2 * bytes;
}

/// With tiny planes or tiles, the bookkeeping would outgrow the state. It may take a quarter of that, or 4
/// MB.
bool takes_too_much_memory(const Sweep& sweep, const Shape& shape, const Tiling& tiling, const Work& work) {
  return bookkeeping_bytes(sweep, shape, tiling) > std::max(work.loaded / 4, 4e6);
}

}  // namespace

Shape largest_shape(const Tables& tables, const Sweep& sweep) {
  const Decomposition& grid = tables[sweep.body->grid];
  Shape shape;
  for (int a = 0; a < grid.axes(); ++a) shape.push_back(grid.cuts(a).longest());
  return shape;
}

double map_seconds(const Kernel& /*kernel*/) { return 0.035e-9; }

double host_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine,
                    KernelSeconds kernel_seconds) {
  // Rough seconds to copy a byte from a core's cache, from the shared one and from memory, and the more that
  // a byte takes if its row has gaps.
  constexpr double cached_seconds = 0.02e-9;
  constexpr double shared_seconds = 0.04e-9;
  constexpr double memory_seconds = 0.15e-9;
  constexpr double strided_seconds = 0.06e-9;
  // And those to start a call of a kernel, and a row.
  constexpr double call_seconds = 15e-9;
  constexpr double row_seconds = 2e-9;

  const Shape shape = largest_shape(tables, sweep);
  const Tiling tiling = tiling_for(sweep, shape, machine);
  const Work work(tables, sweep, shape, tiling.counts);
  if (takes_too_much_memory(sweep, shape, tiling, work)) return CostModel::never;
  const auto cache = static_cast<double>(machine.cache_bytes);
  // A core's share of the next cache is about six times its own. What a tile needs beyond that spills to
  // memory.
  const double shared = 6 * cache;
  const double spilled = 1 - shared / std::max(tiling.bytes, shared);
  const double crowding = 1 + 0.2 * std::clamp(2 * tiling.bytes / cache - 1, 0.0, 2.0);
  const double stored = Work(tables, sweep, shape, Shape::filled(shape.axes(), 0)).loaded;
  const double load_seconds =
      stored <= cache * machine.threads / 2 ? cached_seconds
      : stored <= std::max(shared * machine.threads, static_cast<double>(machine.shared_bytes) / 2)
          ? shared_seconds
          : memory_seconds;
  const int last = shape.axes() - 1;
  double seconds = 0;
  for (const Invocation& invocation : sweep.invocations) {
    const double per_byte = kernel_seconds(*invocation.kernel) * crowding + 2 * spilled * memory_seconds;
    for (const LevelId result : invocation.results) seconds += work.bytes_of[result] * per_byte;
    const Level& first = sweep.levels[invocation.results.front()];
    if (tiling.wave == 0 || work.bytes_of[invocation.results.front()] == 0) continue;
    const double cells =
        work.bytes_of[invocation.results.front()] / static_cast<double>(first.value->type.size);
    const double rows = cells / extent_of(sweep, first, last, ceil_div(shape[last], tiling.counts[last]));
    const double waves = extent_of(sweep, first, 0, shape[0], tiling.counts[0]) /
                         static_cast<double>(tiling.wave * tiling.counts[0]);
    seconds += rows * row_seconds + waves * static_cast<double>(product(tiling.counts)) * call_seconds;
  }
  for (const LevelId id : sweep.levels.ids())
    seconds += sweep.levels[id].is_loaded() && sweep.levels[id].value->is_strided
                   ? work.bytes_of[id] * strided_seconds
                   : 0;
  for (const Writing& writing : sweep.writings)
    seconds +=
        sweep.levels[writing.level].value->is_strided ? work.bytes_of[writing.level] * strided_seconds : 0;
  // The cells of halos and seams are copied once more.
  return machine.latency + (seconds + (2 * work.loaded - stored) * load_seconds) / machine.threads;
}

double device_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine) {
  // Round figures for a GPU of a data centre: a launch, and a byte that is read and written at 2 TB/s.
  constexpr double launch_seconds = 4e-6;
  constexpr double byte_seconds = 1e-12;

  const Shape shape = largest_shape(tables, sweep);
  const Tiling tiling = tiling_for(sweep, shape, machine);
  const Work work(tables, sweep, shape, tiling.counts);
  if (takes_too_much_memory(sweep, shape, tiling, work)) return CostModel::never;
  // Packing and unpacking the exchange are two more launches.
  return machine.latency + static_cast<double>(sweep.levels.size() + 2) * launch_seconds +
         (work.loaded + work.computed) * byte_seconds;
}

std::string tiles_text(const Tables& tables, const Sweep& sweep, const Machine& machine) {
  Shape tile = largest_shape(tables, sweep);
  const Tiling tiling = tiling_for(sweep, tile, machine);
  for (int a = 0; a < tile.axes(); ++a) tile[a] = ceil_div(tile[a], tiling.counts[a]);
  std::string text = tile.empty() ? "" : ", in tiles of up to " + shape_text(tile);
  if (tiling.wave > 0)
    text += fmt::format(", {} {}{} at a time", tiling.wave, tile.axes() == 2 ? "row" : "plane",
                        tiling.wave == 1 ? "" : "s");
  return text;
}

}  // namespace selvage::detail
