#pragma once

#include <memory>
#include <selvage/kernels/block.hpp>

namespace selvage::detail {

/// The kernel of a map from a position to its `Index` along `axis`.
[[nodiscard]] std::shared_ptr<const MapKernel> make_index_kernel(int axis);

}  // namespace selvage::detail
