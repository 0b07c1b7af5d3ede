// Programs in the words of their authors.
#pragma once

#include <string>

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

/// "operator+", "sqrt"
[[nodiscard]] const char* name_of(Operator code);

/// "sum", "max"
[[nodiscard]] const char* reduction_name(Operator code);

/// "rotate(v3, 0, 1)". Operands are named after their numbers in `graph`.
[[nodiscard]] std::string node_text(const Graph& graph, const Node& node);

/// "array 0", "parameter 1"
[[nodiscard]] std::string store_text(const Graph& graph, int store);

/// A line for each live value and each output.
[[nodiscard]] std::vector<std::string> lines_of(const Graph& graph);

/// Those lines, or the first and the last of very many.
[[nodiscard]] std::string listing(const Graph& graph);

/// The live values in Graphviz's DOT language. Those that are `shaded`, if any, are drawn so.
[[nodiscard]] std::string graphviz(const Graph& graph, const std::vector<bool>& shaded = {});

/// The lines, each after `indent` spaces, with the middle left out of very many.
[[nodiscard]] std::string indented(const std::vector<std::string>& lines, int indent);

}  // namespace selvage::detail
