// The real NVRTC takes all that is generated, and reports what the back end needs to know.
#include "kernels/codegen/cuda/nvrtc.hpp"
#include "array/cuda/every_kernel.hpp"
#include "support/errors.hpp"

namespace selvage::test {
namespace {

TEST(Nvrtc, CompilesEveryOperatorOnEveryKindOfCell) {
  EXPECT_THAT(EveryKernel(MPI_COMM_WORLD).program.compile({.kernels = Kernels::generated}).explain(),
              testing::HasSubstr("Kernels: generated as CUDA"));
}

TEST(Nvrtc, ReportsSpillsAndErrors) {
  const auto compiled = [](int doubles) {
    return detail::codegen::compile_by_nvrtc("#define N " + std::to_string(doubles) + R"(
      extern "C" __global__ void __launch_bounds__(1024) turn(volatile double* cells) {
        double kept[N];
        _Pragma("unroll") for (int i = 0; i < N; ++i) kept[i] = cells[i];
        _Pragma("unroll") for (int i = 0; i < N; ++i) cells[i] = kept[N - 1 - i];
      })",
                                             80);
  };
  // 1024 threads get 64 registers each, which hold 32 doubles.
  EXPECT_FALSE(compiled(8).spills);
  EXPECT_TRUE(compiled(64).spills);
  EXPECT_ERROR("error", static_cast<void>(compiled(-1)));
}

}  // namespace
}  // namespace selvage::test
