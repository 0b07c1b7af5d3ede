#include <algorithm>
#include <selvage/array/any_value.hpp>

#include "array/program_state.hpp"
#include "array/recording.hpp"
#include "compiler/graph/printing.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

/// The program in which an operation on those values is recorded, and their nodes in it.
std::pair<ProgramState*, std::vector<NodeId>> brought_together(const char* call,
                                                               std::span<const AnyValue> values) {
  const auto owned =
      std::ranges::find_if(values, [](const AnyValue& value) { return !value.program()->is_floating; });
  ProgramState* program = (owned != values.end() ? *owned : values.front()).program().get();
  std::vector<NodeId> nodes;
  nodes.reserve(values.size());
  for (const AnyValue& value : values) nodes.push_back(program->node_of(call, value));
  return {program, nodes};
}

}  // namespace

const std::shared_ptr<ProgramState>& AnyValue::program() const {
  if (!program_) fail("the value handle is empty; assign a value of a Program to it first");
  return program_;
}

Shape AnyValue::shape() const { return program()->graph.shape(node_); }

Grid AnyValue::grid() const { return program()->grid_for("value.grid", program()->graph[node_].grid); }

std::vector<AnyValue> perform(const Movement& movement, std::span<const AnyValue> operands) {
  const char* const call = name_of(movement);
  require_operands(call, operands.size());
  const auto [program, nodes] = brought_together(call, operands);
  if (movement.grid != nullptr) program->meet(call, movement.grid->state().context);
  // Values with no axes may be computed before the program meets a grid.
  if (movement.kind != Movement::Kind::apply && movement.kind != Movement::Kind::update_slice)
    program->require_context(call);
  return program->values(record_in(program->graph, movement, nodes));
}

AnyValue scalar_beside(const AnyValue& beside, CellType type, const void* cell) {
  ProgramState& program = *beside.program();
  return program.value(Recorder(program.graph, "").fill({program.ranks(), {}}, type, cell));
}

AnyValue record_neighbors(const AnyValue& x, const Stencil& stencil, const Boundaries& boundaries) {
  ProgramState& program = *x.program();
  return program.value(Recorder(program.graph, "neighbors").window(x.node(), stencil, boundaries));
}

AnyValue record_neighbor(const AnyValue& window, std::span<const Index> offset) {
  ProgramState& program = *window.program();
  return program.value(Recorder(program.graph, "neighbors").neighbor(window.node(), offset));
}

AnyValue record_position(const Grid& grid) {
  const auto program = std::make_shared<ProgramState>();
  program->is_floating = true;
  program->meet("position", grid.state().context);
  return program->value(Recorder(program->graph, "position").position(grid.state().decomposition));
}

std::vector<AnyValue> record_map(std::shared_ptr<const MapKernel> kernel, CellType result,
                                 std::size_t results, std::span<const AnyValue> arguments) {
  const auto [program, nodes] = brought_together("map", arguments);
  const std::vector<NodeId> values =
      Recorder(program->graph, "map")
          .map(static_cast<FunctorId>(program->functors.size()), result, static_cast<int>(results), nodes);
  program->functors.push_back(std::move(kernel));
  return program->values(values);
}

void require_shapes(std::size_t members, std::size_t shapes) {
  if (members != shapes)
    fail("reshape: the tuple has {} members, but there are {} shapes; give one for each", members, shapes);
}

}  // namespace selvage::detail
