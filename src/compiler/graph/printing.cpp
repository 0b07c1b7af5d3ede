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

bool is_literal(const Graph& graph, NodeId id) { return graph[id].is<op::Fill>() && graph.shape(id).empty(); }

/// Prints the operation of one node.
struct OpPrinter {
  const Graph& graph;
  const Node& node;
  std::string in;  ///< its operands

  std::string operator()(const op::Input& input) const { return graph.stores[input.store].name; }
  std::string operator()(const op::Fill& fill) const {
    return fmt::format("full({})", cell_text(node.type, fill.cell->data()));
  }
  std::string operator()(const op::Constant& /*constant*/) const { return "constant(...)"; }
  std::string operator()(const op::Slice& slice) const {
    return fmt::format("{}[{}]", in, slices_text(slice.slices));
  }
  std::string operator()(const op::Transpose& transpose) const {
    return fmt::format("transpose({}, {})", in, point_text(transpose.permutation));
  }
  std::string operator()(const op::Update& update) const {
    return fmt::format("update_slice({}, [{}])", in, slices_text(update.slices));
  }
  std::string operator()(const op::Pad& pad) const {
    const TypedWall& wall = (*graph.tables)[pad.walls[pad.before > 0 ? 0 : 1]];
    return fmt::format("pad({}, {}, {} before, {})", in, pad.axis, pad.before,
                       wall_text({wall.kind, wall.negated}));
  }
  std::string operator()(const op::AcrossSeams& across) const {
    return fmt::format("across_seams({}, {})", in, across.read.text());
  }
  std::string operator()(const op::SliceAt& slice) const {
    return fmt::format("slice_at({}) along axis {}", in, slice.axis);
  }
  std::string operator()(const op::Partial& partial) const {
    return partial.sites ? fmt::format("own cells of {} at {} points", in, partial.sites->list.size())
                         : fmt::format("partial {}({})", reduction_name(partial.code), in);
  }
  std::string operator()(const op::Scatter& scatter) const {
    return fmt::format("{}({}) at {} points", scatter.adds ? "add_at" : "set_at", in,
                       scatter.sites->list.size());
  }
  std::string operator()(const op::Window& window) const {
    return fmt::format("neighbors({}, {})", in, box_text(hull(window.footprint)));
  }
  std::string operator()(const op::Map& map) const {
    return fmt::format("map(f{}, {})", index_of(map.functor), in);
  }
  std::string operator()(const op::Result& result) const {
    return fmt::format("result {} of {}", result.index, in);
  }
  std::string operator()(const auto& other) const { return fmt::format("{}({})", other.info.name, in); }

  std::string operator()(const op::Shift& shift) const {
    if (shift.wall == WallId::periodic)
      return fmt::format("rotate({}, {}, {})", in, shift.axis, shift.amount);
    const TypedWall& wall = (*graph.tables)[shift.wall];
    return fmt::format("shift({}, {}, {}, {}{})", in, shift.axis, shift.amount,
                       wall_text({wall.kind, wall.negated}),
                       wall.cell.empty() ? "" : fmt::format(" {}", cell_text(node.type, wall.cell.data())));
  }

  std::string operator()(const op::Reduce& reduce) const {
    const std::string text = fmt::format("{}({}{})", reduction_name(reduce.code), in,
                                         reduce.axis < 0 ? "" : fmt::format(", {}", reduce.axis));
    return reduce.spread ? fmt::format("broadcast({})", text) : text;
  }

  std::string operator()(const op::Apply& apply) const {
    const std::string_view name = info_of(apply.code).name;
    if (!name.starts_with("operator")) return fmt::format("{}({})", name, in);
    if (node.operands.size() == 1) return fmt::format("{}{}", name.substr(8), in);
    return fmt::format("{} {} {}", operand_text(graph, node.operands[0]), name.substr(8),
                       operand_text(graph, node.operands[1]));
  }
};

std::string kind_text(const Graph& graph, const Node& node) {
  return fmt::format("{} {}", shape_text(graph.shape(node)),
                     node.is<op::Position>() ? "Point" : to_string(node.type));
}

const char* when_text(When when) {
  constexpr const char* texts[] = {"before the first step", "each step", "in the last step"};
  return texts[static_cast<int>(when)];
}

}  // namespace

const char* reduction_name(Operator code) {
  if (code == Operator::add) return "sum";
  if (code == Operator::multiply) return "prod";
  return code == Operator::minimum ? "min" : "max";
}

std::string name_of(NodeId id) { return fmt::format("v{}", index_of(id)); }

std::string operand_text(const Graph& graph, NodeId id) {
  return is_literal(graph, id) ? cell_text(graph[id].type, graph[id].cells()->data()) : name_of(id);
}

std::string node_text(const Graph& graph, const Node& node) {
  OpPrinter printer{graph, node, {}};
  constexpr std::size_t most_operands = 32;
  for (const NodeId operand : node.operands | std::views::take(most_operands))
    printer.in += (printer.in.empty() ? "" : ", ") + operand_text(graph, operand);
  if (node.operands.size() > most_operands) printer.in += ", ...";
  std::string text = std::visit(printer, node.op);
  if (node.is_in_multi_op())
    text += fmt::format(" in multi_{} {}", node.is<op::Shift>() ? "rotate" : "slice",
                        index_of(node.multi_op) + 1);
  return text;
}

std::string indented(const std::vector<std::string>& lines) {
  constexpr std::size_t ends = 150;
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == ends && lines.size() > 3 * ends) {
      text += fmt::format("  ... {} more lines ...\n", lines.size() - 2 * ends);
      i = lines.size() - ends;
    }
    text += fmt::format("  {}\n", lines[i]);
  }
  return text;
}

std::vector<std::string> lines_of(const Graph& graph) {
  const PerNode<bool> alive = graph.live();
  std::vector<std::string> lines;
  for (const NodeId id : graph.nodes.ids()) {
    if (!alive[id] || is_literal(graph, id)) continue;
    lines.push_back(fmt::format("{:<52} {}", fmt::format("{} = {}", name_of(id), node_text(graph, graph[id])),
                                kind_text(graph, graph[id])));
  }
  for (const Output& output : graph.outputs) {
    lines.push_back(fmt::format("{} <- {}, {}", graph.stores[output.store].name,
                                operand_text(graph, output.value), when_text(output.when)));
  }
  for (const Record& record : graph.records)
    lines.push_back(
        fmt::format("{}[step()] <- {}", graph.stores[record.series].name, graph.stores[record.row].name));
  return lines;
}

std::string graphviz(const Graph& graph, const PerNode<bool>& shaded) {
  const PerNode<bool> alive = graph.live();
  std::string text = "digraph program {\n  node [shape=box];\n";
  for (const NodeId id : graph.nodes.ids()) {
    if (!alive[id] || is_literal(graph, id)) continue;
    text += fmt::format("  {0} [label=\"{0} = {1}\\n{2}\"{3}];\n", name_of(id), node_text(graph, graph[id]),
                        kind_text(graph, graph[id]), !shaded.empty() && shaded[id] ? ", style=filled" : "");
    for (const NodeId operand : graph[id].operands) {
      if (!is_literal(graph, operand)) text += fmt::format("  {} -> {};\n", name_of(operand), name_of(id));
    }
  }
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const Output& output = graph.outputs[i];
    text += fmt::format("  out{} [label=\"{}\\n{}\", shape=ellipse];\n  \"{}\" -> out{};\n", i,
                        graph.stores[output.store].name, when_text(output.when),
                        operand_text(graph, output.value), i);
  }
  return text + "}\n";
}

}  // namespace selvage::detail
