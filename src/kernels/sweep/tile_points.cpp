// The copies of single cells that a tile makes for scatters and bundles.
#include <algorithm>
#include <cstring>
#include <set>

#include "kernels/sweep/tile.hpp"

namespace selvage::detail {

void Tile::add_points(std::vector<PointCopy> points, CellType type, Action action) {
  if (points.empty()) return;
  const auto size = static_cast<Index>(type.size);
  if (space_ == Space::device) {
    std::set<Index> written;
    for (const PointCopy& point : points) {
      Copy copy = make_copy(point.to, point.from, {}, type, action);
      copy.ordered = written.contains(point.to.offset);
      if (copy.ordered) written.clear();
      written.insert(point.to.offset);
      add_device_copy(copy);
    }
    return;
  }
  std::ranges::stable_sort(points, {}, &PointCopy::time);
  PointList list{.adder = action == Action::assign
                              ? std::nullopt
                              : std::optional(HostTask(make_copy({0, 0}, {1, 0}, {}, type, action), false))};
  const auto follows = [](Address first, Index bytes, Address next) {
    return first.slot == next.slot && first.offset + bytes == next.offset;
  };
  for (const auto& [to, from, time] : points) {
    const bool is_same_plane = std::ssize(list.starts) > time - points.front().time;
    if (is_same_plane && !list.adder && follows(list.runs.back().to, list.runs.back().bytes, to) &&
        follows(list.runs.back().from, list.runs.back().bytes, from)) {
      list.runs.back().bytes += size;
      continue;
    }
    list.starts.resize(time - points.front().time + 1, static_cast<int>(list.runs.size()));
    list.runs.push_back({to, from, size});
  }
  add_step(
      {points.front().time, std::ssize(list.starts), Step::Kind::points, static_cast<int>(points_.size())});
  list.starts.push_back(static_cast<int>(list.runs.size()));
  points_.push_back(std::move(list));
}

void Tile::PointList::attach(Slots slots) {
  ends.clear();
  for (const auto& [to, from, bytes] : runs)
    ends.push_back({slots[to.slot] + to.offset, slots[from.slot] + from.offset});
}

void Tile::PointList::run(Index first, Index past) const {
  for (int i = starts[first]; i < starts[past]; ++i) {
    if (adder) {
      adder->run(ends[i].data());
    } else {
      std::memcpy(ends[i][0], ends[i][1], runs[i].bytes);
    }
  }
}

}  // namespace selvage::detail
