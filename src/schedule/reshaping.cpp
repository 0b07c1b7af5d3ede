#include "schedule/reshaping.hpp"

#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

/// Cells that follow each other both in the whole array and in one shard.
struct Stretch {
  int rank = 0;
  Index position = 0;  ///< of the first, within the shard
  Index length = 0;
};

/// Returns the last axis that a shard does not span, or else 0. A stretch ends where the shard does on it.
int broken_axis(const Box& shard, const Shape& shape) {
  int axis = shape.axes() - 1;
  while (axis > 0 && shard.extent(axis) == shape[axis]) --axis;
  return axis;
}

/// The longest stretch that starts at a row-major position in the whole array.
Stretch stretch_at(const Decomposition& layout, Index cell) {
  const Shape& shape = layout.shape();
  Point block = shape;
  Stretch stretch;
  Index stride = 1;
  bool spanned = true;
  for (int a = shape.axes() - 1; a >= 0; cell /= shape[a--]) {
    const Cuts& cuts = layout.cuts(a);
    const Index index = cell % shape[a];
    block[a] = cuts.block_of(index);
    const Index lo = cuts.at(block[a]);
    const Index extent = cuts.at(block[a] + 1) - lo;
    stretch.position += (index - lo) * stride;
    stride *= extent;
    if (spanned) stretch.length = stride - stretch.position;
    spanned = spanned && extent == shape[a];
  }
  stretch.rank = layout.rank_at(block);
  return stretch;
}

/// Calls `visit(position, stretch)`, in ascending order, for the parts of the shard of `rank` in `own` that
/// are stretches in `other` too. The position is that of the part in the shard.
template <class Visit>
void for_each_stretch(const Decomposition& own, const Decomposition& other, int rank, const Visit& visit) {
  const Box shard = own.shard(rank);
  if (shard.empty()) return;
  const Shape& shape = own.shape();
  const int broken = broken_axis(shard, shape);
  Shape counts;
  for (int a = 0; a < broken; ++a) counts.push_back(shard.extent(a));
  const Index length = shard.size() / product(counts);
  Index position = 0;
  for_each_point(counts, [&](const Point& point) {
    Index cell = 0;
    for (int a = 0; a < shape.axes(); ++a) cell = cell * shape[a] + shard.lo[a] + (a < broken ? point[a] : 0);
    for (const Index past = cell + length; cell < past;) {
      Stretch stretch = stretch_at(other, cell);
      stretch.length = std::min(stretch.length, past - cell);
      visit(position, stretch);
      position += stretch.length;
      cell += stretch.length;
    }
  });
}

/// Rows of one length, at a constant step.
struct EvenRows {
  Run starts;
  Index length = 0;
};

/// Joins the rows that it is given where they touch, and groups those that are evenly spaced.
class RowGrouper {
 public:
  void add(Index to, Index from, Index length) {
    if (to != to_ + length_ || from != from_ + length_) {
      close_row();
      to_ = to;
      from_ = from;
    }
    length_ += length;
  }

  [[nodiscard]] const std::vector<EvenRows>& finish() {
    close_row();
    return groups_;
  }

 private:
  void close_row() {
    if (length_ > 0 && !extend_group()) groups_.push_back({{.to = to_, .from = from_, .count = 1}, length_});
    length_ = 0;
  }

  bool extend_group() {
    if (groups_.empty() || groups_.back().length != length_) return false;
    Run& run = groups_.back().starts;
    if (run.count == 1) {
      run.to_step = to_ - run.to;
      run.from_step = from_ - run.from;
    }
    if (to_ != run.to + run.count * run.to_step || from_ != run.from + run.count * run.from_step)
      return false;
    ++run.count;
    return true;
  }

  std::vector<EvenRows> groups_;
  Index to_ = 0;
  Index from_ = 0;
  Index length_ = 0;
};

}  // namespace

Schedule reshape_schedule(const Decomposition& source, const Decomposition& target, int rank) {
  RowGrouper local;
  std::map<int, RowGrouper> outgoing;
  std::map<int, RowGrouper> incoming;
  for_each_stretch(source, target, rank, [&](Index from, const Stretch& to) {
    if (to.rank == rank) {
      local.add(to.position, from, to.length);
    } else {
      outgoing[to.rank].add(from, from, to.length);
    }
  });
  for_each_stretch(target, source, rank, [&](Index to, const Stretch& from) {
    if (from.rank != rank) incoming[from.rank].add(to, to, from.length);
  });

  Schedule schedule;
  for (const auto& [starts, length] : local.finish()) {
    schedule.local.push_back({.runs = {starts, Run{.count = length}}});
  }
  for (auto& [peer, rows] : outgoing) {
    Message& message = schedule.sends.emplace_back();
    message.peer = peer;
    for (const auto& [starts, length] : rows.finish()) {
      message.regions.push_back({Stride{starts.from, starts.from_step, starts.count}, Stride{0, 1, length}});
    }
  }
  for (auto& [peer, rows] : incoming) {
    Message& message = schedule.receives.emplace_back();
    message.peer = peer;
    for (const auto& [starts, length] : rows.finish()) {
      const Run targets{.to = starts.to, .count = starts.count, .to_step = starts.to_step};
      message.pieces.push_back(
          {.runs = {targets, Run{.count = length}}, .region = static_cast<int>(message.regions.size())});
      message.regions.push_back({Stride{0, length, starts.count}, Stride{0, 1, length}});
    }
  }
  return schedule;
}

}  // namespace selvage::detail
