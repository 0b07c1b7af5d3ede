#include "kernels/sweep/tile_builder.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// The piece that fills a box from the cells that lie `start` further on.
Piece offset_piece(const Box& box, const Point& start) {
  Piece piece{.runs = {}};
  for (int a = 0; a < box.axes(); ++a)
    piece.add({box.lo[a], box.lo[a] + (start.empty() ? 0 : start[a]), box.extent(a)});
  return piece;
}

/// The part of a piece whose sources lie in a box, if it has one.
std::optional<Piece> part_from(Piece piece, const Box& box) {
  for (int a = 0; a < box.axes(); ++a) {
    piece.runs[a] = piece.runs[a].reading(box.lo[a], box.hi[a]);
    if (piece.runs[a].count == 0) return {};
  }
  return piece;
}

/// The least by which a source plane lies ahead of its target, and the most.
std::pair<Index, Index> advance_of(const Run& run) {
  const Index first = run.from - run.to;
  const Index last = first + (run.count - 1) * (run.from_step - 1);
  return {std::min(first, last), std::max(first, last)};
}

bool lies_in(const Box& inner, const Box& outer) { return intersection(inner, outer) == inner; }

/// Whether kernels can work on a store where it lies. The cells of each row must be next to each other.
bool has_rows(const Layout& store, CellType type) {
  const Point& strides = store.strides;
  return strides.empty() ||
         (strides[strides.axes() - 1] == static_cast<Index>(type.size) && std::ranges::min(strides) > 0);
}

class TileBuilder {
 public:
  TileBuilder(TileSetting& setting, Index number, const std::vector<Box>& roots, const Regions& regions)
      : setting_(setting),
        sweep_(setting.sweep),
        number_(number),
        roots_(roots),
        regions_(regions),
        tile_(setting.grid.wave(), setting.space),
        uses_(sweep_.levels.size()) {
    for (int k = 0; k < std::ssize(sweep_.invocations); ++k) {
      for (const Source& source : sweep_.invocations[k].sources) {
        if (source.level != LevelId::none) uses_[source.level].last_reader = k;
      }
      for (const LevelId result : sweep_.invocations[k].results) {
        uses_[result].writer = uses_[result].last_reader = k;
        for (const Part& part : regions.parts[k]) uses_[result].include(part.box);
      }
    }
    for (const LevelId v : uses_.ids()) {
      for (const Box& box : regions.copied[v]) uses_[v].include(box);
    }
    for (int r = 0; r < std::ssize(roots); ++r) uses_[sweep_.roots[r]].root = r;
  }

  Tile build(Index& ring_bytes) {
    for (const LevelId v : uses_.ids()) {
      if (sweep_.levels[v].is_loaded() && uses_[v].box) add_load(v);
    }
    for (int k = 0; k < std::ssize(sweep_.invocations); ++k) {
      if (!regions_.parts[k].empty() || has_ghosts(k)) add_invocation(k);
      if (tile_.wave() > 0) continue;
      for (const Usage& use : uses_) {
        if (use.last_reader == k && use.taken >= 0) arena_.give_back(use.taken);
      }
    }
    ring_bytes = std::max(ring_bytes, arena_.size());
    tile_.finish();
    return std::move(tile_);
  }

 private:
  /// How the tile uses a level.
  struct Usage {
    std::optional<Box> box;  ///< around all of its cells
    int writer = -1;         ///< an invocation
    int last_reader = -1;
    int root = -1;
    int layout = -1;
    Index taken = -1;  ///< its offset in the arena, if it lies there

    void include(const Box& more) { box = box ? hull(*box, more) : more; }
  };

  [[nodiscard]] const BodyValue& value_of(LevelId v) const { return *sweep_.levels[v].value; }

  [[nodiscard]] bool has_ghosts(int k) const {
    return std::ranges::any_of(sweep_.invocations[k].results,
                               [&](LevelId v) { return !regions_.copied[v].empty(); });
  }

  /// Waves copy a plane at a time, so their pieces do not repeat along the first axis.
  [[nodiscard]] std::vector<Piece> pieces_in(const Box& box, std::span<const AxisMap> maps) const {
    if (tile_.wave() == 0) return pieces_of(box, maps);
    std::vector<Piece> pieces;
    for (const Piece& piece : pieces_of(box, maps))
      for_each_repeat(piece.runs, 0,
                      [&](const PerAxis<Run>& runs) { pieces.emplace_back(piece).runs = runs; });
    return pieces;
  }

  [[nodiscard]] Index time_of(LevelId value, const Piece& piece) const {
    return tile_.wave() > 0 ? piece.runs[0].to - setting_.lags.lead[value] : 0;
  }

