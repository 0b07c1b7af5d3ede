#include "kernels/interpreter/tile_builder.hpp"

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

class TileBuilder {
 public:
  TileBuilder(TileSetting& setting, Index number, const std::vector<Box>& roots, const Regions& regions)
      : setting_(setting),
        sweep_(setting.sweep),
        number_(number),
        roots_(roots),
        regions_(regions),
        tile_(setting.grid.wave(), setting.space),
        uses_(sweep_.values.size()) {
    for (int k = 0; k < std::ssize(sweep_.kernels); ++k) {
      const Kernel& kernel = sweep_.kernels[k];
      for (const Read& read : kernel.reads) {
        if (read.kind == Read::Kind::cells) uses_[read.source].last_kernel = k;
      }
      for (const int result : kernel.results) {
        uses_[result].kernel = uses_[result].last_kernel = k;
        for (const Part& part : regions.parts[k]) uses_[result].include(part.box);
      }
    }
    for (std::size_t v = 0; v < uses_.size(); ++v) {
      for (const Box& box : regions.copied[v]) uses_[v].include(box);
    }
    for (int r = 0; r < std::ssize(roots); ++r) uses_[sweep_.roots[r].value].root = r;
  }

  Tile build(Index& ring_bytes) {
    for (int v = 0; v < std::ssize(uses_); ++v) {
      if (sweep_.values[v].is_loaded() && uses_[v].box) add_load(v);
    }
    for (int k = 0; k < std::ssize(sweep_.kernels); ++k) {
      if (!regions_.parts[k].empty() || has_ghosts(k)) add_kernel(k);
      if (tile_.wave() > 0) continue;
      for (Use& use : uses_) {
        if (use.last_kernel == k && use.taken >= 0) shelf_.give_back(use.taken);
      }
    }
    ring_bytes = std::max(ring_bytes, shelf_.size());
    return std::move(tile_);
  }

 private:
  struct Use {
    std::optional<Box> box;  ///< around all of its cells
    int kernel = -1;
    int last_kernel = -1;
    int root = -1;
    int layout = -1;
    Index taken = -1;  ///< from the shelf

    void include(const Box& more) { box = box ? hull(*box, more) : more; }
  };

  [[nodiscard]] bool has_ghosts(int k) const {
    return std::ranges::any_of(sweep_.kernels[k].results, [&](int v) { return !regions_.copied[v].empty(); });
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

  [[nodiscard]] Index time_of(int value, const Piece& piece) const {
    return tile_.wave() > 0 ? piece.runs[0].to - setting_.lags.lead[value] : 0;
  }

  /// Rows start on cache lines where the roots do. They do not lie a power of two apart, which would crowd
  /// them into a few of the cache's sets.
  void make_room(int v) {
    Use& use = uses_[v];
    const auto size = static_cast<Index>(sweep_.values[v].type.size);
    Layout layout = Layout::dense({setting_.ring_slot, 0}, *use.box, size);
    const int axes = layout.box.axes();
    Index bytes = size;
    for (int a = axes - 1; a >= 0; --a) {
      layout.strides[a] = bytes;
      if (a == 0 && tile_.wave() > 0)
        layout.ring = tile_.wave() + setting_.lags.lead[v] - setting_.lags.tail[v];
      bytes *= layout.ring > 0 ? std::min(layout.ring, layout.box.extent(a)) : layout.box.extent(a);
      if (a == 0 || bytes < thresholds.padded_row_bytes || setting_.space == Space::device) continue;
      bytes = round_up(bytes, Shelf::alignment);
      if (bytes % thresholds.crowding_stride_bytes == 0) bytes += Shelf::alignment;
    }
    const Index skew =
        axes > 0 ? modulo((layout.box.lo[axes - 1] - roots_.front().lo[axes - 1]) * size, Shelf::alignment)
                 : 0;
    use.taken = shelf_.take(bytes + Shelf::alignment);
    layout.address.offset = use.taken + skew;
    use.layout = tile_.add(layout);
  }

  /// The result that overwrites a store, if there is one.
  [[nodiscard]] std::optional<int> overwriter(int store) const {
    const auto root = std::ranges::find(sweep_.roots, store, &Root::store);
    return root != sweep_.roots.end() ? std::optional(root->value) : std::nullopt;
  }

  void add_load(int v) {
    const SweepValue& value = sweep_.values[v];
    const Layout& shard = setting_.stores.at(value.store);
    const std::optional<int> next = overwriter(value.store);
    const bool read_in_time =
        !next ||
        (lies_in(*uses_[v].box, roots_[uses_[*next].root]) && uses_[v].last_kernel < uses_[*next].kernel &&
         (tile_.wave() == 0 || setting_.lags.tail[v] >= setting_.lags.lead[*next]));
    if (lies_in(*uses_[v].box, shard.box) && read_in_time) {
      uses_[v].layout = tile_.add(shard.part(*uses_[v].box));
      return;
    }
    make_room(v);
    const std::vector<AxisMap> maps = copy_maps(setting_.tables, value);
    for (const Box& box : regions_.copied[v]) {
      for (const Piece& piece : pieces_in(box, maps)) {
        if (piece.constant >= 0) {
          add_constant(v, piece);
          continue;
        }
        if (const std::optional<Piece> own = part_from(piece, shard.box)) {
          next ? add_old_cells(v, *own, *next) : add_own_cells(v, *own);
        }
        for (const Layout& patch : setting_.patches[v]) {
          if (const std::optional<Piece> part = part_from(piece, patch.box)) add_copy(v, patch, *part);
        }
      }
    }
  }

  void add_copy(int v, const Layout& from, const Piece& piece) {
    tile_.add_copy(uses_[v].layout, tile_.add(from), piece, sweep_.values[v].type, time_of(v, piece));
  }

  void add_own_cells(int v, const Piece& piece) {
    add_copy(v, setting_.stores.at(sweep_.values[v].store), piece);
    if (setting_.exceeds_cache) tile_.expect_misses();
  }

  [[nodiscard]] Layout constant_of(int v, const Piece& piece) const {
    const Edge& edge = sweep_.values[v].edges[piece.constant / 2];
    return Layout::repeated(setting_.walls.at(piece.constant % 2 == 0 ? edge.low : edge.high),
                            piece.runs.axes());
  }

  void add_constant(int v, const Piece& piece) { add_copy(v, constant_of(v, piece), piece); }

  /// Loads cells of state that the result `next` overwrites.
  void add_old_cells(int v, const Piece& piece, int next) {
    const SweepValue& value = sweep_.values[v];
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
      const Index offset = setting_.seam_shelf.take(cells.size() * static_cast<Index>(value.type.size));
      const Layout seam = Layout::dense({setting_.seam_slot, offset}, cells, value.type.size);
      setting_.seams.push_back(copy_of(seam, shard, offset_piece(cells, {}), value.type));
      add_copy(v, seam, part);
    }
  }

