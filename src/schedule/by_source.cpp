#include <algorithm>
#include <set>

#include "geometry/arithmetic.hpp"
#include "geometry/thresholds.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

namespace {

bool is_plain_copy(const Piece& piece) {
  return piece.constant < 0 && !piece.negate &&
         std::ranges::all_of(piece.runs, [](const Run& run) { return run.from_step == 1; });
}

}  // namespace

std::vector<Piece> by_source(const std::vector<Piece>& pieces) {
  std::array<std::set<Index>, max_axes> cuts;
  for (const Piece& piece : pieces) {
    for (int a = 0; a < piece.runs.axes() && is_plain_copy(piece); ++a)
      cuts[a].insert({piece.runs[a].from, piece.runs[a].from + piece.runs[a].count});
  }
  std::vector<Piece> result;
  for (const Piece& piece : pieces) {
    std::array<std::vector<Run>, max_axes> along;
    Shape counts;
    for (int a = 0; a < piece.runs.axes(); ++a) {
      const Run& run = piece.runs[a];
      if (!is_plain_copy(piece)) along[a] = {run};
      for (auto cut = cuts[a].find(run.from); is_plain_copy(piece) && *cut < run.from + run.count; ++cut) {
        along[a].push_back(run.reading(*cut, *std::next(cut)));
      }
      counts.push_back(std::ssize(along[a]));
    }
    if (std::ssize(result) + product(counts) > thresholds.most_cut_pieces) return pieces;
    for_each_point(counts, [&](const Point& choice) {
      Piece& part = result.emplace_back(piece);
      for (int a = 0; a < choice.axes(); ++a) part.runs[a] = along[a][choice[a]];
    });
  }
  std::ranges::stable_sort(result, std::ranges::lexicographical_compare,
                           [](const Piece& piece) { return piece.source().lo; });
  return result;
}

}  // namespace selvage::detail
