#include "runtime/compilation.hpp"

#include <bit>
#include <cstdio>

#include "base/text.hpp"
#include "exchange/collective.hpp"
#include "kernels/codegen/cache.hpp"
#include "kernels/codegen/cpu/compiler.hpp"
#include "kernels/codegen/cpu/generator.hpp"
#include "kernels/codegen/cuda/generator.hpp"
#include "runtime/survey.hpp"

namespace selvage::detail {

namespace {

/// Rank 0 prints the first warning of its process, and no other.
void warn_once(const Context& context, const std::string& text) {
  static bool has_warned = false;
  if (context.rank() == 0 && !text.empty() && !std::exchange(has_warned, true))
    fmt::print(stderr, "selvage: {}\n", text);
}

/// The way from a source to running kernels on one rank.
struct Toolchain {
  std::string target;  ///< everything but the source that the code depends on
  std::function<std::string()> compile;
  std::function<void(const std::string& code)> load;
};

/// Collective. For each target, its lowest rank finds or compiles the code, and sends it to the others. Those
/// touch no file.
void load_everywhere(const Context& context, const std::string& source, const Toolchain& tools) {
  const MPI_Comm comm = context.comm();
  std::string complaint;
  for (bool is_loaded = false;;) {
    std::array<Index, 1> lowest = {is_loaded ? context.size() : context.rank()};
    all_reduce(comm, lowest, MPI_MIN);
    const auto leader = static_cast<int>(lowest[0]);
    if (leader == context.size()) return warn_once(context, complaint);
    std::string code;
    collectively(comm, [&] {
      if (context.rank() != leader) return;
      const codegen::KernelCache cache(codegen::KernelCache::usual_folder());
      const std::optional<std::string> cached = cache.find(tools.target + source);
      code = cached ? *cached : tools.compile();
      tools.load(code);
      is_loaded = true;
      if (!cached) cache.add(tools.target + source, code);
      if (complaint.empty()) complaint = cache.complaint();
    });
    complaint = broadcast_text(comm, leader, complaint);
    const bool suits = broadcast_text(comm, leader, tools.target) == tools.target;
    code = broadcast_text(comm, leader, code);
    collectively(comm, [&] {
      if (suits && !std::exchange(is_loaded, true)) tools.load(code);
    });
  }
}

/// All its functions are collective.
struct BackendChooser {
  const char* call;
  const Context& context;
  const Graph& graph;
  const Rules& rules;
  const CompileOptions& options;
  const Functors& functors;
  Machine machine = survey_machine(context);
  Kernels wanted = options.kernels != Kernels::automatic ? options.kernels : context.settings().kernels;

  [[nodiscard]] Compilation plan_for(std::unique_ptr<Backend> backend, std::string choice) const {
    LoweredProgram program =
        plan_program(graph, rules, job_of(context), *backend, options.steps_per_exchange);
    return {std::move(program), std::move(backend), {}, std::move(choice)};
  }

  [[nodiscard]] Compilation interpreted(const std::string& reason) const {
    if (wanted == Kernels::generated) fail("{}: generated kernels were asked for, but {}", call, reason);
    return plan_for(
        make_interpreter(machine, functors),
        fmt::format("interpreted{}, because {}", machine.is_device ? " by Kokkos kernels" : "", reason));
  }

  [[nodiscard]] Compilation after_failure(const Error& error) const {
    Compilation result = interpreted(error.what());
    warn_once(
        context,
        fmt::format(
            "{}. Operators are interpreted, which is slower. {}SELVAGE_KERNELS=interpreted silences this.",
            error.what(), machine.is_device ? "" : "SELVAGE_CC names a compiler, and "));
    return result;
  }

  [[nodiscard]] Compilation for_cpu() const {
    std::optional<codegen::CCompiler> made;
    collectively(context.comm(), [&] { made.emplace(); });
    const codegen::CCompiler& compiler = made.value();
    auto owner = std::make_unique<codegen::CpuGenerator>(machine, functors);
    codegen::CpuGenerator& generator = *owner;
    Compilation result = plan_for(std::move(owner), "generated as C, and compiled for this processor");
    result.source = generator.generate(result.program.procedures());
    if (result.source.empty()) {
      result.choice = "none is generated, because no operator works on an array";
      return result;
    }
    try {
      load_everywhere(context, result.source,
                      {compiler.target(), [&] { return compiler.compile(result.source); },
                       [&](const std::string& code) { generator.load(code); }});
      return result;
    } catch (const Error& error) {
      return after_failure(error);
    }
  }

  /// Loads the code for a source, and returns whether it spills registers on any rank.
  [[nodiscard]] bool load_on_gpus(codegen::CudaGenerator& generator, const std::string& target,
                                  const std::string& source) const {
    std::array<Index, 1> spills = {};
    // The code's last byte says that, so that the cache keeps it too.
    const auto compile = [&] {
      const codegen::Cubin cubin = generator.device().compile(source);
      return cubin.image + (cubin.spills ? 's' : '-');
    };
    const auto load = [&](const std::string& code) {
      spills[0] = code.back() == 's' ? 1 : 0;
      generator.load(code.substr(0, code.size() - 1));
    };
    load_everywhere(context, source, {target, compile, load});
    all_reduce(context.comm(), spills, MPI_MAX);
    return spills[0] > 0;
  }

  /// If the kernels spill, it plans again as if they needed more registers, up to four times as many.
  [[nodiscard]] Compilation for_gpu() const {
    std::shared_ptr<const codegen::CudaDevice> device;
    std::string target;
    std::array<Index, sizeof(codegen::GpuLimits) / sizeof(Index)> limits = {};
    try {
      collectively(context.comm(), [&] {
        device = codegen::open_cuda_device();
        target = device->target();
        limits = std::bit_cast<decltype(limits)>(device->limits());
      });
    } catch (const Error& error) {
      return after_failure(error);
    }
    all_reduce(context.comm(), limits, MPI_MIN);
    std::optional<Compilation> spilling;
    for (codegen::CudaGenerator::Approach approach; approach.caution < 4;) {
      auto owner = std::make_unique<codegen::CudaGenerator>(device, std::bit_cast<codegen::GpuLimits>(limits),
                                                            machine, functors, approach);
      codegen::CudaGenerator& generator = *owner;
      Compilation result = plan_for(std::move(owner), "generated as CUDA, and compiled for this GPU");
      const std::optional<std::string> source =
          generator.generate(result.program.graph, result.program.procedures());
      if (!source) {
        approach.reduces = false;
        continue;
      }
      result.source = *source;
      if (source->empty()) {
        result.choice = "none is generated, because Kokkos kernels do all the work";
        return result;
      }
      approach.caution *= 1.4;
      if (spilling && *source == spilling->source) continue;
      try {
        if (!load_on_gpus(generator, target, *source)) return result;
      } catch (const Error& error) {
        return after_failure(error);
      }
      spilling = std::move(result);
    }
    spilling.value().choice += "; some spill registers, even in the smallest blocks";
    return std::move(*spilling);
  }
};

}  // namespace

Compilation compile_graph(const char* call, const Context& context, const Graph& graph, const Rules& rules,
                          const CompileOptions& options, const Functors& functors) {
  const BackendChooser chooser{call, context, graph, rules, options, functors};
  if (chooser.wanted == Kernels::interpreted) return chooser.interpreted("that was asked for");
  if (!chooser.machine.is_device) return chooser.for_cpu();
  return codegen::open_cuda_device != nullptr
             ? chooser.for_gpu()
             : chooser.interpreted("code for a device needs a build with NVRTC and a Kokkos for CUDA");
}

}  // namespace selvage::detail
