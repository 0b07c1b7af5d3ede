// The C text of kernels for a CPU. It needs no header, and holds no size, stride or scalar, so all ranks
// share it.
#pragma once

#include <selvage/kernels/block.hpp>
#include <string>

#include "compiler/procedure/sweep_body.hpp"

namespace selvage::detail::codegen {

/// A generated function. Its arguments are the members of a `Block`.
using KernelFunction = void (*)(const Stream* streams, Index first, Index past, Index rows, Index cells,
                                const Prefetch* prefetch);

/// What comes before the first function.
[[nodiscard]] std::string cpu_prelude();

struct FunctionText {
  std::string text;  ///< from the parameters on
  bool works_in_place;
};

/// The function for a kernel that is a chain. With `in_place`, it is made to work in place if it can.
[[nodiscard]] FunctionText function_for(const Kernel& kernel, bool in_place);

}  // namespace selvage::detail::codegen
