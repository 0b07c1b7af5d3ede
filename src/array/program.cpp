#include <algorithm>
#include <selvage/array/program.hpp>

#include "array/borrowed.hpp"
#include "array/plan_state.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/graph/recorder.hpp"
#include "geometry/text.hpp"
#include "kernels/device/index_kernel.hpp"

namespace selvage {

using detail::output_call;

Program::Program() : state_(std::make_shared<detail::ProgramState>()) {}

const std::shared_ptr<detail::ProgramState>& Program::state() const {
  if (!state_) detail::fail("the program handle was moved from; assign a Program to it first");
  return state_;
}

detail::AnyValue Program::add_input(const detail::AnyArray& array) { return state()->input(array); }

detail::AnyValue Program::add_input(const Field& field, detail::CellType type) {
  constexpr const char* call = "program.input";
  const detail::CellType held = detail::Borrowed(field).type();
  if (held != type)
    detail::fail(
        "{}: the field holds {}, but the value is to hold {}; name the field's type, and cast the value",
        call, to_string(held), to_string(type));
  const detail::StoreId store = state()->store_of(call, field);
  return state_->value(detail::Recorder(state_->graph, call).input(store));
}

void Program::add_output(const detail::AnyArray& array, const detail::AnyValue& value) {
  state()->output(array, value);
}

void Program::add_record(const detail::AnyArray& series, const detail::AnyValue& value) {
  state()->record(series, value);
}

void Program::output(const Field& field, const detail::AnyValue& value) {
  const detail::NodeId node = state()->node_of(output_call, value);
  const detail::StoreId store = state_->store_of(output_call, field);
  detail::Recorder(state_->graph, output_call).output(store, node);
}

Grid Program::grid_of(const detail::AnyValue& value) {
  const detail::NodeId node = state()->node_of(output_call, value);
  return state_->grid_for(output_call, state_->graph[node].grid);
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
  return state()->parameter(type, std::move(cell));
}

detail::AnyValue Program::add_step() {
  return state()->value(detail::Recorder(state_->graph, "program.step").step(state_->ranks()));
}

detail::AnyValue Program::add_index(const Grid& grid, Index axis) {
  constexpr const char* call = "program.index";
  const int along = detail::checked_axis(call, axis, grid.axes());
  state()->meet(call, grid.state().context);
  detail::Recorder recorder(state_->graph, call);
  return state_->value(recorder.index(state_->functors.add(detail::make_index_kernel(along)),
                                      grid.state().decomposition, along));
}

Plan Program::compile(const CompileOptions& options) const {
  return Plan(std::make_shared<detail::PlanState>(*state(), options));
}

std::string Program::graphviz() const { return detail::graphviz(state()->graph); }

}  // namespace selvage
