#include "schedule/schedule.hpp"

#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Calls `visit(block)` for each block, not empty, that holds any of the indices from `lo` up to `hi`,
/// `step` apart.
template <class Visit>
void for_each_block(const Cuts& cuts, Index lo, Index hi, Index step, const Visit& visit) {
  for (Index index = std::max<Index>(lo, 0); index < std::min(hi, cuts.extent());) {
    const Index block = cuts.block_of(index);
    visit(block);
    index += round_up(cuts.at(block + 1) - index, step);
  }
}

/// A run that reads a single block of the source.
struct OwnedRun {
  Run run;
  Index block = 0;
};

/// The runs for some targets, divided among the blocks that own their source, or just those of block `only`.
std::vector<OwnedRun> owned_runs(const AxisMap& map, Index lo, Index hi, const Cuts& cuts,
                                 std::optional<Index> only) {
  std::vector<OwnedRun> result;
  for (const Run& run : map.runs(lo, hi)) {
    const auto add = [&](Index block) {
      const Run part = run.reading(cuts.at(block), cuts.at(block + 1));
      if (part.count > 0) result.push_back({part, block});
    };
    if (run.constant >= 0) {
      if (!only) result.push_back({run});
    } else if (only) {
      add(*only);
    } else {
      for_each_block(cuts, run.lowest_read(), run.highest_read() + 1, std::max<Index>(run.from_step, 1), add);
    }
  }
  return result;
}

std::vector<Box> wanted_by(const Need& need, int rank) {
  const Box shard = need.target.shard(rank);
  if (shard.empty()) return {};
  return need.wanted ? need.wanted(shard) : std::vector<Box>{shard};
}

/// Calls `visit(owner, piece)` for all that `rank` needs, or for what it needs of the source's block `only`.
template <class Visit>
void for_each_piece(const Decomposition& source, std::span<const Need> needs, int index, int rank,
                    const std::optional<Point>& only, const Visit& visit) {
  const Need& need = needs[index];
  for (const Box& box : wanted_by(need, rank)) {
    std::array<std::vector<OwnedRun>, max_axes> along;
    Shape counts;
    for (int a = 0; a < box.axes(); ++a) {
      along[a] = owned_runs(need.maps[a], box.lo[a], box.hi[a], source.cuts(a),
                            only ? std::optional((*only)[a]) : std::nullopt);
      counts.push_back(static_cast<Index>(along[a].size()));
    }
    for_each_point(counts, [&](const Point& choice) {
      Piece piece{.need = index, .runs = {}};
      Point block;
      for (int a = 0; a < box.axes(); ++a) {
        const auto& [run, owner] = along[a][choice[a]];
        piece.add(run);
        block.push_back(owner);
      }
      visit(piece.constant >= 0 || box.axes() == 0 ? rank : source.rank_at(block), piece);
    });
  }
}

/// Returns the ranks that may need a cell of `owned`. They are the product, over the axes, of the blocks that
/// lie within reach of a target that reads it.
std::vector<int> possible_readers(const Need& need, const Box& owned) {
  std::array<std::vector<Index>, max_axes> along;
  Shape counts;
  for (int a = 0; a < owned.axes(); ++a) {
    const Cuts& cuts = need.target.cuts(a);
    const Index below = need.below.empty() ? 0 : need.below[a];
    const Index above = need.above.empty() ? 0 : need.above[a];
    std::vector<Index>& blocks = along[a];
    for (const Run& run : need.maps[a].runs(-below, cuts.extent() + above)) {
      const Run part = run.reading(owned.lo[a], owned.hi[a]);
      if (run.constant >= 0 || part.count == 0) continue;
      for_each_block(cuts, part.to - above, part.last_target() + below + 1,
                     below + above == 0 ? part.to_step : 1, [&](Index block) { blocks.push_back(block); });
    }
    std::sort(blocks.begin(), blocks.end());
    blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
    counts.push_back(static_cast<Index>(blocks.size()));
  }
  std::vector<int> ranks;
  for_each_point(counts, [&](Point block) {
    for (int a = 0; a < block.axes(); ++a) block[a] = along[a][block[a]];
    ranks.push_back(need.target.rank_at(block));
  });
  return ranks;
}

/// For each axis, the step between the source indices that a piece can read, and their remainder modulo it.
/// Pieces on the same lattice may share cells. Those with equal steps and different remainders cannot.
using Lattice = std::vector<std::pair<Index, Index>>;

Lattice lattice_of(const Piece& piece, std::span<const Need> needs) {
  Lattice lattice;
  for (int a = 0; a < piece.runs.axes(); ++a) {
    const Index step = needs.empty() ? 1 : needs[piece.need].maps[a].source_step();
    lattice.emplace_back(step, piece.runs[a].from % step);
  }
  return lattice;
}

/// The cells that a piece reads, counted along its lattice.
Box cells_read(const Piece& piece, const Lattice& lattice) {
  Box box;
  for (int a = 0; a < piece.runs.axes(); ++a) {
    box.lo.push_back(piece.runs[a].lowest_read() / lattice[a].first);
    box.hi.push_back(piece.runs[a].highest_read() / lattice[a].first + 1);
  }
  return box;
}

/// The part of a piece that reads `region`, with source indices counted within it.
std::optional<Piece> part_reading(Piece piece, const Region& region) {
  for (int a = 0; a < region.axes(); ++a) {
    const auto [start, step, count] = region[a];
    Run& run = piece.runs[a];
    run = run.reading(start, start + (count - 1) * step + 1);
    if (run.count == 0) return std::nullopt;
    run.from = (run.from - start) / step;
    run.from_step /= step;
  }
  return piece;
}

}  // namespace

