#include "kernels/device/index_kernel.hpp"

#include <selvage/kernels/map_kernel.hpp>

namespace selvage::detail {

namespace {

struct IndexAlong {
  int axis;

  KOKKOS_FUNCTION Index operator()(const Point& point) const {
    // Indexing by a run-time axis would keep the point out of registers.
    Index index = 0;
    for (int a = 0; a < max_axes; ++a) index += point[a] & -static_cast<Index>(a == axis);
    return index;
  }
};

}  // namespace

std::shared_ptr<const MapKernel> make_index_kernel(int axis) {
  return std::make_shared<TypedMapKernel<false, IndexAlong, PointArgument>>(IndexAlong{axis});
}

}  // namespace selvage::detail
