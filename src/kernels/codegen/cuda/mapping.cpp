#include "kernels/codegen/cuda/mapping.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "base/arena.hpp"
#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail::codegen {

namespace {

constexpr Index no_lead = std::numeric_limits<Index>::min();

/// Which walls of a computed level a source can pass, and where those may turn it.
CellRead read_past_walls(const Tables& tables, const Sweep& sweep, const Invocation& invocation,
                         std::size_t s) {
  const auto& [level, offsets] = invocation.sources[s];
  const Kernel& kernel = *invocation.kernel;
  const BodyValue& value = *sweep.levels[level].value;
  const Box cells = kernel.window && s < kernel.arity()
                        ? *kernel.window
                        : box_of(sweep.levels[invocation.results.front()].value->shape);
  CellRead read{.turned = no_offset(value.shape.axes())};
  for (int a = 0; a < value.shape.axes(); ++a) {
    const AxisBoundary& boundary = value.boundaries[a];
    const Index start = offsets.start[a];
    const bool has_wall = boundary.has_wall() && !sweep.levels[level].is_loaded();
    read.crosses.push_back(
        {has_wall && cells.lo[a] + start < 0, has_wall && cells.hi[a] + start > value.shape[a]});
    for (const int side : {0, 1}) {
      if (!read.crosses[a][side] || tables[boundary.wall(side)].kind == Wall::Kind::constant) continue;
      read.turned.lo[a] = offsets.reach.lo[a] - start;
      read.turned.hi[a] = offsets.reach.hi[a] - start;
    }
  }
  return read;
}

class Mapper {
 public:
  Mapper(const Tables& tables, const Sweep& sweep, ThreadMapping& mapping)
      : tables_(tables), sweep_(sweep), mapping_(mapping), axes_(sweep.body->shape.axes()) {}

  void run() {
    place_across();
    if (mapping_.streams) place_along();
    gather_columns();
    measure_reads();
    assign_shared_memory();
  }

 private:
  /// Calls `visit(read, source)` for each source of the invocation i that is a level.
  template <class Visit>
  void for_each_read(std::size_t i, const Visit& visit) {
    const std::vector<Source>& sources = sweep_.invocations[i].sources;
    for (std::size_t s = 0; s < sources.size(); ++s) {
      if (sources[s].level != LevelId::none) visit(mapping_.reads[i][s], sources[s]);
    }
  }

  [[nodiscard]] LevelPlace& result_of(std::size_t i) {
    return mapping_.levels[sweep_.invocations[i].results.front()];
  }

  /// The offset from a thread of the cell that an invocation reads.
  [[nodiscard]] Point target_of(std::size_t i, const Source& source) {
    Point at = result_of(i).at;
    for (int a = 0; a < axes_; ++a) at[a] += source.offsets.start[a];
    return at;
  }

  /// Infers what a tile needs of each level. A slab stays with the threads that read it, and any other level
  /// with the tile's own cells, if it can.
  void place_across() {
    for (const Writing& writing : sweep_.writings) {
      LevelPlace& place = mapping_.levels[writing.level];
      place.at = sweep_.body->roots[writing.root].origin;
      for (Index& offset : place.at) offset = -offset;
      place.needs = moved(no_offset(axes_), place.at);
    }
    for (std::size_t i = sweep_.invocations.size(); i-- > 0;) {
      const Invocation& invocation = sweep_.invocations[i];
      LevelPlace& made = result_of(i);
      for (int a = 0; a < axes_; ++a) {
        const auto [lo, last] = std::pair(made.needs.lo[a], made.needs.hi[a] - 1);
        if (!sweep_.body->is_thin(*sweep_.levels[invocation.results.front()].value, a))
          made.at[a] = lo <= 0 && last >= 0 ? 0 : std::midpoint(lo, last);
      }
      mapping_.reads[i].resize(invocation.sources.size());
      for_each_read(i, [&](CellRead& read, const Source& source) {
        read = read_past_walls(tables_, sweep_, invocation, &source - invocation.sources.data());
        LevelPlace& place = mapping_.levels[source.level];
        place.needs = hull(place.needs, dilated(moved(made.needs, source.offsets.start), read.turned));
        if (place.at.empty()) place.at = target_of(i, source);
      });
    }
    for (std::size_t i = 0; i < sweep_.invocations.size(); ++i) {
      for_each_read(i, [&](CellRead& read, const Source& source) {
        for (int a = mapping_.first_lateral(); a < axes_ && !sweep_.levels[source.level].is_loaded(); ++a) {
          read.is_shared = read.is_shared || read.turned.extent(a) > 1 ||
                           target_of(i, source)[a] != mapping_.levels[source.level].at[a];
        }
      });
    }
  }

