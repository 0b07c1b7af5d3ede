#include "compiler/lower/sweep_builder.hpp"

#include <ranges>

#include "base/thresholds.hpp"
#include "geometry/box_set.hpp"

namespace selvage::detail {

namespace {

bool lie_close(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.axes(); ++axis) {
    if (std::max(a.lo[axis] - b.hi[axis], b.lo[axis] - a.hi[axis]) > thresholds.near_cells) return false;
  }
  return true;
}

class SweepBuilder {
 public:
  SweepBuilder(const Tables& tables, const Rulebook& rules, const Items& items, const Grouping& grouping)
      : tables_(tables), rules_(rules), items_(items), grouping_(grouping) {}

  SweepDraft build(const Group& group) {
    draft_.sweep.place = group.place;
    draft_.sweep.hulls = group.hulls;
    for (const int index : group.items | std::views::reverse) {
      const Item& item = items_.list[index];
      const Membership& member = grouping_.members[index];
      Kernel kernel = item.kernel;
      for (const Reading& reading : item.readings) kernel.reads.push_back(read_of(reading, member));
      for (const int value : item.values) {
        kernel.results.push_back(computed_[value] = add(value, grouping_.edges[value], member.around));
        if (!grouping_.leaves_group[value]) continue;
        draft_.sweep.roots.push_back(
            {kernel.results.back(), value, items_.values[value].place, member.demand});
      }
      draft_.sweep.kernels.push_back(std::move(kernel));
    }
    return std::move(draft_);
  }

 private:
  [[nodiscard]] const Shape& shape_of(int value) const { return tables_[items_.values[value].place].shape(); }

  int add(int value, const Edges& edges, const Box& around) {
    draft_.sweep.values.push_back({items_.values[value].type, shape_of(value), edges, around});
    draft_.readings.emplace_back();
    return static_cast<int>(draft_.readings.size()) - 1;
  }

  Read read_of(const Reading& reading, const Membership& reader) {
    if (reading.kind == Read::Kind::scalar) return {reading.kind, reading.value};
    Read read{reading.kind, -1, {}, reading.footprint, offsets_of(reading)};
    for (int a = 0; a < read.reach.axes(); ++a)
      read.start.push_back(read.reach.lo[a] - reading.access.span.lo[a]);
    if (reading.kind == Read::Kind::position) return read;
    if (computed_.contains(reading.value)) {
      read.source = computed_[reading.value];
      read.reach = reach_of(tables_, reading, shape_of(reading.value));
    } else {
      read.source = load_for(reading, edges_for(reading, shape_of(reading.value), reader.periods).value(),
                             dilated(reader.around, read.reach));
    }
    draft_.readings[read.source].push_back(&reading);
    return read;
  }

  int load_for(const Reading& reading, const Edges& edges, const Box& around) {
    std::vector<int>& loads =
        loads_[{reading.value, travels_alone(reading, rules_) ? reading.operand : -1, reading.invariant}];
    for (const int number : loads) {
      SweepValue& load = draft_.sweep.values[number];
      const std::optional<Edges> both = merged(load.edges, edges);
      if (!both || !lie_close(load.around, around)) continue;
      load.edges = *both;
      load.around = hull(load.around, around);
      return number;
    }
    loads.push_back(add(reading.value, edges, around));
    draft_.sweep.values.back().store = reading.value;
    return loads.back();
  }

  const Tables& tables_;
  const Rulebook& rules_;
  const Items& items_;
  const Grouping& grouping_;
  std::map<int, int> computed_;
  std::map<std::tuple<int, Id, bool>, std::vector<int>> loads_;
  SweepDraft draft_;
};

}  // namespace

SweepDraft draft_sweep(const Tables& tables, const Rulebook& rules, const Items& items,
                       const Grouping& grouping, int group) {
  return SweepBuilder(tables, rules, items, grouping).build(grouping.groups[group]);
}

}  // namespace selvage::detail
