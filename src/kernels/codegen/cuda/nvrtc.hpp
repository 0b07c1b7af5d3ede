// NVIDIA's compiler for CUDA at run time. It needs no GPU.
#pragma once

#include "kernels/codegen/cuda/device.hpp"

namespace selvage::detail::codegen {

/// The compiler's version and options, for an architecture such as 90.
[[nodiscard]] std::string nvrtc_target(int architecture);

/// Throws if the source does not compile.
[[nodiscard]] Cubin compile_by_nvrtc(const std::string& source, int architecture);

}  // namespace selvage::detail::codegen
