#include "compiler/lower/blocking.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "compiler/lower/rounds.hpp"
#include "compiler/lower/tiles.hpp"
#include "compiler/rewrite/loop.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

constexpr Index most_chosen_steps = 64;

/// The most values in one block, and the most images of a small periodic array in its halo.
constexpr Index most_values = 16384;
constexpr double most_images = 4096;

/// Rough seconds for each byte that a kernel writes, and that is copied within a core's cache or from memory.
constexpr double kernel_seconds = 0.035e-9;
constexpr double cached_seconds = 0.02e-9;
constexpr double memory_seconds = 0.2e-9;

constexpr double never = std::numeric_limits<double>::max();

/// A tile that outgrows a core's own cache by more than this no longer fits its share of the next one.
constexpr double shared_caches = 4;

/// Why the steps of a procedure cannot share a sweep, if they cannot.
std::string obstacle_in(const Graph& graph, const Procedure& procedure) {
  const Tables& tables = *graph.tables;
  const auto has_axes = [&](int store) { return tables[graph.stores[store].place].axes() > 0; };
  for (const Round& round : procedure) {
    if (!round.reductions.empty()) return "each step has a reduction";
    for (const Exchange& exchange : round.exchanges) {
      for (const Fetch& fetch : exchange) {
        if (std::ranges::any_of(fetch.moves, [&](const Move& move) {
              return has_axes(move.target) || has_axes(fetch.source);
            })) {
          return "each step stores a transpose, a slice with steps or another movement that is no stencil";
        }
      }
    }
  }
  const Sweep* sweep = main_sweep(tables, procedure);
  if (sweep == nullptr)
    return "the work is not one sweep: fields lie on other grids, or are read with other boundaries or from "
           "far away";
  return {};
}

/// Why a block's halo is too deep, if it is.
std::string excess_in(const Sweep& sweep, Index steps) {
  double images = 1;
  for (int a = 0; a < sweep.values.front().shape.axes(); ++a) {
    Index extent = max_cells;
    for (const SweepValue& value : sweep.values) {
      extent = std::min(extent, std::max<Index>(value.shape[a], 1));
      if (value.is_loaded() &&
          std::max(-value.around.lo[a], value.around.hi[a] - 1) > thresholds.near_cells * steps) {
        return "a step reads cells that lie far away";
      }
    }
    images *= 1 + static_cast<double>(margin_of(sweep, a)) / static_cast<double>(extent);
  }
  return images > most_images ? "the halo would hold thousands of images of the array" : "";
}

/// The bytes in which tiles note their work and the address of each plane, for every value of this block and
/// of the smaller ones. With tiny planes or tiles, they would outgrow the state.
double records_of(const Sweep& sweep, const Shape& shape, const Tiling& tiling) {
  constexpr double call_bytes = 1200;
  const Index tiles = product(tiling.counts);
  const Index planes = tiling.wave > 0 ? shape[0] * (tiles / tiling.counts[0]) : 0;
  Index calls = tiles;  // one call covers the first axis and the last two
  for (int a = 1; a < shape.axes() - 2; ++a) calls = calls / tiling.counts[a] * shape[a];
  return 2 * static_cast<double>(sweep.values.size()) *
         (call_bytes * static_cast<double>(calls) + sizeof(void*) * static_cast<double>(planes));
}

/// A model of the time that the largest shard takes: tiles overlap more as blocks deepen, but each is loaded,
/// and waits for an exchange, less often.
double seconds_of(const Tables& tables, const Sweep& sweep, const Machine& machine) {
  const Shape shape = largest_shape(tables, sweep);
  const Tiling tiling = tiling_for(sweep, shape, machine);
  std::array<bool, max_axes> folded = {};
  for (int a = 0; a < shape.axes(); ++a) folded[a] = tiling.counts[a] == 1 && folds(tables, sweep, a);
  double loaded = 0;
  double computed = 0;
  for (const SweepValue& value : sweep.values) {
    auto bytes = static_cast<double>(value.type.size);
    for (int a = 0; a < shape.axes(); ++a) {
      bytes *=
          static_cast<double>(shape[a] + (folded[a] ? 0 : tiling.counts[a] * (value.around.extent(a) - 1)));
    }
    (value.is_loaded() ? loaded : computed) += bytes;
  }
  if (records_of(sweep, shape, tiling) > std::max(loaded / 4, 1e6)) return never;
  const auto cache = static_cast<double>(machine.cache_bytes);
  const double spill = tiling.bytes <= cache ? 1 : tiling.bytes <= shared_caches * cache ? 1.2 : 3;
  const double load_seconds = loaded <= cache * machine.threads ? cached_seconds : memory_seconds;
  return machine.latency + (computed * spill * kernel_seconds + loaded * load_seconds) / machine.threads;
}

