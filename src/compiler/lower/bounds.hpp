// Bounds inference: which cells of a value its users read, and what they find past its ends.
#pragma once

#include "compiler/lower/pipeline.hpp"

namespace selvage::detail {

/// For each stage, a box around the cells that are ever read.
[[nodiscard]] IdVector<StageId, Box> infer_demand(const Tables& tables, const Pipeline& pipeline);

/// The offsets of a kernel's use of a value with that shape.
[[nodiscard]] Offsets offsets_of(const Tables& tables, const Use& use, const Shape& source);

/// The boundaries that a use needs of a value with that shape, if its kernel is also computed in periodic
/// images with those periods. There are none if the two conflict.
[[nodiscard]] std::optional<AxisBoundaries> boundaries_for(const Use& use, const Shape& source,
                                                           const Point& periods);

}  // namespace selvage::detail