  /// Rows start on cache lines where the roots do. They do not lie a power of two apart, which would crowd
  /// them into a few of the cache's sets.
  void make_room(LevelId v) {
    Usage& use = uses_[v];
    const auto size = static_cast<Index>(value_of(v).type.size);
    Layout layout = Layout::dense({setting_.ring_slot, 0}, *use.box, size);
    const int axes = layout.box.axes();
    Index bytes = size;
    for (int a = axes - 1; a >= 0; --a) {
      layout.strides[a] = bytes;
      if (a == 0 && tile_.wave() > 0)
        layout.ring = tile_.wave() + setting_.lags.lead[v] - setting_.lags.tail[v];
      bytes *= layout.ring > 0 ? std::min(layout.ring, layout.box.extent(a)) : layout.box.extent(a);
      if (a == 0 || bytes < thresholds.padded_row_bytes || setting_.space == Space::device) continue;
      bytes = round_up(bytes, Arena::alignment);
      if (bytes % thresholds.crowding_stride_bytes == 0) bytes += Arena::alignment;
    }
    const Index skew =
        axes > 0 ? modulo((layout.box.lo[axes - 1] - roots_.front().lo[axes - 1]) * size, Arena::alignment)
                 : 0;
    use.taken = arena_.take(bytes + Arena::alignment);
    layout.address.offset = use.taken + skew;
    use.layout = tile_.add(layout);
  }

  void add_load(LevelId v) {
    const BodyValue& value = value_of(v);
    const Layout& shard = setting_.stores.at(value.store);
    const LevelId next = sweep_.overwriter(value.store);
    const bool read_in_time =
        next == LevelId::none ||
        (lies_in(*uses_[v].box, roots_[uses_[next].root]) && uses_[v].last_reader < uses_[next].writer &&
         (tile_.wave() == 0 || setting_.lags.tail[v] >= setting_.lags.lead[next]));
    if (lies_in(*uses_[v].box, shard.box) && read_in_time && has_rows(shard, value.type)) {
      uses_[v].layout = tile_.add(shard.part(*uses_[v].box));
      return;
    }
    make_room(v);
    const std::vector<AxisMap> maps = copy_maps(*setting_.graph.tables, value);
    for (const Box& box : regions_.copied[v]) {
      for (const Piece& piece : pieces_in(box, maps)) {
        if (piece.constant >= 0) {
          add_constant(v, piece);
          continue;
        }
        if (const std::optional<Piece> own = part_from(piece, shard.box)) {
          next != LevelId::none ? add_old_cells(v, *own, next) : add_own_cells(v, *own);
        }
        for (const Layout& patch : setting_.patches[v].layouts) {
          if (const std::optional<Piece> part = part_from(piece, patch.box)) add_copy(v, patch, *part);
        }
      }
    }
  }

  void add_copy(LevelId v, const Layout& from, const Piece& piece) {
    tile_.add_copy(uses_[v].layout, tile_.add(from), piece, value_of(v).type, time_of(v, piece));
  }

  void add_own_cells(LevelId v, const Piece& piece) {
    add_copy(v, setting_.stores.at(value_of(v).store), piece);
    if (setting_.exceeds_cache) tile_.expect_misses();
  }

  [[nodiscard]] Layout constant_of(LevelId v, const Piece& piece) const {
    const AxisBoundary& boundary = value_of(v).boundaries[piece.constant / 2];
    return Layout::repeated(setting_.walls.at(piece.constant % 2 == 0 ? boundary.low : boundary.high),
                            piece.runs.axes());
  }

  void add_constant(LevelId v, const Piece& piece) { add_copy(v, constant_of(v, piece), piece); }

  /// Loads cells of state that the result `next` overwrites.
  void add_old_cells(LevelId v, const Piece& piece, LevelId next) {
    const BodyValue& value = value_of(v);
    const Layout& shard = setting_.stores.at(value.store);
    const std::vector<Index> tiles = setting_.grid.tiles_in(piece.source());
    for (const Index other : tiles) {
      const Piece part = part_from(piece, setting_.grid.box(other)).value();
      const bool intact = other != number_
                              ? setting_.turns[other] > setting_.turns[number_]
                              : tile_.wave() == 0 || advance_of(part.runs[0]).first >=
                                                         setting_.lags.lead[next] - setting_.lags.lead[v];
      if (intact) {
        add_own_cells(v, part);
        continue;
      }
      const Box cells = part.source();
      const Index offset = setting_.seam_arena->take(cells.size() * static_cast<Index>(value.type.size));
      const Layout seam = Layout::dense({setting_.seam_slot, offset}, cells, value.type.size);
      setting_.seams.push_back(copy_of(seam, shard, offset_piece(cells, {}), value.type));
      add_copy(v, seam, part);
    }
  }

  /// A functor takes a scalar from a row of copies of it.
  int scalar_layout(const Invocation& invocation, StoreId store, const Box& cells) {
    const auto& [role, type] =
        std::pair(setting_.graph.stores[store].role, setting_.graph.stores[store].type);
    Address address = setting_.stores.at(store).address;
    if (role == Store::Role::per_step) address.offset += (invocation.step + 1) * setting_.step_bytes;
    const int axes = cells.axes();
    const int scalar = tile_.add(Layout::repeated(address, axes));
    if (invocation.kernel->kind != Kernel::Kind::map || axes == 0) return scalar;

    Layout row = Layout::repeated(
        {setting_.ring_slot, arena_.take(cells.extent(-1) * static_cast<Index>(type.size))}, axes);
    row.box.lo[axes - 1] = cells.lo[axes - 1];
    row.box.hi[axes - 1] = cells.hi[axes - 1];
    row.strides[axes - 1] = static_cast<Index>(type.size);
    const int layout = tile_.add(row);
    tile_.add_opening(layout, scalar, offset_piece(row.box, {}), type);
    return layout;
  }

