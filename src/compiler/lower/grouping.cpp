#include "compiler/lower/grouping.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

class Grouper {
 public:
  Grouper(Staging& staging, Rulebook& rules, const Items& items, bool deep)
      : staging_(staging),
        tables_(*staging.graph.tables),
        rules_(rules),
        items_(items),
        deep_(deep),
        readers_(items.values.size()) {
    result_.members.resize(items.list.size());
    result_.edges.resize(items.values.size());
    result_.leaves_group.resize(items.values.size());
  }

  Grouping run() {
    for (int i = 0; i < std::ssize(items_.list); ++i) {
      const Item& item = items_.list[i];
      result_.members[i].demand = demand_of(item);
      if (!join_readers(i)) start_root(i);
      result_.groups[result_.members[i].group].items.push_back(i);
      for (const Reading& reading : item.readings) {
        if (reading.kind != Read::Kind::position) readers_[reading.value].push_back({i, &reading});
      }
    }
    return std::move(result_);
  }

 private:
  struct Reader {
    int item;
    const Reading* reading;
  };

  [[nodiscard]] const Shape& shape_of(int value) const { return tables_[items_.values[value].place].shape(); }
  [[nodiscard]] int group_of(const Reader& reader) const { return result_.members[reader.item].group; }

  [[nodiscard]] Box demand_of(const Item& item) const {
    const Box whole = box_of(shape_of(item.values.front()));
    Box demand = whole;
    demand.hi = demand.lo;
    for (const int value : item.values) {
      if (items_.values[value].store >= 0 || (item.kind != Item::Kind::kernel && item.values.size() > 1))
        return whole;
      for (const auto& [reader, reading] : readers_[value]) {
        if (whole.axes() == 0) return whole;
        Box read = reading->access.reads();
        if (items_.list[reader].kind == Item::Kind::kernel) {
          const Box cells = intersection(result_.members[reader].demand,
                                         moved(box_of(reading->access.shape), reading->origin));
          if (cells.empty()) continue;
          read = dilated(cells, offsets_of(*reading));
        }
        for (int a = 0; a < whole.axes(); ++a) {
          if (reading->access.along[a].crosses())
            std::tie(read.lo[a], read.hi[a]) = std::pair(whole.lo[a], whole.hi[a]);
        }
        demand = hull(demand, intersection(read, whole));
      }
    }
    return demand;
  }

  /// The group of the readers that run first, if there is just one; and the level of those readers.
  [[nodiscard]] std::pair<int, int> first_readers(const Item& item) const {
    int group = -1;
    int level = -1;
    for (const int value : item.values) {
      for (const Reader& reader : readers_[value]) {
        const int theirs = result_.groups[group_of(reader)].level;
        if (theirs > level) group = group_of(reader);
        if (theirs == level && group != group_of(reader)) group = -1;
        level = std::max(level, theirs);
      }
    }
    return {group, level};
  }

  /// What the readers in `member.group` ask of one value. False if they cannot agree.
  bool hear_readers(int value, Membership& member, Edges& edges, bool& leaves) const {
    leaves = items_.values[value].store >= 0;
    for (const Reader& reader : readers_[value]) {
      leaves = leaves || group_of(reader) != member.group;
      if (group_of(reader) != member.group) continue;
      if (items_.list[reader.item].kind != Item::Kind::kernel || reader.reading->kind != Read::Kind::cells)
        return false;
      const Membership& theirs = result_.members[reader.item];
      std::optional<Edges> both = edges_for(*reader.reading, shape_of(value), theirs.periods);
      if (both) both = merged(edges, *both);
      if (!both) return false;
      edges = *both;
      const Box reach = reach_of(tables_, *reader.reading, shape_of(value));
      member.around = hull(member.around, dilated(theirs.around, reach));
      member.depth = std::max(member.depth, theirs.depth + (reach == no_offset(reach.axes()) ? 0 : 1));
    }
    return true;
  }

  /// Gives all of an item's values one period on each axis. False if its edges or its readings do not allow
  /// that.
  bool share_periods(const Item& item, Membership& member, std::vector<Edges>& edges) const {
    Edges periodic = edges_of_none(item);
    for (const Edges& some : edges) {
      for (int a = 0; a < some.axes(); ++a)
        periodic[a].period = member.periods[a] = std::max(member.periods[a], some[a].period);
    }
    for (Edges& some : edges) {
      const std::optional<Edges> both = merged(some, periodic);
      if (!both) return false;
      some = *both;
    }
    return std::ranges::all_of(item.readings, [&](const Reading& reading) {
      return reading.kind != Read::Kind::cells || edges_for(reading, shape_of(reading.value), member.periods);
    });
  }

  [[nodiscard]] Edges edges_of_none(const Item& item) const {
    Edges edges;
    for (int a = 0; a < shape_of(item.values.front()).axes(); ++a) edges.push_back({});
    return edges;
  }

