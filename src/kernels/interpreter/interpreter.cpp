#include "kernels/interpreter/interpreter.hpp"

#include <algorithm>

#include "kernels/device/vector_width.hpp"
#include "kernels/interpreter/device_chain.hpp"
#include "kernels/interpreter/host_chain.hpp"
#include "kernels/sweep/tiled_costs.hpp"

namespace selvage::detail {

namespace {

class ChainKernel final : public MapKernel {
 public:
  explicit ChainKernel(const Chain& chain) : host_(chain, widest_vector_bytes()), device_(chain) {}

  void run(const Block& block) const override { host_.run(block); }
  void launch(const Block& block, const void* instance) const override { device_.launch(block, instance); }
  [[nodiscard]] bool is_guarded() const override { return false; }

 private:
  chaining::HostChain host_;
  chaining::DeviceChain device_;
};

/// Each operator is a loop of its own.
double interpreted_seconds(const Kernel& kernel) {
  return std::max(map_seconds(kernel), 0.02e-9 * static_cast<double>(kernel.chain.instructions.size()));
}

class Interpreter final : public Backend {
 public:
  Interpreter(const Machine& machine, Functors functors)
      : machine_(machine), functors_(std::move(functors)) {}

  [[nodiscard]] bool reduces_in_sweeps() const override { return !machine_.is_device; }

  [[nodiscard]] double seconds(const Tables& tables, const Sweep& sweep) const override {
    return machine_.is_device ? device_seconds(tables, sweep, machine_)
                              : host_seconds(tables, sweep, machine_, interpreted_seconds);
  }

  [[nodiscard]] std::string describe(const Tables& tables, const Sweep& sweep) const override {
    const bool has_chains = std::ranges::count(sweep.body->kernels, Kernel::Kind::chain, &Kernel::kind) > 0;
    return tiles_text(tables, sweep, machine_) + (has_chains ? ", interpreted" : "");
  }

  [[nodiscard]] std::unique_ptr<BoundSweep> bind(const SweepSite& site, const Sweep& sweep,
                                                 Arena& scratch) override {
    std::vector<const MapKernel*> kernels;
    for (const Kernel& kernel : sweep.body->kernels) {
      std::shared_ptr<const MapKernel>& code = code_[&kernel];
      if (kernel.kind == Kernel::Kind::map) code = functors_[kernel.functor];
      if (kernel.kind == Kernel::Kind::chain && !code) code = make_chain_kernel(kernel.chain);
      kernels.push_back(code.get());
    }
    return bind_tiled(site, sweep, machine_, std::move(kernels), scratch);
  }

 private:
  Machine machine_;
  Functors functors_;
  std::map<const Kernel*, std::shared_ptr<const MapKernel>> code_;  ///< blocks of all sizes share it
};

}  // namespace

std::unique_ptr<Backend> make_interpreter(const Machine& machine, Functors functors) {
  return std::make_unique<Interpreter>(machine, std::move(functors));
}

std::shared_ptr<const MapKernel> make_chain_kernel(const Chain& chain) {
  return std::make_shared<ChainKernel>(chain);
}

}  // namespace selvage::detail
