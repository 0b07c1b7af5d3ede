#pragma once

#include <selvage/array/movement.hpp>

#include "compiler/graph/recorder.hpp"

namespace selvage::detail {

/// The function that the caller called.
[[nodiscard]] const char* name_of(const Movement& movement);

/// Adds the results of an operation on `x` alone.
[[nodiscard]] std::vector<NodeId> record_in(Graph& graph, const Movement& movement, NodeId x);

}  // namespace selvage::detail
