#include "kernels/codegen/cuda/generator.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/thresholds.hpp"
#include "kernels/codegen/cuda/prelude.hpp"
#include "kernels/device/gpu.hpp"

namespace selvage::detail::codegen {

#ifdef SELVAGE_WITH_NVRTC
CudaOpener open_cuda_device = open_by_driver;
#else
CudaOpener open_cuda_device = nullptr;
#endif

namespace {

bool reduces(const Kernel& kernel) {
  return (kernel.kind == Kernel::Kind::partial && !kernel.sites) ||
         std::ranges::any_of(kernel.chain.instructions,
                             [](const Chain::Instruction& some) { return !some.addends.empty(); });
}

}  // namespace

CudaGenerator::CudaGenerator(std::shared_ptr<const CudaDevice> device, const GpuLimits& limits,
                             const Machine& machine, const Functors& functors, const Approach& approach)
    : launcher_{std::move(device), limits},
      machine_(machine),
      approach_(approach),
      interpreter_(make_interpreter(machine, functors)) {}

// Levels are registers here, so larger chains would gain nothing, and the interpreter can run these too.
ChainLimits CudaGenerator::chain_limits() const {
  return approach_.reduces ? ChainLimits{1, thresholds.chain_arguments, thresholds.chain_instructions}
                           : ChainLimits();
}

std::optional<BlockShape> CudaGenerator::block_for(const Tables& tables, const Sweep& sweep) const {
  if (obstacle_to_code(*sweep.body) != nullptr) return {};
  return best_block(tables, sweep, launcher_.limits, approach_.caution);
}

const char* CudaGenerator::obstacle_to_block(const Tables& tables, const Sweep& sweep) const {
  const bool outgrows = !block_for(tables, sweep) && block_for(tables, Sweep(sweep.body, 1));
  return outgrows ? "more would not fit in the GPU's registers and shared memory" : nullptr;
}

double CudaGenerator::seconds(const Tables& tables, const Sweep& sweep) const {
  // Packing, the wait for the peers and unpacking.
  constexpr double exchange_seconds = 20e-6;
  const std::optional<BlockShape> block = block_for(tables, sweep);
  if (!block) return interpreter_->seconds(tables, sweep);
  return block->seconds + (tables[sweep.body->grid].ranks() > 1 ? machine_.latency + exchange_seconds : 0);
}

std::string CudaGenerator::describe(const Tables& tables, const Sweep& sweep) const {
  const auto found = sweeps_.find(&sweep);
  if (found == sweeps_.end()) {
    const char* obstacle = obstacle_to_code(*sweep.body);
    return fmt::format("{}, by Kokkos kernels, because {}", interpreter_->describe(tables, sweep),
                       obstacle != nullptr ? obstacle : "it does not fit on the chip");
  }
  const auto& [block, source] = found->second;
  if (block.tile.empty()) return ", generated";
  return fmt::format(", in tiles of up to {}{} by {} threads with {} of shared memory{}, generated",
                     shape_text(block.tile), block.mapping.streams ? ", streamed" : "", block.size,
                     bytes_text(static_cast<double>(block.shared_bytes)),
                     source.twinned.empty() ? "" : ", into a twin");
}

std::optional<std::string> CudaGenerator::generate(const Graph& graph,
                                                   std::span<const Procedure* const> procedures) {
  std::string text;
  for (const Procedure* procedure : procedures) {
    for (const auto& sweep : *procedure | std::views::transform(&Round::sweeps) | std::views::join) {
      std::optional<BlockShape> block = block_for(*graph.tables, *sweep);
      if (block) {
        SweepSource source(graph, *sweep, *block, fmt::format("sweep_{}", sweeps_.size()));
        if (Parameters::words(source.parameters.size(), block->tile.axes()) <= Parameters::most_words) {
          text += std::exchange(source.text, {});
          sweeps_.try_emplace(sweep.get(), std::move(*block), std::move(source));
          continue;
        }
      }
      if (std::ranges::any_of(sweep->body->kernels, reduces)) return {};
    }
  }
  return text.empty() ? text : cuda_prelude() + text;
}

std::unique_ptr<BoundSweep> CudaGenerator::bind(const SweepSite& site, const Sweep& sweep, Arena& scratch) {
  const auto found = sweeps_.find(&sweep);
  return found == sweeps_.end()
             ? interpreter_->bind(site, sweep, scratch)
             : bind_launches(site, sweep, found->second.first, found->second.second, launcher_);
}

Backend::Replay CudaGenerator::record(const std::function<void()>& run_sweeps) {
  std::vector<KernelLaunch> launches;
  launcher_.recording = &launches;
  run_sweeps();
  launcher_.recording = nullptr;
  return [graph = device().graph_of(launches)](const Queue& queue) { graph(stream_of(queue)); };
}

}  // namespace selvage::detail::codegen
