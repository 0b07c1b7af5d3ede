#include "kernels/sweep/tile_builder.hpp"

#include <algorithm>

#include "compiler/graph/repeats.hpp"
#include "kernels/sweep/tile_memory.hpp"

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

bool takes_rows(const Kernel& kernel) {
  return kernel.kind == Kernel::Kind::map || kernel.kind == Kernel::Kind::sum ||
         (kernel.kind == Kernel::Kind::partial && !kernel.sites);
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
        memory_(setting, roots, regions),
        layouts_(sweep_.levels.size(), -1) {}

  Tile build(Index& ring_bytes) {
    for (const LevelId v : sweep_.levels.ids()) {
      if (sweep_.levels[v].is_loaded() && memory_.has(v)) add_load(v);
    }
    for (int k = 0; k < std::ssize(sweep_.invocations); ++k) {
      if (!regions_.parts[k].empty() || has_ghosts(k)) add_invocation(k);
      if (tile_.wave() == 0) memory_.release_after(k);
    }
    ring_bytes = std::max(ring_bytes, memory_.bytes());
    tile_.finish();
    return std::move(tile_);
  }

 private:
  [[nodiscard]] const BodyValue& value_of(LevelId v) const { return *sweep_.levels[v].value; }

  [[nodiscard]] Index bytes_of(LevelId v) const { return static_cast<Index>(value_of(v).type.size); }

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

  void place(LevelId v) {
    const LevelId head = memory_.head(v);
    layouts_[v] = head == v ? tile_.add(memory_.place(v)) : layouts_[head];
  }

  void add_load(LevelId v) {
    place(v);
    expect_misses(v, setting_.stores.at(value_of(v).store), memory_.box(v));
    if (memory_.is_in_store(v)) return;
    const BodyValue& value = value_of(v);
    const Layout& shard = setting_.stores.at(value.store);
    const LevelId next = sweep_.overwriter(value.store);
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
    tile_.add_copy(layouts_[v], tile_.add(from), piece, value_of(v).type, time_of(v, piece));
  }

  void add_own_cells(LevelId v, const Piece& piece) {
    add_copy(v, setting_.stores.at(value_of(v).store), piece);
  }

  /// Those cells of a store are read or written as the level `v`.
  void expect_misses(LevelId v, const Layout& store, const Box& cells) {
    const Box own = intersection(cells, store.box);
    if (setting_.exceeds_cache && own.axes() > 1 && !own.empty())
      tile_.expect_misses(store.part(own), value_of(v).type, own.lo[0] - setting_.lags.lead[v]);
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
    const Point& origin = sweep_.body->root_of(value.store)->origin;
    const Index lead = setting_.lags.lead[memory_.first_writer(next)];
    for (const Index other : setting_.grid.tiles_in(moved(piece.source(), origin))) {
      const Piece part = part_from(piece, setting_.grid.box(other, origin)).value();
      const bool intact = other != number_ ? setting_.turns[other] > setting_.turns[number_]
                                           : tile_.wave() == 0 || advance_of(part.runs[0]).first >=
                                                                      lead - setting_.lags.lead[v];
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

  /// A chain takes a scalar as it is, and other code takes it from a row of copies.
  int scalar_layout(const Invocation& invocation, StoreId store, const Box& cells) {
    const CellType type = setting_.graph.stores[store].type;
    const int axes = cells.axes();
    const Point none = Point::filled(axes, 0);
    const int scalar = tile_.add({setting_.layout_of(store, invocation.step).address, cells, none});
    if (!takes_rows(*invocation.kernel) || axes == 0) return scalar;

    Layout row{memory_.take(cells.extent(-1) * static_cast<Index>(type.size)), cells, none};
    row.strides[axes - 1] = static_cast<Index>(type.size);
    const int layout = tile_.add(row);
    tile_.add_opening(layout, scalar, offset_piece(without_repeats(cells, (1U << (axes - 1)) - 1), {}), type);
    return layout;
  }

  void add_invocation(int k) {
    const Invocation& invocation = sweep_.invocations[k];
    const Kernel& kernel = *invocation.kernel;
    const LevelId first = invocation.results.front();
    const bool gives_cells = kernel.kind != Kernel::Kind::partial;
    for (const LevelId v : invocation.results) {
      if (gives_cells && memory_.has(v)) place(v);
    }
    if (!gives_cells && !kernel.sites) {
      const Box& cells = memory_.box(first);
      layouts_[first] =
          tile_.add({{setting_.ring_slot, setting_.totals.at(first)}, cells, Point::filled(cells.axes(), 0)});
    }
    tile_.add_barrier();
    std::vector<int> layouts(invocation.sources.size(), layouts_[first]);
    for (std::size_t s = 0; s < layouts.size(); ++s) {
      const ScalarId scalar = kernel.arguments[s].scalar;
      if (invocation.sources[s].level != LevelId::none) layouts[s] = layouts_[invocation.sources[s].level];
      if (scalar != ScalarId::none && memory_.has(first))
        layouts[s] = scalar_layout(invocation, sweep_.body->scalars[scalar], memory_.box(first));
    }
    for (const Part& part : regions_.parts[k]) {
      if (gives_cells || !kernel.sites) add_part(invocation, part, layouts);
    }
    tile_.add_barrier();
    if (kernel.sites) add_points(k, layouts);
    tile_.add_barrier();
    for (const LevelId v : gives_cells ? invocation.results : std::span<const LevelId>()) {
      add_ghosts(v);
      const Writing* const root = memory_.writing(v);
      if (root == nullptr || roots_[root->root].empty()) continue;
      expect_misses(memory_.first_writer(v), setting_.layout_of(*root), roots_[root->root]);
      if (memory_.is_in_store(v)) continue;
      const Piece piece = offset_piece(roots_[root->root], {});
      tile_.add_copy(tile_.add(setting_.layout_of(*root)), layouts_[v], piece, value_of(v).type,
                     time_of(v, piece));
    }
  }

  void add_part(const Invocation& invocation, Part part, const std::vector<int>& layouts) {
    const Kernel& kernel = *invocation.kernel;
    Point steps = Point::filled(part.box.axes(), 1);
    for (int a = 0; a + 1 < std::ssize(kernel.lattice) && setting_.space == Space::host; ++a) {
      steps[a] = kernel.lattice[a].step;
      part.box.lo[a] += modulo(kernel.lattice[a].start - part.box.lo[a], steps[a]);
    }
    if (part.box.empty()) return;
    const LevelId result = invocation.results.front();
    const Index time = time_of(result, offset_piece(part.box, {}));
    if (part.outside || kernel.kind == Kernel::Kind::copy) {
      const std::size_t s = part.outside ? kernel.arity() : 0;
      if (memory_.head(result) != result && s + 1 == layouts.size()) return;
      tile_.add_copy(layouts_[result], layouts[s],
                     offset_piece(part.box, invocation.sources[s].offsets.start), value_of(result).type,
                     time);
      return;
    }
    const MapKernel& code = *setting_.kernels[&kernel - sweep_.body->kernels.data()];
    std::optional<Point> origin;
    std::vector<Tile::Operand> operands;
    for (std::size_t s = 0; s < kernel.arity(); ++s) {
      const Argument& argument = kernel.arguments[s];
      const auto& [level, offsets] = invocation.sources[s];
      Tile::Operand& operand = operands.emplace_back(Tile::Operand{layouts[s], part.box.lo});
      if (argument.kind == Argument::Kind::cells)
        operand = {layouts[s], moved(part.box, offsets.start).lo, bytes_of(level),
                   code.is_guarded() ? &argument.footprint : nullptr};
      if ((argument.kind == Argument::Kind::scalar && takes_rows(kernel)) || !kernel.lattice.empty())
        origin = origin.value_or(part.box.lo);
      if (argument.kind != Argument::Kind::position) continue;
      origin = part.box.lo;
      for (int a = 0; a < part.box.axes(); ++a) (*origin)[a] += offsets.start[a] - part.image[a];
    }
    for (const LevelId v : invocation.results)
      operands.push_back({layouts_[v], part.box.lo, kernel.kind == Kernel::Kind::partial ? 0 : bytes_of(v)});
    tile_.add_call(code, part.box, origin, operands, time, steps);
  }

  /// Adds the copies between the sites that lie in an invocation's parts, and the cells of their bundles.
  void add_points(int k, const std::vector<int>& layouts) {
    const Invocation& invocation = sweep_.invocations[k];
    const Kernel& kernel = *invocation.kernel;
    const LevelId result = invocation.results.front();
    const std::vector<Site>& sites = kernel.sites->list;
    const auto in_bundle = [&](const Layout& bundle, const Site& site) {
      return Address{bundle.address.slot, bundle.address.offset + site.slot * bytes_of(result)};
    };
    std::vector<Tile::PointCopy> points;
    for (const Part& part : regions_.parts[k]) {
      auto site = std::ranges::lower_bound(sites, part.box.lo[0] - part.image[0], {},
                                           [](const Site& some) { return some.cell[0]; });
      for (; site != sites.end() && site->cell[0] + part.image[0] < part.box.hi[0]; ++site) {
        const Box cell = moved(moved(no_offset(part.box.axes()), site->cell), part.image);
        if (!part.box.contains(cell.lo)) continue;
        const Index time = tile_.wave() > 0 ? cell.lo[0] - setting_.lags.lead[result] : 0;
        if (kernel.kind == Kernel::Kind::scatter) {
          points.push_back({tile_.layout(layouts_[result]).address_of(cell.lo),
                            in_bundle(tile_.layout(layouts[site->bundle]), *site), time});
          continue;
        }
        const Point& start = invocation.sources[0].offsets.start;
        points.push_back(
            {in_bundle(setting_.layout_of(*memory_.writing(result)), *site),
             tile_.layout(layouts[0]).address_of(start.empty() ? cell.lo : moved(cell, start).lo), time});
      }
    }
    tile_.add_points(std::move(points), value_of(result).type, kernel.adds ? Action::add : Action::assign);
  }

  void add_ghosts(LevelId v) {
    const BodyValue& value = value_of(v);
    const int layout = layouts_[v];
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
  TileMemory memory_;
  PerLevel<int> layouts_;  ///< their numbers in the tile
};

}  // namespace

Tile build_tile(TileSetting& setting, Index tile, const std::vector<Box>& roots, const Regions& regions,
                Index& ring_bytes) {
  return TileBuilder(setting, tile, roots, regions).build(ring_bytes);
}

}  // namespace selvage::detail
