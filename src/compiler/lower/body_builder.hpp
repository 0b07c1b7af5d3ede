#pragma once

#include "compiler/lower/fusion.hpp"

namespace selvage::detail {

/// The body of a sweep, before its loads, scalars and roots have been given stores.
struct DraftBody {
  /// What one of the body's values stands for.
  struct Origin {
    StageValueId value;
    Box around = {};                    ///< of a load
    std::vector<const Use*> uses = {};  ///< of a load; a kernel's result has none here
  };

  SweepBody body;
  IdVector<ValueId, Origin> origins;
  IdVector<ScalarId, StageValueId> scalars;

  /// The body, with the stores that the pipeline's values now have.
  [[nodiscard]] std::shared_ptr<SweepBody> finish(const Graph& graph, const Pipeline& pipeline) const;
};

/// The uses of one store become one load if they lie close together, and if the rules let them share an
/// exchange.
[[nodiscard]] DraftBody draft_body(const Tables& tables, const Rules& rules, const Pipeline& pipeline,
                                   const Fusion& fusion, const IdVector<StageId, Box>& demand,
                                   const Group& group);

}  // namespace selvage::detail
