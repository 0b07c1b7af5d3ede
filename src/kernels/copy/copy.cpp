#include "kernels/copy/copy.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace selvage::detail {

Index Copy::rows() const {
  Index count = 1;
  for (int i = 0; i < depth; ++i) count *= loops[i].count;
  return count;
}

Copy make_copy(Address to, Address from, std::span<const Loop> axes, CellType type, Action action,
               bool negate) {
  std::vector<Loop> loops;
  for (Loop loop : axes) {
    if (loop.count == 1) continue;
    if (loop.to_stride < 0) {
      to.offset += (loop.count - 1) * loop.to_stride;
      from.offset += (loop.count - 1) * loop.from_stride;
      loop = {loop.count, -loop.to_stride, -loop.from_stride};
    }
    loops.push_back(loop);
  }
  std::ranges::sort(loops, {},
                    [](const Loop& loop) { return std::pair(loop.to_stride == 0, loop.to_stride); });

  Copy copy;
  copy.to = to;
  copy.from = from;
  copy.row_bytes = static_cast<Index>(type.size);
  copy.action = action;
  copy.negate = negate;
  copy.number = real_number_of(type).value_or(Number::u8);
  for (const Loop& loop : loops) {
    Loop* inner = copy.depth > 0 ? &copy.loops[copy.depth - 1] : nullptr;
    if (inner == nullptr && loop.to_stride == copy.row_bytes && loop.from_stride == copy.row_bytes) {
      copy.row_bytes *= loop.count;
    } else if (inner != nullptr && loop.to_stride == inner->count * inner->to_stride &&
               loop.from_stride == inner->count * inner->from_stride) {
      inner->count *= loop.count;
    } else {
      copy.loops[copy.depth++] = loop;
    }
  }
  return copy;
}

}  // namespace selvage::detail
