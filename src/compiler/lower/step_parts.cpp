#include "compiler/lower/step_parts.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

using Flags = PerNode<bool>;

class StepDivider {
 public:
  StepDivider(const Graph& graph, const Flags& invariant) : graph_(graph), invariant_(invariant) {
    for (const Output& output : graph.outputs) {
      if (output.when == When::each_step) states_.push_back(output);
    }
    in_loop_ = graph.reached_from(graph.roots(When::each_step));
    is_field_.resize(graph.stores.size());
    is_row_.resize(graph.stores.size());
    for (const Record& record : graph.records) is_row_[record.row] = true;
  }

  StepParts run() {
    find_fields();
    const Flags tainted = depending_on(is_field_, true);
    const Flags feeds = upstream_of_fields(true);
    IdVector<StoreId, bool> is_read_by_fields(graph_.stores.size());
    StepParts parts;
    for (const NodeId id : graph_.nodes.ids()) {
      if (!feeds[id]) continue;
      if (graph_[id].is<op::Input>()) is_read_by_fields[graph_[id].store()] = true;
      if (tainted[id] && graph_.shape(id).empty())
        parts.obstacle = "a field depends on a reduction in each step";
    }
    for (const Record& record : graph_.records) {
      const auto reads_series = [&](const Node& node) {
        return node.is<op::Input>() && graph_.owner(node.store()) == record.series;
      };
      if (std::ranges::any_of(graph_.nodes, reads_series))
        parts.obstacle = "a step reads a series that it records";
    }
    IdVector<StoreId, bool> is_late(graph_.stores.size());
    for (const Output& state : states_) {
      is_late[state.store] = !is_field_[state.store] && !is_read_by_fields[state.store];
      (is_field_[state.store] ? parts.fields
       : is_late[state.store] ? parts.after
                              : parts.before)
          .push_back(state);
    }
    find_taps(is_late, tainted, feeds, parts);
    return parts;
  }

 private:
  [[nodiscard]] Index cells(NodeId id) const { return product(graph_.shape(id)); }

  /// Whether a node leaves far fewer cells than it reads.
  [[nodiscard]] bool narrows(NodeId id) const {
    const Node& node = graph_[id];
    return node.is<op::Partial, op::Reduce, op::SliceAt>() ||
           (node.is<op::Slice>() && 4 * cells(id) <= cells(node.operands.front()));
  }

  /// What is computed from the marked stores. With `anyhow`, that is also through narrowing and other state.
  [[nodiscard]] Flags depending_on(IdVector<StoreId, bool> stores, bool anyhow) const {
    Flags flags(graph_.size());
    for (bool grows = true; std::exchange(grows, false);) {
      for (const NodeId id : graph_.nodes.ids()) {
        const Node& node = graph_[id];
        flags[id] = node.is<op::Input>()
                        ? stores[node.store()]
                        : (anyhow || !narrows(id)) &&
                              std::ranges::any_of(node.operands,
                                                  [&](NodeId operand) -> bool { return flags[operand]; });
      }
      for (const Output& state : states_) {
        if (anyhow && flags[state.value] && !stores[state.store]) stores[state.store] = grows = true;
      }
    }
    return flags;
  }

  /// What the fields are computed from. With `anyhow`, that is also through scalars and other state.
  [[nodiscard]] Flags upstream_of_fields(bool anyhow) const {
    IdVector<StoreId, bool> stores = is_field_;
    Flags flags(graph_.size());
    for (bool grows = true; std::exchange(grows, false);) {
      for (const Output& state : states_) flags[state.value] = flags[state.value] || stores[state.store];
      for (const NodeId id : graph_.nodes.ids() | std::views::reverse) {
        const Node& node = graph_[id];
        if (!flags[id] || (!anyhow && graph_.shape(id).empty())) continue;
        for (const NodeId operand : node.operands) flags[operand] = true;
        if (anyhow && node.is<op::Input>() && !stores[node.store()]) stores[node.store()] = grows = true;
      }
    }
    return flags;
  }

  /// Starts from the state that is nearest in size to the largest computation. State that is made from a
  /// whole field is a field too, and so is an array that a field reads.
  void find_fields() {
    Index most = 0;
    for (const NodeId id : graph_.nodes.ids()) {
      if (in_loop_[id] && !invariant_[id] && graph_[id].is<op::Apply, op::Map>())
        most = std::max(most, cells(id));
    }
    const auto may_be_field = [&](const Output& state) {
      return !is_row_[state.store] && !graph_.shape(state.value).empty();
    };
    const auto misfit = [&](const Output& state) {
      return !may_be_field(state) ? max_cells + 1
             : most > 1           ? std::abs(cells(state.value) - most)
                                  : max_cells - cells(state.value);
    };
    const Index best = misfit(std::ranges::min(states_, {}, misfit));
    for (const Output& state : states_) is_field_[state.store] = may_be_field(state) && misfit(state) == best;
    for (bool grows = true; std::exchange(grows, false);) {
      const Flags wide = depending_on(is_field_, false);
      const Flags feeds = upstream_of_fields(false);
      IdVector<StoreId, bool> is_read(graph_.stores.size());
      for (const NodeId id : graph_.nodes.ids()) {
        if (feeds[id] && graph_[id].is<op::Input>()) is_read[graph_[id].store()] = true;
      }
      for (const Output& state : states_) {
        if (may_be_field(state) && !is_field_[state.store] && (wide[state.value] || is_read[state.store]))
          is_field_[state.store] = grows = true;
      }
    }
  }

  void find_taps(const IdVector<StoreId, bool>& is_late, const Flags& tainted, const Flags& feeds,
                 StepParts& parts) const {
    Flags& is_after = parts.is_after = Flags(graph_.size());
    for (const NodeId id : graph_.nodes.ids()) {
      const Node& node = graph_[id];
      const auto is_past_tap = [&](NodeId operand) {
        return is_after[operand] || (tainted[operand] && narrows(operand));
      };
      is_after[id] = node.is<op::Input>()
                         ? is_late[node.store()]
                         : !feeds[id] && (std::ranges::any_of(node.operands, is_past_tap) ||
                                          (tainted[id] && node.is<op::Reduce, op::SliceAt, op::Broadcast>()));
    }
    Flags is_read(graph_.size());
    for (const Output& output : parts.after) is_read[output.value] = true;
    for (const NodeId id : graph_.nodes.ids() | std::views::reverse) {
      if (!is_read[id] || !tainted[id]) continue;
      if (!is_after[id] && !graph_[id].is<op::Window, op::Map>()) {
        parts.taps.push_back(id);
        continue;
      }
      for (const NodeId operand : graph_[id].operands) is_read[operand] = true;
    }
  }

  const Graph& graph_;
  const Flags& invariant_;
  std::vector<Output> states_;
  Flags in_loop_;
  IdVector<StoreId, bool> is_field_;
  IdVector<StoreId, bool> is_row_;
};

}  // namespace

StepParts parts_of_step(const Graph& graph, const PerNode<bool>& invariant) {
  return StepDivider(graph, invariant).run();
}

}  // namespace selvage::detail
