#include <algorithm>
#include <bit>
#include <selvage/kernels/launch.hpp>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"

namespace selvage::detail {

Dim3 block_for(const Dim3& threads, int size) {
  // Narrow blocks leave few threads idle at the end of a row. CUDA allows 64 along z.
  constexpr int widest = 64;
  const auto fitted = [](int count, int room) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(count, room))));
  };
  Dim3 block;
  block.x = fitted(threads.x, std::min(widest, size));
  block.y = fitted(threads.y, size / block.x);
  block.z = fitted(threads.z, std::min(widest, size / (block.x * block.y)));
  block.x = fitted(threads.x, size / (block.y * block.z));
  return block;
}

Index most_cells_per_launch() { return thresholds.launch_cells; }

Divisor::Divisor(Index divisor)
    : divisor_(static_cast<int>(divisor)),
      shift_(31 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(divisor - 1)))) {
  factor_ = static_cast<std::uint32_t>(ceil_div(Index{1} << shift_, divisor));
}

BoxThreads::BoxThreads(const Box& box) : lo_(box.lo) {
  const int axes = box.axes();
  if (axes > 0) threads_.x = static_cast<int>(box.extent(-1));
  if (axes > 1) threads_.y = static_cast<int>(box.extent(-2));
  for (int a = 0; a < axes - 2; ++a) {
    extents_[a] = Divisor(box.extent(a));
    threads_.z *= static_cast<int>(box.extent(a));
  }
}

}  // namespace selvage::detail
