#pragma once

#include <memory>
#include <selvage/kernels/block.hpp>

#include "compiler/procedure/chain.hpp"

namespace selvage::detail {

/// The kernel of a chain. Its streams are the arguments and then the result, which overlaps none of them.
/// Running it allocates nothing, and several threads may do so at once.
[[nodiscard]] std::shared_ptr<const MapKernel> make_chain_kernel(const Chain& chain);

}  // namespace selvage::detail