  bool join_readers(int index) {
    const Item& item = items_.list[index];
    const int home = items_.values[item.values.front()].place;
    Membership member = result_.members[index];
    member.group = first_readers(item).first;
    member.periods = Point::filled(tables_[home].axes(), 0);
    if (item.kind != Item::Kind::kernel || member.group < 0) return false;
    Group& group = result_.groups[member.group];
    if (!deep_ && std::ssize(group.items) >= thresholds.most_kernels) return false;

    std::vector<Edges> edges(item.values.size(), edges_of_none(item));
    std::vector<bool> leaves(item.values.size());
    for (std::size_t i = 0; i < item.values.size(); ++i) {
      bool stored = false;
      if (!hear_readers(item.values[i], member, edges[i], stored)) return false;
      leaves[i] = stored;
    }
    if (std::ranges::count(leaves, true) > 0) {
      const std::optional<Box> offsets = companion_offsets(tables_, group.place, home);
      if (!offsets) return false;
      member.around = hull(member.around, *offsets);
    }
    const Rule rule = member.depth > 0 ? Rule::fuse_stencils : Rule::fuse_operators;
    const bool wide = std::ranges::any_of(member.around.shape(),
                                          [](Index extent) { return extent > thresholds.near_cells + 1; });
    if (!rules_.allows(rule) || (wide && !deep_) || !share_periods(item, member, edges)) return false;
    const std::optional<Distance> distance =
        deep_ ? Distance::local : staging_.placing.pull(tables_, rules_, group.place, member.around, home);
    if (!distance) return false;

    const auto describe = [&] {
      return fmt::format("v{} is computed in the sweep that reads it", item.kernel.node);
    };
    rules_.fire(rule, describe);
    if (distance != Distance::local) rules_.fire(Rule::place_values, describe);
    for (std::size_t i = 0; i < item.values.size(); ++i) {
      result_.edges[item.values[i]] = edges[i];
      result_.leaves_group[item.values[i]] = leaves[i];
    }
    group.hulls = group.hulls || member.depth > (deep_ ? 1 : thresholds.most_exact_stencils);
    result_.members[index] = member;
    return true;
  }

  void start_root(int index) {
    const Item& item = items_.list[index];
    const int home = items_.values[item.values.front()].place;
    const int level = first_readers(item).second + 1;
    Membership& member = result_.members[index];
    member.periods = Point::filled(tables_[home].axes(), 0);
    member.around = no_offset(tables_[home].axes());
    for (const int value : item.values) {
      result_.edges[value] = edges_of_none(item);
      result_.leaves_group[value] =
          item.kind != Item::Kind::kernel || items_.values[value].store >= 0 || !readers_[value].empty();
    }
    const int fresh = static_cast<int>(result_.groups.size());
    if (item.kind == Item::Kind::kernel && rules_.allows(Rule::fuse_operators)) {
      std::vector<int>& open = open_sweeps_[level];
      std::erase_if(open, [&](int group) {
        return !deep_ && std::ssize(result_.groups[group].items) >= thresholds.most_kernels;
      });
      for (const int group : open) {
        if (const std::optional<Box> offsets =
                companion_offsets(tables_, result_.groups[group].place, home)) {
          member.group = group;
          member.around = *offsets;
          return;
        }
      }
      if (std::ssize(open) < thresholds.most_kernels) open.push_back(fresh);
    }
    // Nothing reads what an output's move writes, and it need not keep the kernels before it from one sweep.
    const bool last = item.kind != Item::Kind::kernel && level == 0;
    member.group = fresh;
    result_.groups.push_back({.level = last ? -1 : level, .place = home});
  }

  Staging& staging_;
  const Tables& tables_;
  Rulebook& rules_;
  const Items& items_;
  bool deep_;
  std::vector<std::vector<Reader>> readers_;
  std::map<int, std::vector<int>> open_sweeps_;  ///< by level
  Grouping result_;
};

}  // namespace

Grouping group_items(Staging& staging, Rulebook& rules, const Items& items, bool deep) {
  return Grouper(staging, rules, items, deep).run();
}

std::optional<Edges> edges_for(const Reading& reading, const Shape& source, const Point& periods) {
  Edges own;
  Edges inherited;
  for (int a = 0; a < source.axes(); ++a) {
    const Along& along = reading.access.along[a];
    if (periods[a] > 0 && source[a] > periods[a]) return {};
    own.push_back(along.wraps() ? Edge{source[a]} : Edge{0, along.low, along.high});
    inherited.push_back({periods[a]});
  }
  return merged(own, inherited);
}

std::optional<Edges> merged(const Edges& a, const Edges& b) {
  Edges both;
  const auto agree = [](auto x, auto y, auto none) { return x == y || x == none || y == none; };
  for (int axis = 0; axis < a.axes(); ++axis) {
    const Edge& x = a[axis];
    const Edge& y = b[axis];
    both.push_back({std::max(x.period, y.period), std::max(x.low, y.low), std::max(x.high, y.high)});
    if (!agree(x.period, y.period, 0) || !agree(x.low, y.low, no_side) || !agree(x.high, y.high, no_side) ||
        (both[axis].period > 0 && both[axis].has_wall())) {
      return {};
    }
  }
  return both;
}

Box offsets_of(const Reading& reading) {
  Point start;
  for (int a = 0; a < reading.origin.axes(); ++a)
    start.push_back(reading.access.along[a].start - reading.origin[a]);
  return moved(reading.access.span, start);
}

Box reach_of(const Tables& tables, const Reading& reading, const Shape& source) {
  Box reach = offsets_of(reading);
  const Box read = reading.access.reads();
  const auto copies = [&](int side) {
    return side > periodic_side && tables.side(side).kind != Wall::Kind::constant;
  };
  for (int a = 0; a < source.axes(); ++a) {
    // A wall makes a cell from one that lies no further inside than the cell lies outside.
    const Index first = reading.origin[a];
    const Index last = first + reading.access.shape[a] - 1;
    if (copies(reading.access.along[a].low)) reach.hi[a] = std::max(reach.hi[a], -read.lo[a] - first + 1);
    if (copies(reading.access.along[a].high))
      reach.lo[a] = std::min(reach.lo[a], 2 * source[a] - read.hi[a] - 1 - last);
  }
  return reach;
}

}  // namespace selvage::detail
