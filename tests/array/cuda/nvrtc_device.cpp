// Linked into a program, this makes its plans compile their kernels with the real NVRTC, for the architecture
// in SELVAGE_TEST_ARCHITECTURE. No kernel runs. When a plan ends, a line says whether its code spills
// registers.
#include "base/text.hpp"
#include "kernels/codegen/cuda/nvrtc.hpp"

namespace selvage::detail::codegen {
namespace {

class CompilingDevice final : public CudaDevice {
 public:
  ~CompilingDevice() override { std::fputs(verdict_, stderr); }

  [[nodiscard]] GpuLimits limits() const override {
    const GpuLimits a100 = {.multiprocessors = 108,
                            .shared_bytes = Index{163} << 10,
                            .doubles_per_cycle = 32,
                            .cache_bytes = Index{40} << 20,
                            .hertz = 1'410'000'000,
                            .bytes_per_second = 1'400'000'000'000};
    return architecture_ == 80 ? a100 : GpuLimits();
  }

  [[nodiscard]] std::string target() const override { return nvrtc_target(architecture_); }

  [[nodiscard]] Cubin compile(const std::string& source) const override {
    Cubin cubin = compile_by_nvrtc(source, architecture_);
    cubin.image += cubin.spills ? "spills" : "";
    return cubin;
  }

  [[nodiscard]] Module load(const std::string& image) const override {
    verdict_ = image.ends_with("spills") ? "NVRTC: spills\n" : "NVRTC: no spills\n";
    return [image](const std::string& name, Index /*shared_bytes*/) -> void* {
      if (image.find(name + '\0') == std::string::npos) fail("the code has no kernel {}", name);
      return nullptr;
    };
  }

  void launch(const KernelLaunch& /*launch*/, void* /*stream*/) const override {}

  [[nodiscard]] Graph graph_of(std::span<const KernelLaunch> /*launches*/) const override {
    return [](void* /*stream*/) {};
  }

 private:
  mutable const char* verdict_ = "";  ///< on the last code that was loaded
  int architecture_ = std::stoi(std::string(environment("SELVAGE_TEST_ARCHITECTURE")));
};

[[gnu::constructor]] void use_nvrtc() {
  open_cuda_device = []() -> std::unique_ptr<CudaDevice> { return std::make_unique<CompilingDevice>(); };
}

}  // namespace
}  // namespace selvage::detail::codegen
