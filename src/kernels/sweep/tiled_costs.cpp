#include "kernels/sweep/tiled_costs.hpp"

#include "base/arithmetic.hpp"
#include "compiler/procedure/cost_model.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// The shape that no shard of the sweep's grid exceeds.
Shape largest_shape(const Tables& tables, const Sweep& sweep) {
  const Decomposition& grid = tables[sweep.body->grid];
  Shape shape;
  for (int a = 0; a < grid.axes(); ++a) shape.push_back(grid.cuts(a).longest());
  return shape;
}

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

double map_seconds(const Kernel& /*kernel*/) { return 0.035e-9; }

double host_seconds(const Tables& tables, const Sweep& sweep, const Machine& machine,
                    KernelSeconds kernel_seconds) {
  // Rough seconds to copy a byte within a core's cache, and from memory.
  constexpr double cached_seconds = 0.02e-9;
  constexpr double memory_seconds = 0.2e-9;
  // A core's share of the next cache is about this many times its own. What a tile needs beyond that spills
  // to memory.
  constexpr double shared_caches = 6;

  const Shape shape = largest_shape(tables, sweep);
  const Tiling tiling = tiling_for(sweep, shape, machine);
  const Work work(tables, sweep, shape, tiling.counts);
  if (takes_too_much_memory(sweep, shape, tiling, work)) return CostModel::never;
  const auto cache = static_cast<double>(machine.cache_bytes);
  const double spilled = 1 - shared_caches * cache / std::max(tiling.bytes, shared_caches * cache);
  const double load_seconds = work.loaded <= cache * machine.threads ? cached_seconds : memory_seconds;
  double computing = 0;
  for (const Invocation& invocation : sweep.invocations) {
    const double seconds =
        kernel_seconds(*invocation.kernel) * (tiling.bytes <= cache ? 1 : 1.2) + 2 * spilled * memory_seconds;
    for (const LevelId result : invocation.results) computing += work.bytes_of[result] * seconds;
  }
  // The cells of halos and seams are copied once more.
  const double halo = work.loaded - Work(tables, sweep, shape, Shape::filled(shape.axes(), 0)).loaded;
  return machine.latency + (halo * load_seconds + computing + work.loaded * load_seconds) / machine.threads;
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
