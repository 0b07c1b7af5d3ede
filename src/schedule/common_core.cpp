#include <algorithm>
#include <map>

#include "geometry/box_set.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

namespace {

bool is_plain_copy(const Piece& piece) {
  return piece.constant < 0 && !piece.negate &&
         std::ranges::all_of(
             piece.runs, [](const Run& run) { return run.from_step == 1 && run.to_step == 1; });
}

/// A plain copy's cells: their indices in the target along the last axis, and in the source along the others.
Box cells_in_common_terms(const Piece& piece) {
  Box box = piece.source();
  const int last = box.axes() - 1;
  box.lo[last] = piece.runs[last].to;
  box.hi[last] = piece.runs[last].to + piece.runs[last].count;
  return box;
}

Piece part_of_copy(Piece piece, const Box& part) {
  const Box all = cells_in_common_terms(piece);
  for (int a = 0; a < all.axes(); ++a) {
    piece.runs[a].to += part.lo[a] - all.lo[a];
    piece.runs[a].from += part.lo[a] - all.lo[a];
    piece.runs[a].count = part.extent(a);
  }
  return piece;
}

}  // namespace

std::vector<Piece> with_common_core(const std::vector<Piece>& pieces) {
  std::map<int, const Piece*> largest;
  for (const Piece& piece : pieces) {
    if (piece.runs.axes() == 0 || !is_plain_copy(piece)) continue;
    const Piece*& best = largest[piece.need];
    if (best == nullptr || piece.source().size() > best->source().size()) best = &piece;
  }
  if (largest.size() < 2) return pieces;
  Box core = cells_in_common_terms(*largest.begin()->second);
  for (const auto& [need, piece] : largest) core = intersection(core, cells_in_common_terms(*piece));
  if (core.empty()) return pieces;

  std::vector<Piece> result;
  result.reserve(pieces.size());
  for (const auto& [need, piece] : largest) result.push_back(part_of_copy(*piece, core));
  for (const Piece& piece : pieces) {
    const auto cut = largest.find(piece.need);
    if (cut == largest.end() || cut->second != &piece) {
      result.push_back(piece);
      continue;
    }
    for (const Box& rim : difference(cells_in_common_terms(piece), core))
      result.push_back(part_of_copy(piece, rim));
  }
  return result;
}

}  // namespace selvage::detail
