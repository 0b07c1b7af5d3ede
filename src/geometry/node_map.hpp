#pragma once

#include <selvage/geometry/indices.hpp>

namespace selvage::detail {

/// Which ranks share a node, as a formula, so that it takes no memory however many ranks there are.
struct NodeMap {
  enum class Order {
    dealt,      ///< rank r is on node `r / run % count`: nodes filled in order, or dealt to in turn
    uneven,     ///< each node has consecutive ranks, but not the same number of them
    scattered,  ///< neither
  };

  Index count = 1;
  Index run = 1;
  Order order = Order::dealt;

  /// Every node but the last has `per_node` consecutive ranks.
  [[nodiscard]] static NodeMap filled(Index ranks, Index per_node);

  /// Returns a rank's node. The order must be `dealt`.
  [[nodiscard]] Index node_of(Index rank) const { return rank / run % count; }

  /// The share of the ranks whose next neighbour along a periodic axis is on another node. The axis has
  /// `blocks` ranks, whose numbers are `stride` apart. It is exact for dealt ranks and a mean for uneven
  /// nodes. For scattered ranks it is 0, since no layout is known to do better than another.
  [[nodiscard]] double crossing_share(Index ranks, Index stride, Index blocks) const;

  friend bool operator==(const NodeMap&, const NodeMap&) = default;
};

}  // namespace selvage::detail
