#pragma once

#include "compiler/lower/use_resolver.hpp"

namespace selvage::detail {

/// Makes the stages that are kernels. An operator that only one kernel uses is inlined into that kernel's
/// chain.
class KernelBuilder {
 public:
  KernelBuilder(LoweringState& state, Rules& rules, UseResolver& resolver, std::span<const Output> outputs);

  /// The kernel that gives a fill, an operator, the results of a map, an update of a box, a scatter, a sum or
  /// a partial result.
  [[nodiscard]] Stage computing(NodeId id);
  [[nodiscard]] Stage copying(NodeId x) { return {.uses = {resolver_.argument(x, graph_.shape(x))}}; }

  [[nodiscard]] int uses(NodeId id) const { return uses_[id]; }

 private:
  /// Whether `id` may be computed by a kernel on that grid, whose cell `origin` is the first of `id`.
  [[nodiscard]] bool inlines(NodeId id, GridId grid, const Point& origin);
  [[nodiscard]] bool joins_chains(NodeId id) const {
    return graph_[id].is<op::Apply>() || (graph_[id].is<op::Sum>() && has_cheap_operators_);
  }
  /// Whether each user computes it again, because that takes no more time than reading it.
  [[nodiscard]] bool is_recomputed(NodeId id) const;
  [[nodiscard]] Stage updating(NodeId id);
  void add_computation(Stage& stage, NodeId id, GridId grid, const Point& origin);
  void add_chain(Stage& stage, NodeId root, GridId grid, const Point& origin);

  Placing& placing_;
  const Graph& graph_;
  Rules& rules_;
  UseResolver& resolver_;
  PerNode<int> uses_;
  bool has_cheap_operators_;
};

}  // namespace selvage::detail
