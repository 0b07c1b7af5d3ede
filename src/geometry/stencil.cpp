#include <selvage/geometry/stencil.hpp>

#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage {

namespace {

/// The farthest offset of a stencil, and the widest ghosts.
constexpr Index max_width = Index{1} << 30;

}  // namespace

detail::PerAxis<Width> Widths::on_axes(const char* call, const char* what, int axes) const {
  if (!all_ && list_.axes() != axes) {
    detail::fail(
        "{}: {} is for {}, but the grid has {}; give one number, or a {{below, above}} pair per axis", call,
        what, detail::axes_text(list_.axes()), detail::axes_text(axes));
  }
  detail::PerAxis<Width> widths;
  for (int a = 0; a < axes; ++a) {
    widths.push_back(all_ ? Width(*all_) : list_[a]);
    for (const Index width : {widths[a].below, widths[a].above}) {
      if (width < 0 || width > max_width) {
        detail::fail("{}: {} is {} on axis {}; it must be from 0 to 2^30", call, what, width,
                     detail::counted(a));
      }
    }
  }
  return widths;
}

Stencil::Stencil(Kind kind, const Widths& radius, std::vector<Point> offsets)
    : kind_(kind), radius_(radius), offsets_(std::move(offsets)) {}

Stencil Stencil::star(const Widths& radius) { return {Kind::star, radius, {}}; }
Stencil Stencil::box(const Widths& radius) { return {Kind::box, radius, {}}; }
Stencil Stencil::offsets(std::vector<Point> offsets) { return {Kind::offsets, {}, std::move(offsets)}; }

std::vector<Box> Stencil::boxes(const char* call, int axes) const {
  std::vector<Box> boxes;
  for (const Point& offset : offsets_) {
    if (offset.axes() != axes) {
      detail::fail("{}: the stencil's offset {} is for {}, but the grid has {}", call,
                   detail::point_text(offset), detail::axes_text(offset.axes()), detail::axes_text(axes));
    }
    Box& cell = boxes.emplace_back(Box{offset, offset});
    for (Index& past : cell.hi) {
      if (past < -max_width || past > max_width) {
        detail::fail("{}: the stencil's offset {} is too far; the limit is 2^30", call,
                     detail::point_text(offset));
      }
      ++past;
    }
  }
  if (kind_ != Kind::offsets) {
    const auto radius = radius_.on_axes(call, "the stencil's radius", axes);
    const Box center = detail::no_offset(axes);
    boxes.push_back(center);
    for (int a = 0; a < axes; ++a) {
      Box& grown = kind_ == Kind::star ? boxes.emplace_back(center) : boxes.front();
      grown.lo[a] -= radius[a].below;
      grown.hi[a] += radius[a].above;
    }
  }
  return detail::disjoint_union(std::move(boxes));
}

}  // namespace selvage
