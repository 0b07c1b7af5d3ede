#include "schedule/slices.hpp"

#include "base/arithmetic.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

Range checked_range(const char* call, const Shape& shape, const Ranges& ranges, int axis) {
  Range range = axis < ranges.axes() ? ranges[axis] : Range{};
  if (range.whole) range = {0, shape[axis], range.step};
  if (range.step <= 0)
    fail("{}: axis {} has step {}; a step must be 1 or more", call, counted(axis), range.step);
  const Range given = range;
  // A caller that counts from 1 has no negative bounds, and its start of 0 arrives here as -1.
  const Index wrap = first_index() == 0 ? shape[axis] : 0;
  if (range.start < 0) range.start += wrap;
  if (range.end < 0) range.end += wrap;
  if (range.end == to_end) range.end = shape[axis];
  if (range.start < 0 || range.start > range.end || range.end > shape[axis]) {
    fail("{}: axis {} has range {}:{}, but {} cells; it needs {} <= start <= end <= {}", call, counted(axis),
         counted(given.start), given.end, shape[axis], counted(0), shape[axis]);
  }
  return range;
}

Stride stride_of(Index start, Index end, Index step) {
  const Index count = ceil_div(end - start, step);
  return {start, count > 1 ? step : 1, count};
}

}  // namespace

Index checked_result_count(const char* call, Index left, Index right) {
  if (left < 0 || right < 0)
    fail("{}: left is {} and right is {}; neither may be negative", call, left, right);
  if (left >= max_results || right >= max_results - left) {
    fail("{}: left {} + right {} + 1 results are too many; the limit is {}", call, left, right, max_results);
  }
  return left + right + 1;
}

std::vector<Stride> checked_slices(const char* call, const Shape& shape, const Ranges& ranges) {
  if (ranges.axes() > shape.axes()) {
    fail("{}: there are ranges for {}, but the {} array has {}", call, axes_text(ranges.axes()),
         shape_text(shape), axes_text(shape.axes()));
  }
  std::vector<Stride> slices;
  for (int a = 0; a < shape.axes(); ++a) {
    const Range range = checked_range(call, shape, ranges, a);
    slices.push_back(stride_of(range.start, range.end, range.step));
  }
  return slices;
}

std::vector<std::vector<Stride>> checked_windows(const char* call, const Shape& shape, const Ranges& ranges,
                                                 Index axis, Index left, Index right) {
  const int a = checked_axis(call, axis, shape.axes());
  const Index count = checked_result_count(call, left, right);
  std::vector<std::vector<Stride>> windows(count, checked_slices(call, shape, ranges));
  const Range range = checked_range(call, shape, ranges, a);
  if (range.end - range.start < left + right) {
    fail("{}: axis {} has range {}:{}, too short for left {} + right {}; it needs at least {} cells", call,
         counted(a), counted(range.start), range.end, left, right, left + right);
  }
  for (Index i = 0; i < count; ++i)
    windows[i][a] = stride_of(range.start + i, range.end - (left + right) + i, range.step);
  return windows;
}

Shape shape_of(const std::vector<Stride>& slices) {
  Shape shape;
  for (const Stride& slice : slices) shape.push_back(slice.count);
  return shape;
}

Decomposition sliced(Decomposition source, const std::vector<Stride>& slices) {
  for (int a = 0; a < source.axes(); ++a) source = source.with_cuts(a, source.cuts(a).sliced(slices[a]));
  return source;
}

std::optional<Box> box_of(const std::vector<Stride>& slices) {
  Box box;
  for (const Stride& slice : slices) {
    if (slice.step != 1) return std::nullopt;
    box.lo.push_back(slice.start);
    box.hi.push_back(slice.start + slice.count);
  }
  return box;
}

}  // namespace selvage::detail