  /// A functor takes a scalar from a row of copies of it.
  int scalar_layout(const Kernel& kernel, const Read& read, const Box& cells) {
    const Layout& stored = setting_.stores.at(read.source);
    const int axes = cells.axes();
    const int scalar = tile_.add(Layout::repeated(stored.address, axes));
    if (kernel.body != Kernel::Body::map || axes == 0) return scalar;
    const CellType type = setting_.types.at(read.source);
    Layout row = Layout::repeated(
        {setting_.ring_slot, shelf_.take(cells.extent(-1) * static_cast<Index>(type.size))}, axes);
    row.box.lo[axes - 1] = cells.lo[axes - 1];
    row.box.hi[axes - 1] = cells.hi[axes - 1];
    row.strides[axes - 1] = static_cast<Index>(type.size);
    const int layout = tile_.add(row);
    tile_.add_opening(layout, scalar, offset_piece(row.box, {}), type);
    return layout;
  }

  void add_kernel(int k) {
    const Kernel& kernel = sweep_.kernels[k];
    for (const int v : kernel.results) {
      Use& use = uses_[v];
      if (use.box && use.root >= 0 && lies_in(*use.box, roots_[use.root])) {
        use.layout = tile_.add(setting_.stores.at(sweep_.roots[use.root].store).part(*use.box));
      } else if (use.box) {
        make_room(v);
      }
    }
    tile_.add_barrier();
    std::vector<int> layouts;
    layouts.reserve(kernel.reads.size());
    const Use& first = uses_[kernel.results.front()];
    for (const Read& read : kernel.reads) {
      layouts.push_back(read.kind == Read::Kind::cells ? uses_[read.source].layout
                        : read.kind == Read::Kind::scalar && first.box
                            ? scalar_layout(kernel, read, *first.box)
                            : first.layout);
    }
    for (const Part& part : regions_.parts[k]) add_part(k, part, layouts);
    tile_.add_barrier();
    for (const int v : kernel.results) {
      add_ghosts(v);
      const Use& use = uses_[v];
      if (use.root < 0 || use.taken < 0 || roots_[use.root].empty()) continue;
      const Piece piece = offset_piece(roots_[use.root], {});
      tile_.add_copy(tile_.add(setting_.stores.at(sweep_.roots[use.root].store)), use.layout, piece,
                     sweep_.values[v].type, time_of(v, piece));
    }
  }

  void add_part(int k, const Part& part, const std::vector<int>& layouts) {
    const Kernel& kernel = sweep_.kernels[k];
    const int result = kernel.results.front();
    const Index time = time_of(result, offset_piece(part.box, {}));
    if (part.outside || kernel.body == Kernel::Body::copy) {
      const std::size_t r = part.outside ? kernel.arity() : 0;
      tile_.add_copy(uses_[result].layout, layouts[r], offset_piece(part.box, kernel.reads[r].start),
                     sweep_.values[result].type, time);
      return;
    }
    Point origin = part.box.lo;
    std::vector<Tile::Operand> operands;
    for (std::size_t r = 0; r < kernel.arity(); ++r) {
      const Read& read = kernel.reads[r];
      Tile::Operand& operand = operands.emplace_back(Tile::Operand{layouts[r], part.box.lo});
      if (read.kind == Read::Kind::cells) operand.first = moved(part.box, read.start).lo;
      if (read.kind == Read::Kind::cells && setting_.kernels[k]->is_guarded())
        operand.guarded = &read.footprint;
      for (int a = 0; read.kind == Read::Kind::position && a < origin.axes(); ++a)
        origin[a] = part.box.lo[a] - part.image[a] + read.start[a];
    }
    for (const int v : kernel.results) operands.push_back({uses_[v].layout, part.box.lo});
    tile_.add_call(*setting_.kernels[k], part.box, origin, operands, time);
  }

  void add_ghosts(int v) {
    const SweepValue& value = sweep_.values[v];
    const int layout = uses_[v].layout;
    for (const Box& box : regions_.copied[v]) {
      for (const Piece& piece : pieces_in(box, copy_maps(setting_.tables, value, setting_.grid.folded()))) {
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
  std::vector<Use> uses_;
  Shelf shelf_;
};

}  // namespace

Tile build_tile(TileSetting& setting, Index tile, const std::vector<Box>& roots, const Regions& regions,
                Index& ring_bytes) {
  return TileBuilder(setting, tile, roots, regions).build(ring_bytes);
}

}  // namespace selvage::detail
