// What makes a graph well formed.
#pragma once

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

/// The type rules. Throws an error in `call` unless the node's operation takes the cell types of its
/// operands, and gives the node's own.
void require_types(const char* call, const Graph& graph, const Node& node);

/// Throws an error that names `pass` unless every node has the operands, the type and the shape that its
/// operation needs, and every output fits its store.
void verify(const char* pass, const Graph& graph);

/// The tests set this, and every pass of the compiler then verifies its result.
inline constinit bool verifies_passes = false;

}  // namespace selvage::detail
