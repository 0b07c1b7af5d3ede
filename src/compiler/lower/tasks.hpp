// Scheduling: when each sweep, move and reduction runs, and which store each result goes to.
#pragma once

#include "compiler/lower/body_builder.hpp"

namespace selvage::detail {

/// A task runs after so many exchanges, and after so many local rounds since the last of those.
using Moment = std::pair<int, int>;

/// A sweep, a reduction, or the moves of a stage from `first_move` up to `past_move`.
struct Task {
  StageId stage = StageId::none;
  std::size_t first_move = 0;
  std::size_t past_move = 0;
  std::vector<StageValueId> reads = {};
  std::vector<StageValueId> writes = {};
  std::optional<DraftBody> sweep = {};
  Moment moment = {};
};

/// Gives each task the earliest moment that it can have, so that cells travel in the first exchange that they
/// can.
[[nodiscard]] std::vector<Task> schedule_tasks(const Tables& tables, const Rules& rules,
                                               const Pipeline& pipeline, const Fusion& fusion,
                                               const IdVector<StageId, Box>& demand);

/// Whether a stage's move, or a sweep's load, is likely to take cells from other ranks in each step.
[[nodiscard]] bool is_remote(const Tables& tables, const Pipeline& pipeline, const Stage& stage,
                             std::size_t move);
[[nodiscard]] bool is_remote(const Tables& tables, const Pipeline& pipeline, const DraftBody& draft,
                             ValueId load);

}  // namespace selvage::detail