Message make_message(int peer, const std::vector<Piece>& pieces, std::span<const Need> needs,
                     bool receiving) {
  std::map<Lattice, std::vector<const Piece*>> by_lattice;
  for (const Piece& piece : pieces) by_lattice[lattice_of(piece, needs)].push_back(&piece);

  Message message{.peer = peer, .regions = {}, .pieces = {}};
  for (const auto& [lattice, readers] : by_lattice) {
    std::vector<Box> boxes;
    for (const Piece* piece : readers) boxes.push_back(cells_read(*piece, lattice));
    for (const Box& box : disjoint_union(std::move(boxes))) {
      Region& region = message.regions.emplace_back();
      for (int a = 0; a < box.axes(); ++a) {
        const auto [step, phase] = lattice[a];
        region.push_back({box.lo[a] * step + phase, step, box.extent(a)});
      }
      if (!receiving) continue;
      for (const Piece* piece : readers) {
        if (const auto part = part_reading(*piece, region)) {
          message.pieces.emplace_back(*part).region = static_cast<int>(message.regions.size()) - 1;
        }
      }
    }
  }
  return message;
}

void Piece::add(const Run& run) {
  // Walls apply from the first axis to the last, so a constant hides all that earlier axes did.
  if (run.constant >= 0) constant = 2 * runs.axes() + run.constant;
  negate = run.constant < 0 && negate != run.negate;
  runs.push_back(run);
}

Box Piece::source() const {
  Box box;
  for (const Run& run : runs) {
    box.lo.push_back(run.lowest_read());
    box.hi.push_back(run.highest_read() + 1);
  }
  return box;
}

Box Piece::targets() const {
  Box box = no_offset(runs.axes());
  for (int b = 0; b < runs.axes(); ++b) {
    const Index along = (runs[b].count - 1) * runs[b].to_step;
    const Index repeated = (runs[b].repeats - 1) * runs[b].period;
    box.lo[target_axis(b)] = runs[b].to + std::min<Index>(along, 0) + std::min<Index>(repeated, 0);
    box.hi[target_axis(b)] = runs[b].to + std::max<Index>(along, 0) + std::max<Index>(repeated, 0) + 1;
  }
  return box;
}

Piece Piece::reading(const Box& cells) const {
  Piece result = *this;
  for (int a = 0; a < runs.axes(); ++a) result.runs[a] = runs[a].reading(cells.lo[a], cells.hi[a]);
  return result;
}

void for_each_nest(const PerAxis<Run>& runs, int loops,
                   const std::function<void(const PerAxis<Run>&)>& visit) {
  int taken = 0;
  int fewest = -1;
  for (int a = 0; a < runs.axes(); ++a) {
    taken += (runs[a].count > 1 ? 1 : 0) + (runs[a].repeats > 1 ? 1 : 0);
    if (runs[a].count > 1 && runs[a].repeats > 1 && (fewest < 0 || runs[a].repeats < runs[fewest].repeats))
      fewest = a;
  }
  if (taken <= loops) return visit(runs);
  for_each_repeat(runs, fewest, [&](const PerAxis<Run>& part) { for_each_nest(part, loops, visit); });
}

std::vector<Piece> pieces_of(const Box& box, std::span<const AxisMap> maps) {
  std::array<std::vector<Run>, max_axes> along;
  Shape counts;
  for (int a = 0; a < box.axes(); ++a) {
    along[a] = maps[a].runs(box.lo[a], box.hi[a]);
    counts.push_back(std::ssize(along[a]));
  }
  std::vector<Piece> pieces;
  for_each_point(counts, [&](const Point& choice) {
    Piece piece{.runs = {}};
    for (int a = 0; a < box.axes(); ++a) piece.add(along[a][choice[a]]);
    for_each_nest(piece.runs, max_view_axes,
                  [&](const PerAxis<Run>& part) { pieces.emplace_back(piece).runs = part; });
  });
  return pieces;
}

Schedule local_schedule(std::span<const Need> needs, int rank) {
  Schedule schedule;
  for (int index = 0; index < std::ssize(needs); ++index) {
    for (const Box& box : wanted_by(needs[index], rank)) {
      for (const Piece& piece : pieces_of(box, needs[index].maps))
        schedule.local.emplace_back(piece).need = index;
    }
  }
  return schedule;
}

Index cells_of(const Region& region) {
  Index cells = 1;
  for (const Stride& axis : region) cells *= axis.count;
  return cells;
}

Index Message::cells() const {
  Index total = 0;
  for (const Region& region : regions) total += cells_of(region);
  return total;
}

Schedule make_schedule(const Decomposition& source, std::span<const Need> needs, int rank) {
  Schedule schedule;
  std::map<int, std::vector<Piece>> incoming;
  std::map<int, std::vector<Piece>> outgoing;
  const Box owned = source.shard(rank);
  for (int index = 0; index < static_cast<int>(needs.size()); ++index) {
    for_each_piece(source, needs, index, rank, std::nullopt, [&](int owner, const Piece& piece) {
      (owner == rank ? schedule.local : incoming[owner]).push_back(piece);
    });
    if (owned.empty() || owned.axes() == 0) continue;
    for (const int reader : possible_readers(needs[index], owned)) {
      if (reader == rank) continue;
      for_each_piece(source, needs, index, reader, source.block_of(rank),
                     [&](int /*owner*/, const Piece& piece) { outgoing[reader].push_back(piece); });
    }
  }
  for (const auto& [peer, pieces] : outgoing)
    schedule.sends.push_back(make_message(peer, pieces, needs, false));
  for (const auto& [peer, pieces] : incoming)
    schedule.receives.push_back(make_message(peer, pieces, needs, true));
  return schedule;
}

}  // namespace selvage::detail
