#include "geometry/text.hpp"

#include <algorithm>
#include <ostream>

namespace selvage {
namespace detail {

std::string box_text(const Box& box) {
  std::string text;
  for (int a = 0; a < box.axes(); ++a)
    text += fmt::format("{}{}:{}", a > 0 ? ", " : "", counted(box.lo[a]), box.hi[a]);
  return fmt::format("[{}]", text);
}

std::string widths_text(const PerAxis<Width>& widths) {
  const Width first(widths[0].below);
  if (std::count(widths.begin(), widths.end(), first) == widths.axes()) return std::to_string(first.below);
  std::string text;
  for (const Width& width : widths)
    text += fmt::format("{}{{{}, {}}}", text.empty() ? "" : ", ", width.below, width.above);
  return fmt::format("{{{}}}", text);
}

std::string walls_text(const Boundaries& boundaries, int axes) {
  std::string text;
  for (int a = 0; a < axes; ++a) {
    const std::string low = wall_text(boundaries[a].wall(0));
    const std::string high = wall_text(boundaries[a].wall(1));
    text += fmt::format("{}{}", a > 0 ? ", " : "", low == high ? low : fmt::format("{}/{}", low, high));
  }
  return text;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const Box& box) { return out << detail::box_text(box); }

}  // namespace selvage