  /// Each level runs just far enough ahead of its readers. What passes through shared memory is one plane
  /// further ahead, so that one barrier for each plane serves all levels.
  void place_along() {
    PerLevel<Index> leads(sweep_.levels.size(), no_lead);
    auto writing = sweep_.writings.rbegin();
    Index front = 0;
    for (std::size_t i = sweep_.invocations.size(); i-- > 0;) {
      const Invocation& invocation = sweep_.invocations[i];
      // The taps of a step keep pace with the next step, which reads the same planes.
      for (; writing != sweep_.writings.rend() && writing->step >= invocation.step; ++writing)
        leads[writing->level] =
            std::max(leads[writing->level], front - sweep_.body->roots[writing->root].origin[0]);
      const Index lead = result_of(i).at[0] = leads[invocation.results.front()];
      if (!sweep_.body->is_thin(*sweep_.levels[invocation.results.front()].value, 0))
        front = std::max(front, lead);
      for_each_read(i, [&](const CellRead& read, const Source& source) {
        leads[source.level] = std::max(
            leads[source.level], target_of(i, source)[0] + read.turned.hi[0] - (read.is_shared ? 0 : 1));
      });
    }
  }

  /// Reads of a load that differ by a few planes share a column, while there are registers for it. Occasional
  /// reads take none.
  void gather_columns() {
    using Line = std::pair<LevelId, std::vector<Index>>;
    struct Readers {
      std::vector<CellRead*> reads;
      bool are_occasional = true;
    };
    std::map<Line, std::map<Index, Readers, std::greater<>>> lines;
    for (std::size_t i = 0; i < sweep_.invocations.size(); ++i) {
      const Invocation& invocation = sweep_.invocations[i];
      for_each_read(i, [&](CellRead& read, const Source& source) {
        if (!sweep_.levels[source.level].is_loaded()) return;
        const Point& at = read.away = target_of(i, source);
        Readers& readers = lines[{source.level, {at.begin() + mapping_.first_lateral(), at.end()}}]
                                [mapping_.streams ? at[0] : 0];
        readers.reads.push_back(&read);
        const bool is_base = invocation.kernel->window && &source == &invocation.sources.back();
        const bool fills_most = invocation.kernel->window && !invocation.kernel->is_patch &&
                                2 * invocation.kernel->window->size() > product(sweep_.body->shape);
        if (is_base || fills_most || partial_axes(sweep_, invocation) == 0) readers.are_occasional = false;
      });
    }
    std::vector<Column>& columns = mapping_.columns;
    Index room = thresholds.column_bytes;
    for (const auto& [line, planes] : lines) {
      const auto size = static_cast<Index>(sweep_.levels[line.first].value->type.size);
      int ring = -1;
      for (const auto& [plane, readers] : planes) {
        const Index gap =
            ring >= 0 && !readers.are_occasional ? columns[ring].at[0] - columns[ring].ages - plane : 0;
        const bool joins = gap > 0 && gap <= 4 && gap * size <= room;
        if (joins) {
          room -= gap * size;
          columns[ring].ages += gap;
        } else {
          if (!readers.are_occasional) ring = static_cast<int>(columns.size());
          columns.push_back({line.first, readers.reads.front()->away, 0, readers.are_occasional});
        }
        for (CellRead* read : readers.reads)
          read->column = joins ? ring : static_cast<int>(columns.size()) - 1;
      }
    }
    prefetch_columns();
  }

  /// No load can move up past a barrier, so the foremost column of each is loaded a plane early.
  void prefetch_columns() {
    if (!mapping_.streams || std::ranges::none_of(mapping_.reads | std::views::join, &CellRead::is_shared))
      return;
    std::map<LevelId, Column*> foremost;
    for (Column& column : mapping_.columns) {
      if (column.is_occasional || sweep_.body->is_thin(*sweep_.levels[column.level].value, 0)) continue;
      Column*& best = foremost[column.level];
      if (best == nullptr || std::pair(column.at[0], column.ages) > std::pair(best->at[0], best->ages))
        best = &column;
    }
    for (const auto& [level, column] : foremost) {
      ++column->at[0];
      ++column->ages;
    }
  }

  /// Finds how far each read lies from the newest cell, how many planes are therefore kept, and the halo.
  void measure_reads() {
    Box& halo = mapping_.halo = no_offset(axes_);
    for (std::size_t i = 0; i < sweep_.invocations.size(); ++i) {
      Box own = result_of(i).needs;
      for (int a = 0; a < axes_; ++a) {
        own.lo[a] -= result_of(i).at[a];
        own.hi[a] -= result_of(i).at[a];
      }
      halo = hull(halo, own);
      for_each_read(i, [&](CellRead& read, const Source& source) {
        LevelPlace& place = mapping_.levels[source.level];
        read.away = target_of(i, source);
        for (int a = 0; a < axes_; ++a)
          read.away[a] -= (read.column < 0 ? place.at : mapping_.columns[read.column].at)[a];
        const Index age = mapping_.streams ? -read.away[0] - read.turned.lo[0] : 0;
        if (read.column >= 0 && age > 0) halo.lo[0] = std::min(halo.lo[0], own.lo[0] - age);
        if (read.column >= 0) return;
        Index& kept = read.is_shared ? place.planes : place.ages;
        kept = std::max(kept, age + (read.is_shared ? 1 : 0));
      });
    }
  }

