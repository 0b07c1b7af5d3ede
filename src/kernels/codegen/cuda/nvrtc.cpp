#include "kernels/codegen/cuda/nvrtc.hpp"

#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>

#include "base/text.hpp"
#include "kernels/codegen/compiler_log.hpp"

namespace selvage::detail::codegen {

namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail("NVRTC failed: {}", nvrtcGetErrorString(status));
}

/// Without fused multiply-adds, arithmetic rounds as it does on a CPU.
std::vector<std::string> nvrtc_options(int architecture) {
  return {fmt::format("--gpu-architecture=sm_{}", architecture),
          "--std=c++17",
          "--fmad=false",
          "--prec-div=true",
          "--prec-sqrt=true",
          "--ftz=false",
          "--diag-suppress=177,550",
          "--ptxas-options=--warn-on-spills"};
}

std::string output_of(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                      nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size));
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()));
  return bytes;
}

}  // namespace

std::string nvrtc_target(int architecture) {
  int major = 0;
  int minor = 0;
  check_nvrtc(nvrtcVersion(&major, &minor));
  return fmt::format("NVRTC {}.{} {}\n", major, minor, fmt::join(nvrtc_options(architecture), " "));
}

Cubin compile_by_nvrtc(const std::string& source, int architecture) {
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program, nvrtcDestroyProgram);
  const std::vector<std::string> options = nvrtc_options(architecture);
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });
  const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());
  const std::string log = output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (status != NVRTC_SUCCESS)
    fail("NVRTC failed with {}: {}", nvrtcGetErrorString(status), error_line(log.substr(0, log.find('\0'))));
  return {output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN), log.find("spilled") != std::string::npos};
}

}  // namespace selvage::detail::codegen