class BlockMaker {
 public:
  BlockMaker(Staging& staging, const Rulebook& rules, Blocks& blocks)
      : staging_(staging),
        rules_(rules.muted()),
        unrolled_(staging.graph, staging.invariant),
        blocks_(blocks) {}

  /// Adds the block of that many steps, if there can be one and `accepts(sweep)`. Otherwise notes why not.
  template <class Accepts>
  bool add(Index steps, const Accepts& accepts) {
    if (steps * unrolled_.step_size() > most_values) {
      blocks_.reason = fmt::format("a block may have {} values", most_values);
      return false;
    }
    const std::size_t loads = staging_.kept_loads.size();
    Procedure procedure =
        procedure_for(staging_, rules_, unrolled_.state_after(steps), {.hoisting = true, .deep = true});
    const Sweep* sweep = main_sweep(*staging_.graph.tables, procedure);
    std::string reason = obstacle_in(staging_.graph, procedure);
    if (reason.empty()) reason = excess_in(*sweep, steps);
    if (reason.empty() && !accepts(*sweep)) reason = "more would not be faster";
    if (reason.empty()) {
      blocks_.procedures[steps] = std::move(procedure);
      return true;
    }
    staging_.kept_loads.resize(loads);
    blocks_.reason = reason;
    return false;
  }

 private:
  Staging& staging_;
  Rulebook rules_;
  Unrolled unrolled_;
  Blocks& blocks_;
};

}  // namespace

const Sweep* main_sweep(const Tables& tables, const Procedure& procedure) {
  const Sweep* found = nullptr;
  for (const Round& round : procedure) {
    for (const auto& sweep : round.sweeps) {
      if (tables[sweep->place].axes() == 0) continue;
      if (found != nullptr) return nullptr;
      found = sweep.get();
    }
  }
  return found;
}

void block_steps(Staging& staging, Rulebook& rules, const Machine& machine, Index wanted, Blocks& blocks) {
  if (wanted == 1) return;
  for (const Rule rule : {Rule::block_steps, Rule::fuse_stencils, Rule::fuse_shifts, Rule::fuse_operators}) {
    if (rules.allows(rule)) continue;
    blocks.reason = fmt::format("{} is off", name_of(rule));
    return;
  }
  const Tables& tables = *staging.graph.tables;
  BlockMaker maker(staging, rules, blocks);
  if (wanted > 0) {
    const auto any = [](const Sweep& /*sweep*/) { return true; };
    for (Index steps = 2; maker.add(steps, any) && steps < wanted;) {
      steps = std::min(wanted <= thresholds.most_steps_with_all_rests ? steps + 1 : 2 * steps, wanted);
    }
  } else {
    const Sweep* single = main_sweep(tables, blocks.procedures[1]);
    double best = single != nullptr ? seconds_of(tables, *single, machine) : never;
    blocks.reason = fmt::format("it chooses up to {}", most_chosen_steps);
    for (Index steps = 2; steps <= most_chosen_steps; steps *= 2) {
      const auto gains = [&](const Sweep& sweep) {
        const double seconds = seconds_of(tables, sweep, machine) / static_cast<double>(steps);
        return seconds < std::min(0.96 * std::exchange(best, seconds), never / most_chosen_steps);
      };
      if (!maker.add(steps, gains)) break;
    }
  }
  if (blocks.steps() > 1) {
    rules.fire(Rule::block_steps,
               [&] { return fmt::format("{} steps share an exchange and a sweep", blocks.steps()); });
  }
}

}  // namespace selvage::detail
