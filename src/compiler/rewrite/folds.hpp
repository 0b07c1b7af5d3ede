// The rules that replace one node. Each leaves fewer or simpler movements on the way to that node than it
// found, and none adds a node that another splits again, so applying them ends.
#pragma once

#include <span>

#include "compiler/rewrite/rewriter.hpp"

namespace selvage::detail {

struct NamedFold {
  Rule rule;
  Fold fold;
};

/// On movements of movements.
[[nodiscard]] std::span<const NamedFold> movement_folds();

/// On movements of fills, empty values and constants.
[[nodiscard]] std::span<const NamedFold> constant_folds();

/// `f(shift(a), shift(b))` is `shift(f(a, b))`, if nothing else uses those shifts.
[[nodiscard]] std::optional<Node> shift_after_elementwise(Rewriter& graph, const Node& node);

}  // namespace selvage::detail
