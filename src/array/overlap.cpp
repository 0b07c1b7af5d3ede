#include "array/overlap.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "base/arithmetic.hpp"

namespace selvage::detail {

namespace {

/// The multiples of `step` from 0 to `most` times.
struct Multiples {
  Index step = 0;
  Index most = 0;
};

/// Whether some sum of one multiple from each list lies between `lo` and `hi`, inclusive. The steps descend,
/// so only a few multiples of the first leave a rest that the others can reach.
bool has_sum_within(std::span<const Multiples> lists, Index lo, Index hi) {
  if (lists.empty()) return lo <= 0 && hi >= 0;
  const auto [step, most] = lists.front();
  Index divisor = step;
  Index rest = 0;
  for (const Multiples& list : lists.subspan(1)) {
    divisor = std::gcd(divisor, list.step);
    rest += list.step * list.most;
  }
  if (floor_div(hi, divisor) * divisor < lo) return false;
  for (Index i = std::max<Index>(-floor_div(rest - lo, step), 0); i <= std::min(most, floor_div(hi, step));
       ++i) {
    if (has_sum_within(lists.subspan(1), lo - i * step, hi - i * step)) return true;
  }
  return false;
}

}  // namespace

std::pair<Index, Index> address_range(const Cells& view) {
  const auto size = static_cast<Index>(view.type.size);
  auto first = static_cast<Index>(reinterpret_cast<std::uintptr_t>(view.data));
  Index past = first + size;
  for (int a = 0; a < view.extents.axes(); ++a) {
    if (view.extents[a] == 0) return {0, 0};
    (view.strides[a] < 0 ? first : past) += (view.extents[a] - 1) * view.strides[a] * size;
  }
  return {first, past};
}

bool overlap(const Cells& a, const Cells& b) {
  const auto [a_first, a_past] = address_range(a);
  const auto [b_first, b_past] = address_range(b);
  if (a_first >= b_past || b_first >= a_past) return false;
  // Count a's cells up from its lowest and b's down from its highest. They meet if their steps bridge that
  // distance.
  std::array<Multiples, std::size_t{2} * max_view_axes> lists = {};
  std::size_t count = 0;
  for (const Cells* view : {&a, &b}) {
    for (int axis = 0; axis < view->extents.axes(); ++axis) {
      const Index step = std::abs(view->strides[axis]) * static_cast<Index>(view->type.size);
      if (step == 0 || view->extents[axis] == 1) continue;
      const auto known = std::ranges::find(lists, step, &Multiples::step);
      Multiples& list = known != lists.end() ? *known : lists[count++];
      list = {step, list.most + view->extents[axis] - 1};
    }
  }
  std::ranges::sort(lists, std::greater(), &Multiples::step);
  const Index distance = b_past - 1 - a_first;
  return has_sum_within({lists.data(), count}, distance - static_cast<Index>(a.type.size + b.type.size) + 2,
                        distance);
}

}  // namespace selvage::detail
