#include "schedule/reads.hpp"

#include <map>
#include <set>

#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

/// Calls `visit` with the part of each piece that reads what `rank` owns.
template <class Visit>
void for_each_read_of(int rank, std::span<const Decomposition> sources, const std::vector<Piece>& pieces,
                      const Visit& visit) {
  for (const Piece& piece : pieces) {
    if (piece.constant >= 0) continue;
    const Box cells = intersection(piece.source(), sources[piece.part].shard(rank));
    if (!cells.empty()) visit(piece.reading(cells));
  }
}

}  // namespace

Piece same_cells(const Box& box) { return pieces_of(box, std::vector<AxisMap>(box.axes())).front(); }

std::vector<Schedule> make_schedules(std::span<const Decomposition> sources, const Reads& reads, int rank) {
  std::vector<Schedule> schedules(sources.size());
  using ByPartAndPeer = std::map<std::pair<int, int>, std::vector<Piece>>;
  ByPartAndPeer incoming;
  const Box own = reads.readers.shard(rank);
  for (const Piece& piece : own.empty() ? std::vector<Piece>() : reads.pieces(own)) {
    if (piece.constant >= 0) {
      schedules[piece.part].local.push_back(piece);
      continue;
    }
    const Decomposition& source = sources[piece.part];
    source.for_each_owner(piece.source(), [&](int owner) {
      (owner == rank ? schedules[piece.part].local : incoming[{piece.part, owner}])
          .push_back(piece.reading(source.shard(owner)));
    });
    for (const Box& hole : reads.fills_holes ? source.holes_in(piece.source()) : std::vector<Box>()) {
      Piece& filled = schedules[piece.part].local.emplace_back(piece.reading(hole));
      filled.constant = hole_constant;
      filled.negate = false;
    }
  }
  for (const auto& [key, pieces] : incoming)
    schedules[key.first].receives.push_back(make_message(key.second, pieces, {}, true));

  const Box domain = box_of(reads.readers.shape());
  if (domain.empty()) return schedules;
  Box near = no_offset(domain.axes());
  for (int a = 0; a < near.axes(); ++a) {
    near.lo[a] -= reads.reach[a];
    near.hi[a] += reads.reach[a];
  }
  std::set<int> readers;
  for_each_read_of(rank, sources, reads.all ? *reads.all : reads.pieces(domain), [&](const Piece& piece) {
    reads.readers.for_each_owner(dilated(piece.targets(), near), [&](int reader) { readers.insert(reader); });
  });
  readers.erase(rank);
  ByPartAndPeer outgoing;
  for (const int reader : readers) {
    for_each_read_of(rank, sources, reads.pieces(reads.readers.shard(reader)),
                     [&](const Piece& piece) { outgoing[{piece.part, reader}].push_back(piece); });
  }
  for (const auto& [key, pieces] : outgoing)
    schedules[key.first].sends.push_back(make_message(key.second, pieces, {}, false));
  return schedules;
}

}  // namespace selvage::detail
