#pragma once

#include "kernels/codegen/cuda/launches.hpp"
#include "kernels/interpreter/interpreter.hpp"

namespace selvage::detail::codegen {

/// The back end that writes CUDA for each sweep. It leaves a sweep to the interpreter's Kokkos kernels if
/// that has a map, or does not fit on the chip.
class CudaGenerator final : public Backend {
 public:
  /// How it plans. It starts boldly, and backs off if that fails.
  struct Approach {
    /// Whether sweeps may reduce and sum lanes, which the Kokkos kernels cannot.
    bool reduces = true;
    /// As for `best_block`.
    double caution = 1;
  };

  /// The limits must be the same on every rank.
  CudaGenerator(std::shared_ptr<const CudaDevice> device, const GpuLimits& limits, const Machine& machine,
                const Functors& functors, const Approach& approach);

  [[nodiscard]] ChainLimits chain_limits() const override;
  [[nodiscard]] bool reduces_in_sweeps() const override { return approach_.reduces; }
  [[nodiscard]] const char* obstacle_to_block(const Tables& tables, const Sweep& sweep) const override;
  [[nodiscard]] double seconds(const Tables& tables, const Sweep& sweep) const override;
  [[nodiscard]] std::string describe(const Tables& tables, const Sweep& sweep) const override;

  /// Returns the source for all sweeps of the procedures, which is empty if none has any. There is no result
  /// if the Kokkos kernels would have to reduce.
  [[nodiscard]] std::optional<std::string> generate(const Graph& graph,
                                                    std::span<const Procedure* const> procedures);

  [[nodiscard]] const CudaDevice& device() const { return *launcher_.device; }

  /// Takes that source, compiled. This must come before `bind`.
  void load(const std::string& image) { launcher_.module = device().load(image); }

  [[nodiscard]] std::unique_ptr<BoundSweep> bind(const SweepSite& site, const Sweep& sweep,
                                                 Arena& scratch) override;
  [[nodiscard]] Replay record(const std::function<void()>& run_sweeps) override;

 private:
  [[nodiscard]] std::optional<BlockShape> block_for(const Tables& tables, const Sweep& sweep) const;

  Launcher launcher_;
  Machine machine_;
  Approach approach_;
  std::unique_ptr<Backend> interpreter_;
  std::map<const Sweep*, std::pair<BlockShape, SweepSource>> sweeps_;
};

}  // namespace selvage::detail::codegen