  /// A block that does not stream has a barrier wherever a level is first read. Levels that nothing reads
  /// after a barrier then give up their memory.
  void assign_shared_memory() {
    std::map<LevelId, std::size_t> last_reader;
    for (std::size_t i = 0; i < sweep_.invocations.size(); ++i) {
      for_each_read(i, [&](const CellRead& read, const Source& source) {
        if (read.is_shared) last_reader[source.level] = i;
      });
    }
    Arena arena;
    std::set<LevelId> unsettled;
    for (std::size_t i = 0; i < sweep_.invocations.size(); ++i) {
      for_each_read(i, [&](const CellRead& read, const Source& source) {
        if (!mapping_.streams && read.is_shared && unsettled.contains(source.level)) mapping_.waits[i] = true;
      });
      if (mapping_.waits[i]) {
        unsettled.clear();
        std::erase_if(last_reader, [&](const auto& entry) {
          if (entry.second < i)
            arena.give_back(mapping_.levels[entry.first].shared_offset * Arena::alignment);
          return entry.second < i;
        });
      }
      const LevelId level = sweep_.invocations[i].results.front();
      // Counting in the arena's own unit leaves no gaps. A sweep with huge rings is never run.
      const Index bytes = std::min<Index>(result_of(i).planes, 1 << 20) *
                          static_cast<Index>(sweep_.levels[level].value->type.size);
      result_of(i).shared_offset = arena.take(bytes * Arena::alignment) / Arena::alignment;
      unsettled.insert(level);
    }
    mapping_.shared_bytes = arena.size() / Arena::alignment;
  }

  const Tables& tables_;
  const Sweep& sweep_;
  ThreadMapping& mapping_;
  int axes_;
};

}  // namespace

ThreadMapping::ThreadMapping(const Tables& tables, const Sweep& sweep, bool streaming)
    : streams(streaming), levels(sweep.levels.size()), reads(sweep.invocations.size()), waits(reads.size()) {
  Mapper(tables, sweep, *this).run();
}

bool ThreadMapping::works_in_place(const Sweep& sweep, const Root& root) const {
  const LevelPlace& made = levels[sweep.overwriter(root.store)];
  Box tiles;
  for (const Root& any : sweep.body->roots) tiles = hull(tiles, moved(any.demand, any.origin));
  return std::ranges::all_of(columns, [&](const Column& column) {
    const BodyValue& value = *sweep.levels[column.level].value;
    if (value.store != root.store) return true;
    const Box& needs = levels[column.level].needs;
    for (int a = 0; a < tiles.axes(); ++a) {
      const bool is_same_thread =
          a < first_lateral() ? column.at[a] >= made.at[a] : column.at[a] == made.at[a];
      if (needs.lo[a] != -root.origin[a] || needs.extent(a) != 1 || !is_same_thread) return false;
      // An image of a cell, or a cell past a wall, would be another thread's.
      const AxisBoundary& boundary = value.boundaries[a];
      const Index gap = std::max<Index>(boundary.period - value.shape[a], 0);
      if ((boundary.has_wall() || boundary.period > 0) &&
          (tiles.lo[a] - root.origin[a] < -gap || tiles.hi[a] - root.origin[a] > value.shape[a] + gap))
        return false;
    }
    return root.repeated == 0;
  });
}

unsigned partial_axes(const Sweep& sweep, const Invocation& invocation) {
  const BodyValue& value = *sweep.levels[invocation.results.front()].value;
  const std::optional<Box>& window = invocation.kernel->window;
  unsigned axes = 0;
  for (int a = 0; a < value.shape.axes() && invocation.kernel->kind != Kernel::Kind::partial; ++a)
    axes |= sweep.body->is_thin(value, a) || (window && window->extent(a) < value.shape[a]) ? 1U << a : 0;
  return axes;
}

const char* obstacle_to_code(const SweepBody& body) {
  if (std::ranges::count(body.kernels, Kernel::Kind::map, &Kernel::kind) > 0)
    return "it has a map or an index";
  for (const BodyValue& value : body.values) {
    if (!value.type.is_computable()) return "its cells are no numbers that a GPU computes with";
    if (product(value.shape) == 0) return "it has an array with no cells";
  }
  return nullptr;
}

}  // namespace selvage::detail::codegen
