#include "array/call_text.hpp"

#include "geometry/text.hpp"
#include "halo/walls.hpp"

namespace selvage::detail {

namespace {

std::string given_ranges_text(const Ranges& ranges) {
  std::string text;
  for (const Range& range : ranges) {
    text += text.empty() ? "" : ", ";
    text += range.whole ? ":" : fmt::format("{}:{}", counted(range.start), range.end);
    if (range.step != 1) text += fmt::format(":{}", range.step);
  }
  return text;
}

}  // namespace

std::string arguments_text(const Movement& movement, int axes) {
  using enum Movement::Kind;
  const auto is_any_of = [&](auto... kinds) { return ((movement.kind == kinds) || ...); };
  std::string text;
  if (movement.ranges != nullptr) text += fmt::format(", ranges [{}]", given_ranges_text(*movement.ranges));
  if (is_any_of(rotate, multi_rotate, shift, multi_slice, expand_dims, squeeze, reduce_axis, flip,
                concatenate, stack))
    text += fmt::format(", axis {}", counted(movement.axis));
  if (is_any_of(rotate, shift)) text += fmt::format(", amount {}", movement.amount);
  if (is_any_of(multi_rotate, multi_slice))
    text += fmt::format(", left {}, right {}", movement.left, movement.right);
  if (!movement.keep.empty()) text += fmt::format(", keeping {}", point_text(movement.keep));
  if (movement.boundaries != nullptr)
    text += fmt::format(", boundaries {}", walls_text(*movement.boundaries, axes));
  if (movement.points != nullptr) text += fmt::format(", {} points", movement.points->size());
  if (movement.numbers != nullptr) text += fmt::format(", to {}", point_text(*movement.numbers));
  return text;
}

}  // namespace selvage::detail
