#pragma once

#include <selvage/array/movement.hpp>

#include "compiler/graph/recorder.hpp"

namespace selvage::detail {

/// The function that the caller called.
[[nodiscard]] const char* name_of(const Movement& movement);

/// Throws an error in `call` for a list of no operands.
void require_operands(const char* call, std::size_t count);

/// Adds the results of an operation.
[[nodiscard]] std::vector<NodeId> record_in(Graph& graph, const Movement& movement,
                                            const std::vector<NodeId>& operands);

}  // namespace selvage::detail
