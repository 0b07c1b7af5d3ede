// Programs and plans, with cell types as run-time values.
#include <selvage/array/plan.hpp>

#include "array/plan_state.hpp"
#include "bindings/python/conversions.hpp"
#include "compiler/graph/recorder.hpp"
#include "exchange/collective.hpp"

namespace selvage::detail::python {

namespace {

using SharedPlan = std::shared_ptr<PlanState>;

constexpr const char* compile_name = "compile";

/// The cell of a parameter, which plans read at the start of each run.
struct ParameterCell {
  alignas(double) std::array<char, 2 * sizeof(double)> bytes = {};
};

void bind_program(py::module_& module) {
  py::class_<ParameterCell, std::shared_ptr<ParameterCell>>(module, "ParameterCell")
      .def(py::init())
      .def(
          "set",
          [](ParameterCell& cell, const std::string& bytes) {
            bytes.copy(cell.bytes.data(), cell.bytes.size());
          },
          Unlocked());

  py::class_<ProgramState, std::shared_ptr<ProgramState>>(module, "Program")
      .def(py::init())
      .def("input", &ProgramState::input)
      .def("output", &ProgramState::output)
      .def("record", &ProgramState::record)
      .def("parameter",
           [](ProgramState& program, CellType type, const std::shared_ptr<ParameterCell>& cell) {
             return program.parameter(type, {cell, cell->bytes.data()});
           })
      .def("step",
           [](ProgramState& program) {
             return program.value(Recorder(program.graph, compile_name).step(program.ranks()));
           })
      .def("scalar",
           [](ProgramState& program, CellType type, const std::string& cell) {
             return scalar_beside(program.value(NodeId::none), type, cell.data());
           })
      .def("constant",
           [](ProgramState& program, const Grid& grid, CellType type, const std::string& cells) {
             program.meet(compile_name, grid.state().context);
             return program.value(
                 Recorder(program.graph, compile_name)
                     .constant(grid.state().decomposition, type, cells.data(), cells.size() / type.size));
           })
      .def(
          "compile",
          [](const ProgramState& program, bool optimize, bool reassociate,
             const std::vector<std::string>& disable, Index steps_per_exchange, const std::string& kernels) {
            const int choice =
                choice_of(compile_name, "kernels", kernels, {"automatic", "generated", "interpreted"});
            return std::make_shared<PlanState>(
                program, CompileOptions{optimize, reassociate, disable, steps_per_exchange,
                                        static_cast<Kernels>(choice)});
          },
          Unlocked());
}

/// Collective. The largest of the ranks' numbers. `arguments` are those of the run, on which they must agree.
Index slowest(const PlanState& plan, const std::string& arguments, Index mine) {
  if (!plan.context || plan.context->size() == 1) return mine;
  require_agreement(plan.context->comm(), "plan.run", arguments);
  all_reduce(plan.context->comm(), {&mine, 1}, MPI_MAX);
  return mine;
}

void bind_plan(py::module_& module) {
  py::class_<PlanState, SharedPlan>(module, "Plan")
      .def(
          "run",
          [](PlanState& plan, Index steps, int start) {
            plan.run("plan.run", nullptr, steps, static_cast<Start>(start));
          },
          Unlocked())
      .def("slowest", &slowest, Unlocked())
      .def_property(
          "steps", [](const SharedPlan& plan) { return Plan(plan).steps(); },
          [](const SharedPlan& plan, Index steps) { Plan(plan).set_steps(steps); })
      .def_property_readonly("steps_per_exchange",
                             [](const PlanState& plan) {
                               const Blocks* blocks =
                                   plan.executable ? &plan.executable->program().blocks : nullptr;
                               return blocks != nullptr && !blocks->procedures.empty() ? blocks->steps() : 1;
                             })
      .def_property_readonly("rank",
                             [](const PlanState& plan) { return plan.context ? plan.context->rank() : 0; })
      .def("traffic",
           [](const SharedPlan& plan, Index steps) {
             const Traffic sent = Plan(plan).traffic(steps);
             return std::tuple(sent.exchanges, sent.messages, sent.bytes);
           })
      .def("explain", [](const SharedPlan& plan) { return Plan(plan).explain(); })
      .def("source", [](const SharedPlan& plan) { return Plan(plan).source(); })
      .def("graphviz", [](const SharedPlan& plan) { return Plan(plan).graphviz(); });
}

}  // namespace

void bind_programs(py::module_& module) {
  bind_program(module);
  bind_plan(module);
}

}  // namespace selvage::detail::python
