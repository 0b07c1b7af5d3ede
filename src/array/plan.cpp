#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <selvage/array/plan.hpp>

#include "array/borrowed.hpp"
#include "array/plan_state.hpp"
#include "array/program_fields.hpp"
#include "base/arithmetic.hpp"
#include "compiler/graph/printing.hpp"
#include "compiler/lower/explanation.hpp"
#include "exchange/collective.hpp"
#include "exchange/device_path.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"
#include "runtime/compilation.hpp"
#include "runtime/survey.hpp"

namespace selvage {

namespace detail {

namespace {

constexpr const char* compile_call = "program.compile";

bool is_tracing() { return !environment("SELVAGE_TRACE").empty() && environment("SELVAGE_TRACE") != "0"; }

std::string program_text(const Graph& graph) {
  return fmt::format("a program of {} values and {} outputs (digest {:08x})", graph.size(),
                     graph.outputs.size(), digest_of(graph) >> 32);
}

const char* kernels_text(Kernels kernels) {
  return kernels == Kernels::generated     ? "generated"
         : kernels == Kernels::interpreted ? "interpreted"
                                           : "automatic";
}

/// Collective. Throws unless all ranks have the same program and the same options.
std::shared_ptr<const Call> begin_compiling(const Context& context, const Graph& graph,
                                            const CompileOptions& options) {
  std::string disabled;
  for (const std::string& name : options.disable) disabled.append(" ").append(printable(name));
  auto call = Call::of(
      compile_call,
      fmt::format(
          "{} with the options optimize {}, reassociate {}, steps_per_exchange {}, kernels {}, disable{}",
          program_text(graph), options.optimize, options.reassociate, options.steps_per_exchange,
          kernels_text(options.kernels), disabled.empty() ? " nothing" : disabled),
      digest_of(graph));
  begin_call(context.comm(), compile_call, [&] { return call; }, [&] { return lines_of(graph); });
  return call;
}

/// A kernel reads a window from one dense box, however few cells the array has.
void require_room_for_windows(const Context& context, const Graph& graph) {
  const PerNode<bool> alive = graph.live();
  for (const NodeId id : graph.nodes.ids()) {
    if (!alive[id] || !graph[id].is<op::Window>() || product(graph.shape(id)) == 0) continue;
    const Box span = hull(graph[id].as<op::Window>()->footprint);
    auto bytes = static_cast<double>(graph[id].type.size);
    for (const Index extent : span.shape()) bytes *= static_cast<double>(extent);
    if (bytes <= memory_of_rank(context)) continue;
    fail(
        "{}: a stencil spans {} {} cells, which take {}, but a rank can have {}; use shift for the far "
        "offsets",
        compile_call, shape_text(span.shape()), to_string(graph[id].type), bytes_text(bytes),
        bytes_text(memory_of_rank(context)));
  }
}

void require_steps(const char* call, Index steps) {
  if (steps < 0 || steps > max_cells) fail("{}: the number of steps is {}; give 0 to 2^58", call, steps);
}

}  // namespace

PlanState::PlanState(const ProgramState& program, const CompileOptions& options)
    : context(program.context),
      written(program.graph),
      arrays(program.arrays),
      parameters(program.parameters) {
  if (!context) {
    static_cast<void>(Rules(options));
    return;
  }
  context->require_open(compile_call);
  require_kokkos();
  // Planning adds grids, which must not change the ids of those that are recorded later.
  written.tables = std::make_shared<Tables>(*program.graph.tables);
  written.find_state();
  const std::shared_ptr<const Call> compilation = begin_compiling(*context, written, options);
  resolve_fields(compile_call, program, written);
  written.find_state();
  require_room_for_windows(*context, written);
  Rules rules(options);
  if (context->rank() == 0 && is_tracing()) rules.trace.emplace();
  open_device_path(compile_call, *context);
  run_call = Call::of("plan.run", program_text(written), compilation->digest);

  Compilation compiled = compile_graph(compile_call, *context, written, rules, options, program.functors);
  LoweredProgram& lowered = compiled.program;
  source = std::move(compiled.source);
  kernel_choice = std::move(compiled.choice);
  for (const std::string& line : std::exchange(lowered.rules.trace, {}).value_or(std::vector<std::string>()))
    fmt::print(stderr, "selvage: {}\n", line);
  const Blocks& blocks = lowered.blocks;
  if (context->rank() == 0 && !blocks.procedures.empty() && blocks.steps() < options.steps_per_exchange) {
    fmt::print(stderr, "selvage: steps_per_exchange is {}, but the plan takes {}, because {}\n",
               options.steps_per_exchange, blocks.steps(), blocks.reason);
  }
  std::set<std::pair<GridId, std::size_t>> checked;
  for (const Store& store : lowered.graph.stores) {
    if (!store.is_dense || store.partial_bytes > 0 || !checked.emplace(store.grid, store.type.size).second)
      continue;
    require_memory(compile_call, Grid(std::make_shared<GridState>(context, (*written.tables)[store.grid])),
                   store.type, 1);
  }
  reads_step = !written.records.empty() || std::ranges::any_of(written.nodes, &Node::is<op::Step>);
  has_guards = std::ranges::any_of(program.functors, &MapKernel::is_guarded);
  collectively(context->comm(), [&] {
    StoreStrides strides;
    for (const auto& [store, field] : program.fields) strides[store] = Borrowed(field).strides();
    executable = std::make_unique<Executable>(
        ExchangeSetting{.call = "plan.run", .context = context, .stays_on_instance = true},
        std::move(lowered), std::move(compiled.backend), strides, digest_of(written));
    for (const auto& [store, array] : arrays) executable->bind(store, array.storage().data);
    for (const auto& [store, field] : program.fields) executable->bind(store, Borrowed(field).data());
    executable->attach();
  });
  traffic = std::make_unique<TrafficPredictor>(executable->program(), context->rank());
}

void PlanState::run(const char* call, const void* instance, Index count, Start start) {
  require_steps(call, count);
  if (executable && count > 0) {
    if (!kokkos_running()) fail("{}: Kokkos has been finalized; run plans before that", call);
    context->require_open(call);
    for (const Record& record : written.records) {
      const Shape& shape = written.grid(record.series).shape();
      if (steps + count <= shape[0]) continue;
      fail(
          "{}: it would record the steps up to {}, but the {} series has room for {}; run fewer steps, or "
          "give a longer series",
          call, steps + count, shape_text(shape), shape[0]);
    }
    Variables variables(count, reads_step ? steps : 0);
    for (const auto& [store, cell] : parameters) variables.add(written.stores[store].type, cell.get());
    context->watchdog().ledger.enter(run_call, Ledger::Occurrence::repeated, variables);
    Queue& queue = executable->queue();
    queue.bind(instance);
    queue.look_for_tools();
    {
      const ToolRegion region(queue, "plan");
      for (const auto& [store, cell] : parameters) executable->buffers().write(queue, store, cell.get());
      executable->run(steps, count, start);
    }
    queue.bind(nullptr);
    if (has_guards) collectively(context->comm(), [&] { executable->check_guards(); });
  }
  steps += count;
}

}  // namespace detail

detail::PlanState& Plan::state() const {
  if (!state_) detail::fail("the plan handle is empty; assign the result of program.compile() to it first");
  return *state_;
}

void Plan::run_on(const void* instance, Index steps) const { state().run("plan.run", instance, steps); }

Index Plan::run_until_done(const detail::AnyArray& done, const UntilOptions& options) const {
  constexpr const char* call = "plan.run_until";
  detail::PlanState& plan = state();
  detail::require_axes(call, done, 0);
  detail::require_steps(call, options.at_most);
  if (options.every < 1) detail::fail("{}: every is {}; give 1 or more", call, options.every);
  if (std::ranges::none_of(plan.written.outputs, [&](const detail::Output& output) {
        return plan.arrays.contains(output.store) && plan.arrays.at(output.store).is(done);
      })) {
    detail::fail("{}: the plan does not write that array; give it to program.output before compiling", call);
  }
  Index steps = 0;
  for (bool is_done = false; !is_done && steps < options.at_most;) {
    const Index count = std::min(options.every, options.at_most - steps);
    plan.run(call, nullptr, count,
             steps > 0 ? detail::Start::next_of_several : detail::Start::first_of_several);
    steps += count;
    done.read_on_host([&](const std::byte* cell) { is_done = *cell != std::byte{0}; });
  }
  return steps;
}

Traffic Plan::traffic(Index steps) const {
  detail::require_steps("plan.traffic", steps);
  const detail::PredictedTraffic sent =
      state().traffic ? state_->traffic->of(steps) : detail::PredictedTraffic();
  return {sent.exchanges, sent.messages, sent.bytes};
}

Index Plan::steps() const { return state().steps; }

void Plan::set_steps(Index steps) const {
  detail::require_steps("plan.set_steps", steps);
  state().steps = steps;
}

std::string Plan::explain() const {
  const detail::PlanState& plan = state();
  return plan.executable ? detail::explanation(plan.written, plan.executable->program(),
                                               plan.executable->backend(), plan.kernel_choice,
                                               plan.context->rank(), plan.executable->buffers().bytes())
                         : "The program has no arrays.\n";
}

std::string Plan::source() const { return state().source; }

std::string Plan::graphviz() const {
  const detail::PlanState& plan = state();
  if (!plan.executable) return detail::graphviz(plan.written);
  return detail::graphviz(plan.executable->program().graph, plan.executable->program().invariant);
}

}  // namespace selvage
