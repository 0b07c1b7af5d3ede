// Which store each result goes to.
#pragma once

#include "compiler/lower/tasks.hpp"

namespace selvage::detail {

/// Gives a temporary store to each result that is no output. State that is still read after its new value is
/// ready gets one too. The exchange that it returns copies such state to its own store, after all tasks.
[[nodiscard]] Exchange assign_stores(Graph& graph, Pipeline& pipeline, std::span<const Task> tasks);

}  // namespace selvage::detail
