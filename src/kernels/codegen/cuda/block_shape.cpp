#include "kernels/codegen/cuda/block_shape.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "kernels/sweep/tiled_costs.hpp"

namespace selvage::detail::codegen {

namespace {

// Round figures for NVIDIA's GPUs since Volta. None has been checked on one.
constexpr double launch_seconds = 2.5e-6;
constexpr double memory_cycles = 500;
constexpr double operator_cycles = 4;
constexpr double barrier_cycles = 40;
constexpr double lanes_per_cycle =
    128;  ///< instructions, and also bytes from shared memory or the first cache
constexpr double start_instructions = 60;
constexpr double rim_instructions = 12;  ///< the more that a load takes in the rim's kernel
constexpr double most_registers = 255;
constexpr Index most_kept_planes = 64;

/// What one thread does for each plane.
struct ThreadWork {
  double operators = 0;
  double doubles = 0;     ///< those of the operators that work on doubles
  double near_bytes = 0;  ///< through shared memory and the first cache
  double loaded_bytes = 0;
  double stored_bytes = 0;
  double registers = 24;
  double barriers = 0;
  Index sums = 0;
  Index largest_cell = 0;
  Point load_margins;  ///< the cells that a tile loads beyond its own, along each axis

  ThreadWork(const Sweep& sweep, const ThreadMapping& mapping)
      : load_margins(Point::filled(sweep.body->shape.axes(), 0)) {
    const auto share_of = [&](const Shape& shape) {
      return std::min(static_cast<double>(product(shape)) /
                          static_cast<double>(std::max<Index>(product(sweep.body->shape), 1)),
                      1.0);
    };
    const auto size_of = [&](LevelId id) { return static_cast<double>(sweep.levels[id].value->type.size); };
    const auto bytes_of = [&](LevelId id) { return size_of(id) * share_of(sweep.levels[id].value->shape); };
    for (const Column& column : mapping.columns) {
      if (column.is_occasional) continue;
      near_bytes += bytes_of(column.level);
      for (int a = 0; a < load_margins.axes(); ++a) {
        if (!sweep.body->is_thin(*sweep.levels[column.level].value, a))
          load_margins[a] = std::max(load_margins[a], mapping.levels[column.level].needs.extent(a) - 1);
      }
      registers += static_cast<double>(column.ages + 1) * std::ceil(size_of(column.level) / 4) *
                   (column.ages > 0 ? 1 : 0.5);
    }
    for (const LevelId id : sweep.levels.ids()) {
      const LevelPlace& place = mapping.levels[id];
      loaded_bytes += sweep.levels[id].is_loaded() ? bytes_of(id) : 0;
      near_bytes += place.planes > 0 ? size_of(id) : 0;
      registers += static_cast<double>(place.ages) * std::ceil(size_of(id) / 4);
      largest_cell = std::max(largest_cell, static_cast<Index>(size_of(id)));
      if (mapping.streams && place.planes > 0) barriers = 1;
    }
    double temporaries = 0;
    for (std::size_t i = 0; i < sweep.invocations.size(); ++i) {
      const auto& [kernel, step, sources, results] = sweep.invocations[i];
      const double share =
          share_of(kernel->window ? kernel->window->shape() : sweep.levels[results[0]].value->shape);
      add_operators(*kernel, share);
      for (std::size_t s = 0; s < sources.size(); ++s)
        near_bytes += mapping.reads[i][s].is_shared ? share * size_of(sources[s].level) : 0;
      temporaries =
          std::max(temporaries, std::min(2.0 * static_cast<double>(kernel->chain.arguments.size()), 24.0));
      barriers += mapping.waits[i] ? 1 : 0;
      registers += kernel->sites ? 1 : kernel->kind == Kernel::Kind::partial ? 4 : 0;
      sums += is_floating_sum(*kernel) ? 1 : 0;
    }
    registers += temporaries;
    for (const auto& [level, root, step] : sweep.writings)
      stored_bytes += !sweep.body->roots[root].is_tap ? bytes_of(level) : 0;
  }

