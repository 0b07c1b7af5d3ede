// The back end that needs no compiler. It interprets chains, and calls the functors of maps.
#pragma once

#include "kernels/sweep/tiled_sweep.hpp"

namespace selvage::detail {

using Functors = IdVector<FunctorId, std::shared_ptr<const MapKernel>>;

[[nodiscard]] std::unique_ptr<Backend> make_interpreter(const Machine& machine, Functors functors = {});

/// The kernel of a chain. Its streams are the arguments and then the result, which overlaps none of them.
/// Running it allocates nothing, and several threads may do so at once.
[[nodiscard]] std::shared_ptr<const MapKernel> make_chain_kernel(const Chain& chain);

}  // namespace selvage::detail
