#include "runtime/compilation.hpp"

#include <cstdio>

#include "base/text.hpp"
#include "exchange/collective.hpp"
#include "kernels/codegen/cache.hpp"
#include "kernels/codegen/cpu/compiler.hpp"
#include "kernels/codegen/cpu/generator.hpp"
#include "runtime/survey.hpp"

namespace selvage::detail {

namespace {

/// Rank 0 prints the first warning of its process, and no other.
void warn_once(const Context& context, const std::string& text) {
  static bool has_warned = false;
  if (context.rank() == 0 && !text.empty() && !std::exchange(has_warned, true))
    fmt::print(stderr, "selvage: {}\n", text);
}

/// Collective. For each kind of processor, its lowest rank finds or compiles the code, and sends it to the
/// others. Those touch no file. Returns a complaint about the cache, if there is one.
std::string load_everywhere(const Context& context, const codegen::CCompiler& compiler,
                            const std::string& source, codegen::CpuGenerator& generator) {
  const MPI_Comm comm = context.comm();
  std::string complaint;
  for (bool is_loaded = false;;) {
    std::array<Index, 1> lowest = {is_loaded ? context.size() : context.rank()};
    all_reduce(comm, lowest, MPI_MIN);
    const auto leader = static_cast<int>(lowest[0]);
    if (leader == context.size()) return complaint;
    std::string library;
    collectively(comm, [&] {
      if (context.rank() != leader) return;
      const codegen::KernelCache cache(codegen::KernelCache::usual_folder());
      const std::optional<std::string> cached = cache.find(compiler.target() + source);
      library = cached ? *cached : compiler.compile(source);
      generator.load(library);
      is_loaded = true;
      if (!cached) cache.add(compiler.target() + source, library);
      if (complaint.empty()) complaint = cache.complaint();
    });
    complaint = broadcast_text(comm, leader, complaint);
    const bool suits = broadcast_text(comm, leader, compiler.target()) == compiler.target();
    library = broadcast_text(comm, leader, library);
    collectively(comm, [&] {
      if (suits && !std::exchange(is_loaded, true)) generator.load(library);
    });
  }
}

}  // namespace

Compilation compile_graph(const char* call, const Context& context, const Graph& graph, const Rules& rules,
                          const CompileOptions& options, const Functors& functors) {
  const Machine machine = survey_machine(context);
  const auto plan_for = [&](std::unique_ptr<Backend> backend, std::string choice) {
    LoweredProgram program =
        plan_program(graph, rules, job_of(context), *backend, options.steps_per_exchange);
    return Compilation{std::move(program), std::move(backend), {}, std::move(choice)};
  };
  const Kernels wanted = options.kernels != Kernels::automatic ? options.kernels : context.settings().kernels;
  const auto interpreted = [&](const std::string& reason) {
    if (wanted == Kernels::generated) fail("{}: generated kernels were asked for, but {}", call, reason);
    return plan_for(make_interpreter(machine, functors), "interpreted, because " + reason);
  };
  if (wanted == Kernels::interpreted) return interpreted("that was asked for");
  if (machine.is_device) return interpreted("no code is generated for a device");

  std::optional<codegen::CCompiler> compiler;
  collectively(context.comm(), [&] { compiler.emplace(); });
  auto owner = std::make_unique<codegen::CpuGenerator>(machine, functors);
  codegen::CpuGenerator& generator = *owner;
  Compilation result = plan_for(std::move(owner), "generated as C, and compiled for this processor");
  result.source = generator.generate(result.program.procedures());
  if (result.source.empty()) {
    result.choice = "none is generated, because no operator works on an array";
    return result;
  }
  try {
    warn_once(context, load_everywhere(context, compiler.value(), result.source, generator));
    return result;
  } catch (const Error& error) {
    result = interpreted(error.what());
    warn_once(context, fmt::format("{}. Operators are interpreted, which is slower. SELVAGE_CC names a "
                                   "compiler, and SELVAGE_KERNELS=interpreted silences this.",
                                   error.what()));
    return result;
  }
}

}  // namespace selvage::detail