 private:
  void add_operators(const Kernel& kernel, double share) {
    const auto add = [&](double count, CellType type) {
      operators += share * count;
      doubles += type.rounds() && type.size >= sizeof(double) ? share * count : 0;
    };
    operators += kernel.window || kernel.sites ? 2 : 0;
    if (kernel.kind == Kernel::Kind::partial && !kernel.sites) add(14, kernel.reduction.type);
    for (const auto& [code, type, terms, addends] : kernel.chain.instructions) {
      const bool divides = code == Operator::divide || code == Operator::sqrt;
      add(info_of(code).kind == OperatorInfo::Kind::transcendental ? 40 : divides ? 12 : 1, type);
      add(6 * static_cast<double>(addends.size()), type);
    }
  }
};

class BlockChooser {
 public:
  BlockChooser(const Tables& tables, const Sweep& sweep, const GpuLimits& gpu, double caution, bool streams)
      : sweep_(sweep),
        gpu_(gpu),
        block_{ThreadMapping(tables, sweep, streams)},
        work_(sweep, block_.mapping),
        shard_(largest_shape(tables, sweep)) {
    for (Index& extent : shard_) extent = std::max<Index>(extent, 1);
    work_.registers *= caution;
    block_.operators = static_cast<Index>(work_.operators);
    block_.sums_bytes = round_up(work_.sums * sum_words * 8, 16);
  }

  /// Replaces `best` by any block that is faster.
  void improve(std::optional<BlockShape>& best) {
    const auto keeps_too_much = [](const LevelPlace& place) {
      return std::max(place.ages, place.planes) > most_kept_planes;
    };
    if (std::ranges::any_of(block_.mapping.levels, keeps_too_much)) return;
    for (Index size = warp_threads; size <= gpu_.block_threads; size *= 2) {
      for (Index widest = std::min<Index>(size, 8); widest <= size; widest *= 2) {
        if (!lay_out(size, widest)) continue;
        for (Index rows = 1; rows <= (block_.mapping.streams ? 1024 : 1); rows *= 2) {
          if (block_.mapping.streams) block_.tile[0] = std::min({rows, shard_[0], thresholds.block_extent});
          block_.seconds = seconds();
          if (best && block_.seconds >= best->seconds) continue;
          best = block_;
        }
      }
    }
  }

 private:
  [[nodiscard]] double register_limit() const {
    return std::min(most_registers, static_cast<double>(gpu_.registers) / static_cast<double>(block_.size));
  }

  /// Spreads up to `size` threads over the axes, with up to `widest` along the last. False if they do not
  /// fit.
  bool lay_out(Index size, Index widest) {
    const ThreadMapping& mapping = block_.mapping;
    const int axes = shard_.axes();
    block_.threads = block_.tile = Shape::filled(axes, 1);
    for (int a = mapping.first_lateral(); a < axes; ++a) {
      block_.threads[a] = std::min(mapping.halo.extent(a), size + 1);
      if (product(block_.threads) > size) return false;
    }
    block_.margin_bytes = 0;
    for (Index a = axes - 1, stride = 1; a >= mapping.first_lateral(); stride *= block_.threads[a--]) {
      const Index overlap = block_.threads[a] - 1;
      Index room = size / (product(block_.threads) / block_.threads[a]);
      if (a + 1 == axes) room = std::max(std::min(room, widest), overlap + 1);
      block_.tile[a] = std::min({room - overlap, shard_[a], thresholds.block_extent});
      block_.threads[a] = block_.tile[a] + overlap;
      block_.margin_bytes += overlap * stride * work_.largest_cell;
    }
    block_.size = round_up(product(block_.threads), warp_threads);
    block_.margin_bytes = mapping.shared_bytes > 0 ? round_up(block_.margin_bytes, 16) : 0;
    block_.shared_bytes = block_.sums_bytes + 2 * block_.margin_bytes + mapping.shared_bytes * block_.size;
    const auto by_registers = static_cast<Index>(static_cast<double>(gpu_.registers) / work_.registers);
    block_.resident = std::clamp<Index>(std::min(std::min(gpu_.resident_threads, by_registers) / block_.size,
                                                 gpu_.shared_bytes / (block_.shared_bytes + 1)),
                                        1, 16);
    return block_.shared_bytes <= gpu_.shared_bytes &&
           (work_.registers <= register_limit() || sweep_.count == 1);
  }