  void add_invocation(int k) {
    const Invocation& invocation = sweep_.invocations[k];
    for (const LevelId v : invocation.results) {
      Usage& use = uses_[v];
      const Layout* store = use.root >= 0 ? &setting_.stores.at(sweep_.body->roots[use.root].store) : nullptr;
      if (use.box && store != nullptr && lies_in(*use.box, roots_[use.root]) &&
          has_rows(*store, value_of(v).type)) {
        use.layout = tile_.add(store->part(*use.box));
      } else if (use.box) {
        make_room(v);
      }
    }
    tile_.add_barrier();
    const Usage& first = uses_[invocation.results.front()];
    std::vector<int> layouts(invocation.sources.size(), first.layout);
    for (std::size_t s = 0; s < layouts.size(); ++s) {
      const ScalarId scalar = invocation.kernel->arguments[s].scalar;
      if (invocation.sources[s].level != LevelId::none)
        layouts[s] = uses_[invocation.sources[s].level].layout;
      if (scalar != ScalarId::none && first.box)
        layouts[s] = scalar_layout(invocation, sweep_.body->scalars[scalar], *first.box);
    }
    for (const Part& part : regions_.parts[k]) add_part(invocation, part, layouts);
    tile_.add_barrier();
    for (const LevelId v : invocation.results) {
      add_ghosts(v);
      const Usage& use = uses_[v];
      if (use.root < 0 || use.taken < 0 || roots_[use.root].empty()) continue;
      const Piece piece = offset_piece(roots_[use.root], {});
      tile_.add_copy(tile_.add(setting_.stores.at(sweep_.body->roots[use.root].store)), use.layout, piece,
                     value_of(v).type, time_of(v, piece));
    }
  }

  void add_part(const Invocation& invocation, const Part& part, const std::vector<int>& layouts) {
    const Kernel& kernel = *invocation.kernel;
    const LevelId result = invocation.results.front();
    const Index time = time_of(result, offset_piece(part.box, {}));
    if (part.outside || kernel.kind == Kernel::Kind::copy) {
      const std::size_t s = part.outside ? kernel.arity() : 0;
      tile_.add_copy(uses_[result].layout, layouts[s],
                     offset_piece(part.box, invocation.sources[s].offsets.start), value_of(result).type,
                     time);
      return;
    }
    const MapKernel& code = *setting_.kernels[&kernel - sweep_.body->kernels.data()];
    Point origin = part.box.lo;
    std::vector<Tile::Operand> operands;
    for (std::size_t s = 0; s < kernel.arity(); ++s) {
      const Argument& argument = kernel.arguments[s];
      const Point& start = invocation.sources[s].offsets.start;
      Tile::Operand& operand = operands.emplace_back(Tile::Operand{layouts[s], part.box.lo});
      if (argument.kind == Argument::Kind::cells)
        operand = {layouts[s], moved(part.box, start).lo, code.is_guarded() ? &argument.footprint : nullptr};
      for (int a = 0; argument.kind == Argument::Kind::position && a < origin.axes(); ++a)
        origin[a] = part.box.lo[a] - part.image[a] + start[a];
    }
    for (const LevelId v : invocation.results) operands.push_back({uses_[v].layout, part.box.lo});
    tile_.add_call(code, part.box, origin, operands, time);
  }

  void add_ghosts(LevelId v) {
    const BodyValue& value = value_of(v);
    const int layout = uses_[v].layout;
    for (const Box& box : regions_.copied[v]) {
      for (const Piece& piece :
           pieces_in(box, copy_maps(*setting_.graph.tables, value, setting_.grid.folded()))) {
        if (piece.constant >= 0) {
          add_constant(v, piece);
        } else if (tile_.wave() == 0 || advance_of(piece.runs[0]).second <= 0) {
          tile_.add_copy(layout, layout, piece, value.type, time_of(v, piece));
        } else {
          // Each plane waits for the one that it mirrors.
          const Run& run = piece.runs[0];
          for (Index i = 0; i < run.count; ++i) {
            Piece plane = piece;
            plane.runs[0] = {run.to + i, run.from + i * run.from_step, 1};
            tile_.add_copy(layout, layout, plane, value.type,
                           std::max(plane.runs[0].to, plane.runs[0].from) - setting_.lags.lead[v]);
          }
        }
      }
    }
  }

  TileSetting& setting_;
  const Sweep& sweep_;
  Index number_;
  const std::vector<Box>& roots_;
  const Regions& regions_;
  Tile tile_;
  PerLevel<Usage> uses_;
  Arena arena_;
};

}  // namespace

Tile build_tile(TileSetting& setting, Index tile, const std::vector<Box>& roots, const Regions& regions,
                Index& ring_bytes) {
  return TileBuilder(setting, tile, roots, regions).build(ring_bytes);
}

}  // namespace selvage::detail
