// Ghosts across seams, exchanged by hand between two ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

/// A cell of one component, in a rank's own indices, which are negative in the low ghosts.
struct SeamCell {
  int rank, part, face, row, column;
  double sign = 1;
};

/// Each of two ranks holds some components, each with `faces` rectangles of columns of `levels` doubles.
struct SeamProblem {
  static constexpr int ghosts = 3;

  int faces, rows, columns, levels;
  bool levels_first;  ///< otherwise they are the contiguous axis

  /// Where a ghost comes from. The rank is -1 if it has no source. All ghosts past the same sides of a face
  /// come from one rectangle.
  std::function<SeamCell(const SeamCell&)> source;

  std::vector<double*> parts = {};

  [[nodiscard]] std::int64_t plane() const {
    return std::int64_t{faces} * (rows + 2 * ghosts) * (columns + 2 * ghosts);
  }

  /// Of level 0.
  [[nodiscard]] std::int64_t offset(const SeamCell& cell) const {
    const std::int64_t row = std::int64_t{cell.face} * (rows + 2 * ghosts) + cell.row + ghosts;
    return (row * (columns + 2 * ghosts) + cell.column + ghosts) * (levels_first ? 1 : levels);
  }

  /// Calls `visit(first, rows, columns)` for the ghosts at each side and corner of each face of a rank.
  void for_each_strip(int rank, const std::function<void(const SeamCell&, int, int)>& visit) const;
};

/// One persistent message each way. The sender turns each strip as it packs, a level at a time if the levels
/// come first, and the copies within a rank run while the messages travel.
[[nodiscard]] std::function<void()> seams_by_hand(const SeamProblem& problem, int rank);

}  // namespace bench
