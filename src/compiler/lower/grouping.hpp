// The second step from a graph to a procedure: which kernels share a sweep. A kernel joins the sweep of its
// readers if it can, and is then computed wherever they read it, in halos too.
#pragma once

#include "compiler/lower/items.hpp"

namespace selvage::detail {

/// A sweep, or one item that is no kernel.
struct Group {
  std::vector<int> items = {};  ///< each before those that it reads
  int level = 0;                ///< a group reads those of higher levels alone
  int place = 0;
  bool hulls = false;
};

/// Where an item runs.
struct Membership {
  int group = -1;
  Box demand = {};  ///< its other cells are never read
  Box around = {};  ///< holds the offsets from the group's shards of the cells that it computes
  Point periods = {};
  int depth = 0;  ///< how many stencils lie between it and the group's roots
};

struct Grouping {
  std::vector<Group> groups;
  std::vector<Membership> members;  ///< of each item
  std::vector<Edges> edges;         ///< of each value, for the readers in its group
  std::vector<bool> leaves_group;   ///< whether each value must be stored
};

/// With `deep` the items are those of several steps, and no stencil is too wide for one sweep.
[[nodiscard]] Grouping group_items(Staging& staging, Rulebook& rules, const Items& items, bool deep);

/// What a reading finds past the ends of a value of that shape, if its item is computed with those periods.
[[nodiscard]] std::optional<Edges> edges_for(const Reading& reading, const Shape& source,
                                             const Point& periods);

/// Edges that serve the readers of both, if there are any.
[[nodiscard]] std::optional<Edges> merged(const Edges& a, const Edges& b);

/// The offsets from an item's cell of those that the reading reads.
[[nodiscard]] Box offsets_of(const Reading& reading);

/// Those, and the offsets of the cells that walls make them from.
[[nodiscard]] Box reach_of(const Tables& tables, const Reading& reading, const Shape& source);

}  // namespace selvage::detail
