#pragma once

namespace selvage::detail {

/// A value's place in the graph of its program.
enum class NodeId : int { none = -1 };

}  // namespace selvage::detail
