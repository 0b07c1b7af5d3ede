#include <algorithm>
#include <selvage/array/program.hpp>

#include "array/plan_state.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/graph/recorder.hpp"
#include "geometry/text.hpp"

namespace selvage {

Program::Program() : state_(std::make_shared<detail::ProgramState>()) {}

const std::shared_ptr<detail::ProgramState>& Program::state() const {
  if (!state_) detail::fail("the program handle was moved from; assign a Program to it first");
  return state_;
}

detail::AnyValue Program::add_input(const detail::AnyArray& array) {
  detail::ProgramState& program = *state();
  const int store = program.store_of("program.input", array);
  const auto [entry, fresh] = program.inputs.try_emplace(store);
  if (fresh) entry->second = detail::Recorder(program.graph, "program.input").input(store);
  return program.value(entry->second);
}

void Program::add_output(const detail::AnyArray& array, const detail::AnyValue& value) {
  constexpr const char* call = "program.output";
  detail::ProgramState& program = *state();
  const detail::Id node = program.node_of(call, value);
  if (array.shape() != value.shape()) {
    detail::fail("{}: the value is {}, but the array is {}; they need equal shapes", call,
                 detail::shape_text(value.shape()), detail::shape_text(array.shape()));
  }
  const int store = program.store_of(call, array);
  if (!program.written.insert(store).second) {
    detail::fail("{}: the {} array is an output already; give each output an array of its own", call,
                 detail::shape_text(array.shape()));
  }
  program.graph.outputs.push_back({node, store});
}

Grid Program::grid_of(const detail::AnyValue& value) {
  const detail::Id node = state()->node_of("program.output", value);
  return state_->grid_at("program.output", state_->graph[node].home);
}

detail::AnyValue Program::add_fill(const Grid& grid, detail::CellType type, const void* cell) {
  const char* call = cell != nullptr ? "program.full" : "program.empty";
  state()->meet(call, grid.state().context);
  return state_->value(detail::Recorder(state_->graph, call).fill(grid.state().decomposition, type, cell));
}

detail::AnyValue Program::add_constant(const Grid& grid, detail::CellType type, const void* cells,
                                       std::size_t count) {
  constexpr const char* call = "program.constant";
  state()->meet(call, grid.state().context);
  return state_->value(
      detail::Recorder(state_->graph, call).constant(grid.state().decomposition, type, cells, count));
}

detail::AnyValue Program::add_parameter(detail::CellType type, std::shared_ptr<const void> cell) {
  detail::ProgramState& program = *state();
  const int store = program.graph.add(detail::Store{detail::Store::Role::parameter, type,
                                                    program.graph.tables->place({program.ranks(), {}}),
                                                    std::ssize(program.parameters)});
  program.parameters.push_back(std::move(cell));
  return program.value(detail::Recorder(program.graph, "program.parameter").input(store));
}

detail::AnyValue Program::add_step() {
  return state()->value(detail::Recorder(state_->graph, "program.step").step(state_->ranks()));
}

Plan Program::compile(const CompileOptions& options) const {
  return Plan(std::make_shared<detail::PlanState>(*state(), options));
}

std::string Program::graphviz() const { return detail::graphviz(state()->graph); }

}  // namespace selvage
