#pragma once

#include <string>

namespace selvage::detail::codegen {

/// The CUDA text that precedes all generated kernels. It includes no header.
[[nodiscard]] std::string cuda_prelude();

}  // namespace selvage::detail::codegen
