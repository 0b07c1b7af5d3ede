#include "bounds.hpp"

#include <algorithm>

#include "arguments.hpp"
#include "geometry/text.hpp"
#include "io/file/names.hpp"
#include "printing.hpp"

namespace selvage::command {

namespace {

using detail::fail;
using detail::io::in_quotes;

Bounds bounds_from(const std::string& text) {
  std::vector<std::string> parts = items_of(text, ':');
  if (parts.size() == 1 && as_integer(text)) {
    misuse("--range has the single index {}, but a slice keeps its axes; write a range such as 3:4", text);
  }
  const auto refuse = [&] {
    misuse("--range has {}, which is not START:END or START:END:STEP", in_quotes(text));
  };
  if (parts.size() < 2 || parts.size() > 3) refuse();
  parts.resize(3);
  for (const std::string& part : parts) {
    if (!part.empty() && !as_integer(part)) refuse();
  }
  Bounds bounds = {text, as_integer(parts[0]), as_integer(parts[1]), as_integer(parts[2]).value_or(1)};
  if (bounds.step < 1) misuse("--range has {}, but a step must be 1 or more", text);
  return bounds;
}

}  // namespace

std::vector<Bounds> bounds_of(const std::string& list) {
  std::vector<Bounds> all;
  std::ranges::transform(items_of(list), std::back_inserter(all), bounds_from);
  return all;
}

Range range_from(const Bounds& bounds, int axis, Index length, const std::string& label) {
  const auto position = [&](Index bound) { return bound < 0 ? bound + length : bound; };
  const Index start = position(bounds.start.value_or(0));
  const Index end = position(bounds.end.value_or(length));
  if (std::min(start, end) < 0 || std::max(start, end) > length) {
    fail("the range {} is outside axis {} of {}, which has {}; give bounds from {} to {}", bounds.text, axis,
         label, counted(length, "cell"), -length, length);
  }
  if (start > end) {
    fail("the range {} on axis {} of {} starts at {}, after its end at {}; swap the bounds", bounds.text,
         axis, label, start, end);
  }
  return {start, end, std::min(bounds.step, std::max<Index>(end - start, 1))};
}

}  // namespace selvage::command
