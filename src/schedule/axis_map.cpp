#include "schedule/axis_map.hpp"

#include <algorithm>
#include <limits>

#include "base/arithmetic.hpp"
#include "geometry/seams.hpp"

namespace selvage::detail {

namespace {

using Kind = Wall::Kind;

constexpr Index endless = std::numeric_limits<Index>::max();

/// How often the cells past a wall repeat, signs included.
Index period_of(Kind kind, Index extent, bool negated) {
  switch (kind) {
    case Kind::periodic: return negated ? 2 * extent : extent;
    case Kind::symmetric: return 2 * extent;
    case Kind::reflect: return std::max<Index>(2 * extent - 2, 1);
    default: return 1;
  }
}

}  // namespace

Run Run::reading(Index lo, Index hi) const {
  Index first = 0;
  Index past = count;
  if (from_step > 0) {
    first = ceil_div(lo - from, from_step);
    past = ceil_div(hi - from, from_step);
  } else if (from_step < 0) {
    first = from - hi + 1;
    past = from - lo + 1;
  } else if (from < lo || from >= hi) {
    past = 0;
  }
  first = std::clamp<Index>(first, 0, count);
  Run part = *this;
  part.to += first * to_step;
  part.from += first * from_step;
  part.count = std::clamp(past, first, count) - first;
  return part;
}

AxisMap AxisMap::into(const Stride& slice) {
  AxisMap map(slice);
  map.into_ = true;
  return map;
}

Index AxisMap::reduced_amount(Index extent, Index amount, Kind crossed, bool negated) {
  if (extent == 0) return 0;
  // From `extent` on, every target reads past one wall, so whole periods of that wall make no difference.
  if (amount > extent) return extent + (amount - extent) % period_of(crossed, extent, negated);
  if (amount < -extent) return -extent + (amount + extent) % period_of(crossed, extent, negated);
  return amount;
}

AxisMap AxisMap::shifted(Index extent, Index amount, const Boundary& boundary) {
  const Wall& crossed = boundary.wall(amount > 0 ? 1 : 0);
  amount = reduced_amount(extent, amount, crossed.kind, crossed.negated);
  return shifted(extent, amount, std::array{boundary.wall(0), boundary.wall(1)});
}

AxisMap AxisMap::shifted(Index extent, Index amount, const std::array<Wall, 2>& walls) {
  AxisMap map;
  map.extent_ = extent;
  map.walls_ = walls;
  for (Wall& wall : *map.walls_) wall.kind = is_seam(wall) ? Kind::open : wall.kind;
  map.stride_.start = amount;
  return map;
}

Run AxisMap::outside(Index index, int side) const {
  const Kind kind = (*walls_)[side].kind;
  const bool negated = (*walls_)[side].negated;
  const Index n = extent_;
  if (kind == Kind::constant || kind == Kind::open)
    return {.count = endless, .from_step = 0, .constant = side};
  if (kind == Kind::edge || (n == 1 && !(kind != Kind::reflect && negated))) {
    return {.from = side == 0 ? 0 : n - 1, .count = endless, .from_step = 0, .negate = negated};
  }
  if (kind == Kind::periodic) {
    return {.from = modulo(index, n),
            .count = n - modulo(index, n),
            .negate = negated && floor_div(index, n) % 2 != 0};
  }

  // Each image of the axis is `length` cells. With reflect, the cell on a mirror ends the image before it.
  const Index skip = kind == Kind::reflect ? 1 : 0;
  const Index length = n - skip;
  const Index start = side == 1 ? skip : 0;
  const Index within = modulo(index - start, length);
  const bool mirrored = modulo(floor_div(index - start, length), 2) == 1;
  return {.from = mirrored ? n - 1 - start - within : start + within,
          .count = length - within,
          .from_step = mirrored ? -1 : 1,
          .negate = negated && mirrored};
}

std::vector<Run> AxisMap::runs(Index lo, Index hi) const {
  if (into_) {
    const Index first = stride_.below(lo);
    const Index count = stride_.below(hi) - first;
    if (count <= 0) return {};
    return {
        {.to = stride_.start + first * stride_.step, .from = first, .count = count, .to_step = stride_.step}};
  }
  if (hi <= lo) return {};
  if (!walls_) {
    const Index step = stride_.step == 0 ? 0 : source_step();
    return {{.to = lo, .from = stride_.start + lo * step, .count = hi - lo, .from_step = step}};
  }
  std::vector<Run> result;
  for (Index to = lo; to < hi && extent_ > 0;) {
    const Index index = to + stride_.start;
    const bool inside = index >= 0 && index < extent_;
    const int side = index < 0 ? 0 : 1;
    Run run = inside ? Run{.from = index, .count = extent_ - index} : outside(index, side);
    const Index room = std::min(hi - to, index < 0 ? -index : endless);
    const Kind kind = (*walls_)[side].kind;
    const Index length = kind == Kind::reflect ? extent_ - 1 : extent_;
    const Index period = period_of(kind, extent_, (*walls_)[side].negated);
    if (!inside && run.count == length && room >= period + length) {
      // A period is one whole image, or two with a mirror or a change of sign.
      const Index past = room / length * length;
      for (Index first = 0; first < period; first += length) {
        Run& image = result.emplace_back(outside(index + first, side));
        image.to = to + first;
        image.repeats = ceil_div(past - first, period);
        image.period = period;
      }
      to += past;
      continue;
    }
    run.to = to;
    run.count = std::min(run.count, room);
    to += run.count;
    if (run.constant < 0 || (*walls_)[run.constant].kind != Kind::open) result.push_back(run);
  }
  return result;
}

}  // namespace selvage::detail
