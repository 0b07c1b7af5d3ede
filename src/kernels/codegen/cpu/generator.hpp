#pragma once

#include "kernels/codegen/cpu/library.hpp"
#include "kernels/interpreter/interpreter.hpp"

namespace selvage::detail::codegen {

/// The back end that writes C for the chains of each sweep. Maps run beside them in the same tiles. Sweeps
/// with no axes are left to the interpreter.
class CpuGenerator final : public Backend {
 public:
  CpuGenerator(const Machine& machine, const Functors& functors);

  [[nodiscard]] ChainLimits chain_limits() const override;
  [[nodiscard]] bool reduces_in_sweeps() const override { return true; }
  [[nodiscard]] double seconds(const Tables& tables, const Sweep& sweep) const override;
  [[nodiscard]] std::string describe(const Tables& tables, const Sweep& sweep) const override;

  /// Returns the source for all sweeps of the procedures, which is empty if they have no chains. Equal chains
  /// share a function, and the order of the sweeps does not matter.
  [[nodiscard]] std::string generate(std::span<const Procedure* const> procedures);

  /// Takes that source, compiled. This must come before `bind`.
  void load(const std::string& library);

  [[nodiscard]] std::unique_ptr<BoundSweep> bind(const SweepSite& site, const Sweep& sweep,
                                                 Arena& scratch) override;

 private:
  struct Function {
    std::string name;
    bool works_in_place = false;
    std::shared_ptr<const MapKernel> code;
  };

  Machine machine_;
  Functors functors_;
  std::unique_ptr<Backend> interpreter_;
  std::map<std::string, Function> functions_;  ///< by text
  std::map<const Kernel*, const Function*> chains_;
  std::optional<Library> library_;
};

}  // namespace selvage::detail::codegen
