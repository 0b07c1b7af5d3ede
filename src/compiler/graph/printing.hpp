// Graphs as text, in the words that their authors wrote them in.
#pragma once

#include <string>

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

/// "sum", "max"
[[nodiscard]] const char* reduction_name(Operator code);
/// "v3"
[[nodiscard]] std::string name_of(NodeId id);
/// "v3", or the number itself for a literal.
[[nodiscard]] std::string operand_text(const Graph& graph, NodeId id);
/// "rotate(v3, 0, 1)"
[[nodiscard]] std::string node_text(const Graph& graph, const Node& node);

/// A line for each live value and each output.
[[nodiscard]] std::vector<std::string> lines_of(const Graph& graph);
/// The lines, each indented, with the middle left out if there are very many.
[[nodiscard]] std::string indented(const std::vector<std::string>& lines);
/// The live values in Graphviz's DOT language, with some of them `shaded`.
[[nodiscard]] std::string graphviz(const Graph& graph, const PerNode<bool>& shaded = {});

}  // namespace selvage::detail
