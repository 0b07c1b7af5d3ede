// The rules that replace one node. Each leaves fewer or simpler movements on the way to that node than it
// found, and none adds a node that another splits again, so applying them ends.
#pragma once

#include "compiler/rewrite/rewriter.hpp"

namespace selvage::detail {

using Folded = std::optional<Replacement>;

struct Fold {
  Rule rule;
  /// Gives what replaces the node, if the rule matches. It may add the replacement's operands.
  Folded (*apply)(Rewriter&, const Node&);
};

/// The folds of movements of movements.
[[nodiscard]] std::span<const Fold> movement_folds();
/// The folds of movements of fills, empty values and constants.
[[nodiscard]] std::span<const Fold> constant_folds();

/// `f(shift(a), shift(b))` becomes `shift(f(a, b))`, if nothing else uses those shifts.
[[nodiscard]] Folded shift_after_elementwise(Rewriter& graph, const Node& node);

}  // namespace selvage::detail
