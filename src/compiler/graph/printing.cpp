#include "compiler/graph/printing.hpp"

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

std::string slices_text(const std::vector<Stride>& slices) {
  std::string text;
  for (const auto& [start, step, count] : slices) {
    text += fmt::format("{}{}:{}{}", text.empty() ? "" : ", ", start,
                        count > 0 ? start + (count - 1) * step + 1 : start,
                        step > 1 ? fmt::format(":{}", step) : "");
  }
  return text;
}

bool is_literal(const Graph& graph, Id id) { return graph[id].op == Op::fill && graph.shape(id).empty(); }

std::string name_in(const Graph& graph, Id id) {
  return is_literal(graph, id) ? cell_text(graph[id].type, graph[id].cells->data()) : fmt::format("v{}", id);
}

std::string plain_text(const Graph& graph, const Node& node) {
  std::string in;
  for (const Id operand : node.operands)
    in += fmt::format("{}{}", in.empty() ? "" : ", ", name_in(graph, operand));
  switch (node.op) {
    case Op::input: return store_text(graph, static_cast<int>(node.number));
    case Op::step: return "step()";
    case Op::fill: return fmt::format("full({})", cell_text(node.type, node.cells->data()));
    case Op::empty: return "empty()";
    case Op::constant: return "constant(...)";
    case Op::shift: {
      if (node.is_rotation()) return fmt::format("rotate({}, {}, {})", in, node.axis, node.number);
      const Side& side = graph.tables->side(node.sides.front());
      return fmt::format("shift({}, {}, {}, {}{})", in, node.axis, node.number,
                         wall_text({side.kind, side.negated}),
                         side.cell.empty() ? "" : fmt::format(" {}", cell_text(node.type, side.cell.data())));
    }
    case Op::slice: return fmt::format("{}[{}]", in, slices_text(node.slices));
    case Op::transpose: return fmt::format("transpose({}, {})", in, point_text(node.permutation));
    case Op::reshape: return fmt::format("reshape({})", in);
    case Op::broadcast: return fmt::format("broadcast({})", in);
    case Op::update: return fmt::format("update_slice({}, [{}])", in, slices_text(node.slices));
    case Op::reduce:
      return fmt::format("{}({}{})", reduction_name(node.code), in,
                         node.axis < 0 ? "" : fmt::format(", {}", node.axis));
    case Op::spread: return fmt::format("broadcast({}({}, {}))", reduction_name(node.code), in, node.axis);
    case Op::apply: {
      const std::string_view name = name_of(node.code);
      if (!name.starts_with("operator")) return fmt::format("{}({})", name, in);
      if (node.operands.size() == 1) return fmt::format("{}{}", name.substr(8), in);
      return fmt::format("{} {} {}", name_in(graph, node.operands[0]), name.substr(8),
                         name_in(graph, node.operands[1]));
    }
    case Op::window: {
      Box span;
      for (const Box& box : node.footprint) span = hull(span, box);
      return fmt::format("neighbors({}, {})", in, box_text(span));
    }
    case Op::position: return "position()";
    case Op::map: return fmt::format("map(f{}, {})", node.number, in);
    case Op::result: return fmt::format("result {} of {}", node.number, in);
    case Op::alias: break;
  }
  return in;
}

std::string kind_text(const Graph& graph, const Node& node) {
  return fmt::format("{} {}", shape_text(graph.shape(node)),
                     node.op == Op::position ? "Point" : to_string(node.type));
}

const char* when_text(When when) {
  constexpr const char* texts[] = {"before the first step", "each step", "in the last step"};
  return texts[static_cast<int>(when)];
}

}  // namespace

const char* name_of(Operator code) {
  constexpr const char* names[] = {
      "operator+",  "operator-", "operator*", "operator/", "operator%",  "minimum",    "maximum",
      "pow",        "atan2",     "hypot",     "fmod",      "operator==", "operator!=", "operator<",
      "operator<=", "operator-", "abs",       "sqrt",      "cbrt",       "exp",        "expm1",
      "log",        "log1p",     "log2",      "log10",     "sin",        "cos",        "tan",
      "asin",       "acos",      "atan",      "sinh",      "cosh",       "tanh",       "erf",
      "floor",      "ceil",      "round",     "trunc",     "cast",       "select"};
  static_assert(std::size(names) == static_cast<int>(Operator::select) + 1);
  return names[static_cast<int>(code)];
}

const char* reduction_name(Operator code) {
  if (code == Operator::add) return "sum";
  if (code == Operator::multiply) return "prod";
  return code == Operator::minimum ? "min" : "max";
}

std::string node_text(const Graph& graph, const Node& node) {
  if (node.multi == 0) return plain_text(graph, node);
  return fmt::format("{} in {} {}", plain_text(graph, node),
                     node.op == Op::shift ? "multi_rotate" : "multi_slice", node.multi);
}

std::string store_text(const Graph& graph, int store) {
  const Store& array = graph.stores[store];
  switch (array.role) {
    case Store::Role::bound: return fmt::format("array {}", array.number);
    case Store::Role::parameter: return fmt::format("parameter {}", array.number);
    case Store::Role::step: return "step()";
    case Store::Role::constant: return "a constant";
    case Store::Role::kept:
    case Store::Role::temporary: break;
  }
  return array.number < 0 ? "a copy" : fmt::format("v{}", array.number);
}

std::string indented(const std::vector<std::string>& lines, int indent) {
  constexpr std::size_t ends = 150;
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == ends && lines.size() > 3 * ends) {
      text += fmt::format("{:{}}... {} more lines ...\n", "", indent, lines.size() - 2 * ends);
      i = lines.size() - ends;
    }
    text += fmt::format("{:{}}{}\n", "", indent, lines[i]);
  }
  return text;
}

std::vector<std::string> lines_of(const Graph& graph) {
  const std::vector<bool> alive = graph.live(graph.roots());
  std::vector<std::string> lines;
  for (Id id = 0; id < graph.size(); ++id) {
    if (!alive[id] || is_literal(graph, id)) continue;
    lines.push_back(fmt::format("{:<52} {}", fmt::format("v{} = {}", id, node_text(graph, graph[id])),
                                kind_text(graph, graph[id])));
  }
  for (const ProgramOutput& output : graph.outputs) {
    lines.push_back(fmt::format("{} <- {}, {}", store_text(graph, output.store), name_in(graph, output.value),
                                when_text(output.when)));
  }
  return lines;
}

std::string listing(const Graph& graph) { return indented(lines_of(graph), 2); }

std::string graphviz(const Graph& graph, const std::vector<bool>& shaded) {
  const std::vector<bool> alive = graph.live(graph.roots());
  std::string text = "digraph program {\n  node [shape=box];\n";
  for (Id id = 0; id < graph.size(); ++id) {
    if (!alive[id] || is_literal(graph, id)) continue;
    text += fmt::format("  v{0} [label=\"v{0} = {1}\\n{2}\"{3}];\n", id, node_text(graph, graph[id]),
                        kind_text(graph, graph[id]),
                        id < std::ssize(shaded) && shaded[id] ? ", style=filled" : "");
    for (const Id operand : graph[id].operands) {
      if (!is_literal(graph, operand)) text += fmt::format("  v{} -> v{};\n", operand, id);
    }
  }
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const ProgramOutput& output = graph.outputs[i];
    text +=
        fmt::format("  out{} [label=\"{}\\n{}\", shape=ellipse];\n  \"{}\" -> out{};\n", i,
                    store_text(graph, output.store), when_text(output.when), name_in(graph, output.value), i);
  }
  return text + "}\n";
}

}  // namespace selvage::detail
