#include "compiler/procedure/sweep_body.hpp"

#include <algorithm>

namespace selvage::detail {

std::optional<AxisBoundaries> merged(const AxisBoundaries& a, const AxisBoundaries& b) {
  AxisBoundaries both;
  const auto agree = [](auto x, auto y, auto none) { return x == y || x == none || y == none; };
  for (int axis = 0; axis < a.axes(); ++axis) {
    const AxisBoundary& x = a[axis];
    const AxisBoundary& y = b[axis];
    both.push_back({std::max(x.period, y.period), std::max(x.low, y.low), std::max(x.high, y.high)});
    if (!agree(x.period, y.period, 0) || !agree(x.low, y.low, WallId::none) ||
        !agree(x.high, y.high, WallId::none) || (both[axis].period > 0 && both[axis].has_wall())) {
      return {};
    }
  }
  return both;
}

const Root* SweepBody::root_of(StoreId store) const {
  const auto root = std::ranges::find(roots, store, &Root::store);
  return root != roots.end() ? &*root : nullptr;
}

bool SweepBody::is_thin(const BodyValue& value, int axis) const {
  return 2 * value.shape[axis] < shape[axis];
}

bool SweepBody::can_repeat() const {
  return std::ranges::all_of(values, [&](const BodyValue& load) {
    const Root* root = root_of(load.store);
    return root == nullptr ||
           merged(load.boundaries, values[root->value].boundaries) == values[root->value].boundaries;
  });
}

}  // namespace selvage::detail
