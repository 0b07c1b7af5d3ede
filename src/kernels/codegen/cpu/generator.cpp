#include "kernels/codegen/cpu/generator.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "kernels/codegen/cpu/source.hpp"
#include "kernels/reduce/exact_sum.hpp"
#include "kernels/sweep/tiled_costs.hpp"

namespace selvage::detail::codegen {

namespace {

class GeneratedKernel final : public MapKernel {
 public:
  GeneratedKernel(void* address, bool in_place)
      : function_(reinterpret_cast<KernelFunction>(address)), in_place_(in_place) {}

  void run(const Block& block) const override {
    function_(block.streams, block.first, block.past, block.rows, block.cells, &block.prefetch);
  }
  void launch(const Block& block, const void* /*instance*/) const override { run(block); }
  [[nodiscard]] bool is_guarded() const override { return false; }
  [[nodiscard]] bool works_in_place() const override { return in_place_; }

 private:
  KernelFunction function_;
  bool in_place_;
};

/// For the few cells whose sums the generated code is unsure of. `bytes` is the size of the result's type.
double exact_sum(const double* terms, int count, int bytes) {
  const auto total = [&](auto sum) -> double {
    for (const double term : std::span(terms, count)) sum.add(term);
    return sum.result();
  };
  return bytes == sizeof(float) ? total(reducing::ExactSum<float>()) : total(reducing::ExactSum<double>());
}

bool is_generated(const SweepBody& body) {
  return !body.values.front().shape.empty() &&
         std::ranges::count(body.kernels, Kernel::Kind::chain, &Kernel::kind) > 0;
}

/// Whether a kernel gives the new cells of some state from the old ones of the same index, as in `x = x + a *
/// p`.
bool updates_in_place(const Sweep& sweep, const Kernel& kernel) {
  const auto invocation = std::ranges::find(sweep.invocations, &kernel, &Invocation::kernel);
  if (sweep.count > 1 || kernel.window || invocation == sweep.invocations.end()) return false;
  return std::ranges::any_of(invocation->sources, [&](const Source& source) {
    return source.level != LevelId::none && Sweep::reads_own_cell(*invocation, source.level) &&
           std::ranges::count(invocation->results,
                              sweep.overwriter(sweep.levels[source.level].value->store)) > 0;
  });
}

/// Rough seconds for each byte of a result. A chain is bound by its stores, or by its operators.
double generated_seconds(const Kernel& kernel) {
  if (kernel.kind != Kernel::Kind::chain) return map_seconds(kernel);
  double operators = 0;
  for (const Chain::Instruction& instruction : kernel.chain.instructions) {
    const bool divides = instruction.code == Operator::divide || instruction.code == Operator::sqrt;
    operators += info_of(instruction.code).kind == OperatorInfo::Kind::transcendental ? 300 : divides ? 8 : 1;
    operators += 8 * static_cast<double>(instruction.addends.size());
  }
  return std::max(0.025e-9, 0.003e-9 * operators / static_cast<double>(kernel.results.size()));
}

}  // namespace

CpuGenerator::CpuGenerator(const Machine& machine, const Functors& functors)
    : machine_(machine), functors_(functors), interpreter_(make_interpreter(machine, functors)) {}

ChainLimits CpuGenerator::chain_limits() const {
  return {thresholds.merged_results, thresholds.merged_arguments, thresholds.merged_instructions};
}

double CpuGenerator::seconds(const Tables& tables, const Sweep& sweep) const {
  return host_seconds(tables, sweep, machine_, generated_seconds);
}

std::string CpuGenerator::describe(const Tables& tables, const Sweep& sweep) const {
  return is_generated(*sweep.body) ? tiles_text(tables, sweep, machine_) + ", generated"
                                   : interpreter_->describe(tables, sweep);
}

std::string CpuGenerator::generate(std::span<const Procedure* const> procedures) {
  for (const Procedure* procedure : procedures) {
    for (const Round& round : *procedure) {
      for (const auto& sweep : round.sweeps) {
        for (const Kernel& kernel :
             is_generated(*sweep->body) ? sweep->body->kernels : std::span<const Kernel>()) {
          if (kernel.kind != Kernel::Kind::chain || chains_.contains(&kernel)) continue;
          const auto [text, in_place] = function_for(kernel, updates_in_place(*sweep, kernel));
          Function& function = functions_[text];
          function.works_in_place = in_place;
          chains_[&kernel] = &function;
        }
      }
    }
  }
  std::string source = functions_.empty() ? "" : cpu_prelude();
  for (int number = 0; auto& [text, function] : functions_) {
    function.name = fmt::format("kernel_{}", number++);
    source += fmt::format("\nvoid {}{}", function.name, text);
  }
  return source;
}

void CpuGenerator::load(const std::string& library) {
  const Library& loaded = library_.emplace(library);
  *static_cast<decltype(&exact_sum)*>(loaded.symbol("exact_sum")) = exact_sum;
  for (auto& [text, function] : functions_)
    function.code = std::make_shared<GeneratedKernel>(loaded.symbol(function.name), function.works_in_place);
}

std::unique_ptr<BoundSweep> CpuGenerator::bind(const SweepSite& site, const Sweep& sweep, Arena& scratch) {
  if (!is_generated(*sweep.body)) return interpreter_->bind(site, sweep, scratch);
  std::vector<const MapKernel*> kernels;
  kernels.reserve(sweep.body->kernels.size());
  for (const Kernel& kernel : sweep.body->kernels) {
    kernels.push_back(kernel.kind == Kernel::Kind::chain ? chains_.at(&kernel)->code.get()
                      : kernel.kind == Kernel::Kind::map ? functors_[kernel.functor].get()
                                                         : nullptr);
  }
  return bind_tiled(site, sweep, machine_, std::move(kernels), scratch);
}

}  // namespace selvage::detail::codegen