  /// The time that memory takes. Its last cache serves most of what neighbouring tiles load twice, and rows
  /// are moved in whole sectors.
  [[nodiscard]] double memory_seconds() const {
    const auto cells = static_cast<double>(product(shard_));
    double loaded = cells;
    for (int a = 0; a < shard_.axes(); ++a)
      loaded *= 1 + static_cast<double>(work_.load_margins[a]) / static_cast<double>(block_.tile[a]);
    const double row = shard_.empty() ? 1 : static_cast<double>(block_.tile[shard_.axes() - 1]);
    const double bytes =
        (work_.loaded_bytes * (cells + (loaded - cells) / 3) + work_.stored_bytes * cells) * (1 + 2 / row);
    const bool is_cached =
        (work_.loaded_bytes + work_.stored_bytes) * cells < static_cast<double>(gpu_.cache_bytes) / 2;
    return bytes / static_cast<double>(gpu_.bytes_per_second) / (is_cached ? 2 : 1);
  }

  [[nodiscard]] double seconds() const {
    const ThreadMapping& mapping = block_.mapping;
    const auto size = static_cast<double>(block_.size);
    double blocks = 1;
    double interior = 1;
    for (int a = 0; a < shard_.axes(); ++a) {
      const auto tiles = static_cast<double>(ceil_div(shard_[a], block_.tile[a]));
      blocks *= tiles;
      if (a >= mapping.first_lateral() && work_.load_margins[a] > 0) interior *= std::max(1 - 2 / tiles, 0.0);
    }
    const double planes = mapping.streams ? static_cast<double>(block_.tile[0] - mapping.halo.lo[0]) : 1;

    const double turns = std::ceil(blocks / static_cast<double>(gpu_.multiprocessors));
    const double waves = std::ceil(turns / static_cast<double>(block_.resident));

    const double instructions =
        10 + work_.operators + (work_.near_bytes + work_.stored_bytes) / 4 +
        (1 - interior) * rim_instructions * static_cast<double>(mapping.columns.size());
    const double per_plane =
        std::max({instructions / lanes_per_cycle, work_.near_bytes / lanes_per_cycle,
                  work_.doubles / static_cast<double>(std::max<Index>(gpu_.doubles_per_cycle, 1))});
    const double busy = turns * size * (start_instructions / lanes_per_cycle + planes * per_plane);
    // A block that streams has its loads under way while it computes.
    const double computing = operator_cycles * work_.operators + barrier_cycles * work_.barriers;
    const double waiting =
        waves * (memory_cycles + planes * std::max(computing, mapping.streams ? memory_cycles / 2 : 0));

    // The three overlap, but not perfectly. The last blocks leave some of the GPU idle.
    const auto hertz = static_cast<double>(gpu_.hertz);
    const std::array<double, 3> bounds = {busy / hertz, waiting / hertz, memory_seconds()};
    const double overlapped = 0.8 * std::ranges::max(bounds) + 0.2 * (bounds[0] + bounds[1] + bounds[2]);
    const double spilling = std::max(work_.registers / register_limit(), 1.0);
    return launch_seconds + overlapped * (1 + 0.25 / waves) * (spilling > 1 ? 4 * spilling : 1);
  }

  const Sweep& sweep_;
  const GpuLimits& gpu_;
  BlockShape block_;
  ThreadWork work_;
  Shape shard_;
};

}  // namespace

bool is_floating_sum(const Kernel& kernel) {
  return kernel.kind == Kernel::Kind::partial && !kernel.sites && kernel.reduction.code == Operator::add &&
         kernel.reduction.type.rounds();
}

std::optional<BlockShape> best_block(const Tables& tables, const Sweep& sweep, const GpuLimits& gpu,
                                     double caution) {
  std::optional<BlockShape> best;
  if (sweep.body->shape.axes() > 1) BlockChooser(tables, sweep, gpu, caution, true).improve(best);
  if (!best || tables[sweep.body->grid].largest_shard() < thresholds.streamed_shard_cells)
    BlockChooser(tables, sweep, gpu, caution, false).improve(best);
  return best;
}

}  // namespace selvage::detail::codegen
