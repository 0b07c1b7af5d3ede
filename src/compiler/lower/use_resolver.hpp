#pragma once

#include "compiler/lower/pipeline.hpp"

namespace selvage::detail {

/// Finds the value that a use of a node really reads, by following movements back, and notes that it is
/// needed.
class UseResolver {
 public:
  UseResolver(LoweringState& state, Rules& rules, Pipeline& pipeline, Purpose purpose);

  /// A kernel's argument. `shape` is that of the kernel's cells.
  [[nodiscard]] Use argument(NodeId operand, const Shape& shape);
  /// The source of a move that copies `x`.
  [[nodiscard]] Use copied(NodeId x);
  /// The source of the move that gives the movement `x`.
  [[nodiscard]] Use moved_by(NodeId x);
  /// `x` as it lies in memory.
  [[nodiscard]] Use whole(NodeId x) { return needed(start(x)); }

  /// The node that a kernel would read for `x`.
  [[nodiscard]] NodeId source_of(NodeId x) const { return node_of(followed(start(x), true)); }

  [[nodiscard]] bool is_needed(NodeId id) const { return needed_[id]; }
  void need(NodeId id) { needed_[id] = true; }

  [[nodiscard]] bool is_hoisted(NodeId id) const {
    return purpose_ != Purpose::whole && state_.invariant[id];
  }
  /// Whether a node lies in a store when the procedure starts.
  [[nodiscard]] bool is_stored(NodeId id) const;
  /// The axes that a store of the plan's own for a node does without.
  [[nodiscard]] unsigned repeated(NodeId id) const {
    return rules_.allows(Rule::fuse_shifts) ? state_.repeated[id] : 0;
  }
  /// That store, which is made if it is new. A fill has one for its cell.
  [[nodiscard]] StoreId store_of(NodeId id);

 private:
  [[nodiscard]] NodeId node_of(const Use& use) const { return pipeline_.values[use.value].node; }
  [[nodiscard]] Use start(NodeId x) const;
  [[nodiscard]] bool is_per_step(NodeId id) const;
  [[nodiscard]] bool is_tap(NodeId id) const {
    return purpose_ == Purpose::after && state_.taps.contains(id);
  }
  /// Follows movements for as long as a kernel, or else a move, can read through them.
  [[nodiscard]] Use followed(Use use, bool for_kernel) const;
  Use needed(Use use);

  LoweringState& state_;
  Graph& graph_;
  Rules& rules_;
  Pipeline& pipeline_;
  Purpose purpose_;
  PerNode<bool> needed_;
};

}  // namespace selvage::detail
