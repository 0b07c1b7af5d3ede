#include "schedule/moves.hpp"

#include <algorithm>

#include "geometry/arithmetic.hpp"
#include "geometry/box_set.hpp"
#include "geometry/text.hpp"

namespace selvage::detail {

namespace {

Range checked_range(const char* call, const Shape& shape, const Ranges& ranges, int axis) {
  Range range = axis < ranges.axes() ? ranges[axis] : Range{};
  if (range.whole) range = {0, shape[axis], range.step};
  if (range.step <= 0) fail("{}: axis {} has step {}; a step must be 1 or more", call, axis, range.step);
  if (range.start < 0 || range.start > range.end || range.end > shape[axis]) {
    fail("{}: axis {} has range {}:{}, but {} cells; it needs 0 <= start <= end <= {}", call, axis,
         range.start, range.end, shape[axis], shape[axis]);
  }
  return range;
}

Stride stride_of(Index start, Index end, Index step) {
  const Index count = ceil_div(end - start, step);
  return {start, count > 1 ? step : 1, count};
}

Decomposition sliced(Decomposition source, const std::vector<Stride>& slices) {
  for (int a = 0; a < source.axes(); ++a) source = source.with_cuts(a, source.cuts(a).sliced(slices[a]));
  return source;
}

std::vector<AxisMap> maps_of(const std::vector<Stride>& slices) { return {slices.begin(), slices.end()}; }

std::vector<AxisMap> shifted_maps(const Shape& shape, int axis, Index amount, const Boundary& boundary) {
  std::vector<AxisMap> maps(shape.size());
  maps[axis] = AxisMap::shifted(shape[axis], amount, boundary);
  return maps;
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

Move copy_move(const Decomposition& source) { return {source, {std::vector<AxisMap>(source.axes())}}; }

Move shift_move(const char* call, const Decomposition& source, Index axis, Index amount,
                const Boundaries& boundaries) {
  const int a = checked_axis(call, axis, source.axes());
  boundaries.require_axes(call, source.axes());
  const Boundary& boundary = boundaries[a];
  if (boundary.wall(0).kind == Wall::Kind::open || boundary.wall(1).kind == Wall::Kind::open) {
    fail(
        "{}: open() is for a Halo alone, since a new array has no ghosts to leave as they are; use "
        "constant()",
        call);
  }
  return {source, {shifted_maps(source.shape(), a, amount, boundary)}};
}

Move multi_rotate_move(const char* call, const Decomposition& source, Index axis, Index left, Index right) {
  const int a = checked_axis(call, axis, source.axes());
  const Index count = checked_result_count(call, left, right);
  Move move{source, {}};
  for (Index i = 0; i < count; ++i) {
    move.results.push_back(shifted_maps(source.shape(), a, left - i, Boundary::periodic()));
  }
  return move;
}

Move slice_move(const char* call, const Decomposition& source, const Ranges& ranges) {
  const std::vector<Stride> slices = checked_slices(call, source.shape(), ranges);
  return {sliced(source, slices), {maps_of(slices)}};
}

Move multi_slice_move(const char* call, const Decomposition& source, const Ranges& ranges, Index axis,
                      Index left, Index right) {
  const int a = checked_axis(call, axis, source.axes());
  const Index count = checked_result_count(call, left, right);
  std::vector<Stride> slices = checked_slices(call, source.shape(), ranges);
  const Range range = checked_range(call, source.shape(), ranges, a);
  if (range.end - range.start < left + right) {
    fail("{}: axis {} has range {}:{}, too short for left {} + right {}; it needs at least {} cells", call, a,
         range.start, range.end, left, right, left + right);
  }
  const auto window = [&](Index i) -> const std::vector<Stride>& {
    slices[a] = stride_of(range.start + i, range.end - (left + right) + i, range.step);
    return slices;
  };
  Move move{sliced(source, window(left)), {}};
  for (Index i = 0; i < count; ++i) move.results.push_back(maps_of(window(i)));
  return move;
}

Update update_needs(const char* call, const Decomposition& old, const Shape& part, const Ranges& ranges) {
  const std::vector<Stride> slices = checked_slices(call, old.shape(), ranges);
  Update update{{old, std::vector<AxisMap>(old.axes())}, {old, {}}};
  Shape selected;
  Box hole;
  for (const Stride& slice : slices) {
    update.part.maps.push_back(AxisMap::into(slice));
    selected.push_back(slice.count);
    hole.lo.push_back(slice.start);
    hole.hi.push_back(slice.start + slice.count);
  }
  if (selected != part) {
    fail("{}: the ranges select {} cells, but the part is {}; the two shapes must be equal", call,
         shape_text(selected), shape_text(part));
  }
  if (std::all_of(slices.begin(), slices.end(), [](const Stride& slice) { return slice.step == 1; })) {
    update.old.wanted = [hole](const Box& shard) { return difference(shard, hole); };
  }
  return update;
}

}  // namespace selvage::detail
