// Fusion: which kernels share a sweep. A kernel joins the sweep of its users if it can, and is then computed
// wherever they read it, in halos too.
#pragma once

#include "compiler/lower/pipeline.hpp"

namespace selvage::detail {

enum class GroupId : int { none = -1 };

/// The kernels of a sweep, or one stage that is no kernel.
struct Group {
  std::vector<StageId> stages = {};  ///< each before those that it uses
  int height = 0;                    ///< a group uses only the results of higher groups
  GridId grid = GridId::none;
};

/// Where a stage runs.
struct Membership {
  GroupId group = GroupId::none;
  Box around = {};     ///< holds the offsets, from the group's shards, of the cells that it computes
  Point periods = {};  ///< of the images that it computes
  bool feeds_stencil = false;
  Companion as_root = {};  ///< if a result is stored
};

struct Fusion {
  IdVector<GroupId, Group> groups;
  IdVector<StageId, Membership> members;
  PerValue<AxisBoundaries> boundaries;  ///< for the users in a value's group
  PerValue<bool> is_root;               ///< whether a value must be stored
};

/// The boundaries with which the next step of a block reads each store of state.
using StateBoundaries = std::map<StoreId, AxisBoundaries>;

[[nodiscard]] Fusion fuse(LoweringState& state, Rules& rules, const Pipeline& pipeline, Purpose purpose,
                          const StateBoundaries& next_step);

}  // namespace selvage::detail
