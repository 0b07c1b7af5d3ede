#include "kernels/sweep/tile.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"

namespace selvage::detail {

namespace {

/// The number of a cell's plane in a layout.
Index plane_in(const Layout& layout, const Point& cell) {
  return cell.axes() > 1 ? cell[0] - layout.box.lo[0] : 0;
}

}  // namespace

int Tile::add(const Layout& layout) {
  layouts_.push_back(layout);
  return static_cast<int>(layouts_.size()) - 1;
}

void Tile::add_step(const Step& step) {
  start_ = steps_.empty() ? step.time : std::min(start_, step.time);
  end_ = steps_.empty() ? step.time + step.planes : std::max(end_, step.time + step.planes);
  steps_.push_back(step);
}

void Tile::add_device_copy(const Copy& copy) {
  if (std::exchange(barrier_, false) || steps_.empty() || steps_.back().kind == Step::Kind::call) {
    add_step({0, 1, Step::Kind::copy, static_cast<int>(device_copies_.size())});
    device_copies_.emplace_back();
  }
  device_copies_.back().push_back(copy);
}

void Tile::add_copy(int to, int from, const Piece& piece, CellType type, Index time) {
  Copy copy = copy_of(layouts_[to], layouts_[from], piece, type, wave_ > 0 ? 1 : 0);
  if (space_ == Space::device) return add_device_copy(copy);
  copy.to = {0, copy.to.offset - layouts_[to].address.offset};
  copy.from = {1, copy.from.offset - layouts_[from].address.offset};
  Planes target{to};
  Planes source{from};
  Index planes = 1;
  if (wave_ > 0) {
    const Run& run = piece.runs[0];
    target = {to, run.to - layouts_[to].box.lo[0], 1};
    source = {from, run.from - layouts_[from].box.lo[0], run.from_step};
    planes = run.count;
  }
  add_step({time, planes, Step::Kind::copy, static_cast<int>(copies_.size())});
  copies_.push_back({target, source, HostTask::into_cache(copy)});
}

void Tile::add_opening(int to, int from, const Piece& piece, CellType type) {
  add_copy(to, from, piece, type, steps_.empty() ? 0 : start_);
  if (wave_ == 0) return;
  openings_.push_back(steps_.back());
  steps_.pop_back();
}

void Tile::add_call(const MapKernel& kernel, const Box& box, const std::optional<Point>& origin,
                    const std::vector<Operand>& operands, Index time, const Point& steps) {
  const int axes = box.axes();
  Block block{0, axes > 1 ? box.extent(0) : 1, axes > 2 ? ceil_div(box.extent(-2), steps[axes - 2]) : 1,
              axes > 0 ? box.extent(-1) : 1, origin.value_or(box.lo)};
  const auto has_no_gaps = [&](const Operand& operand) {
    return layouts_[operand.layout].strides[axes - 2] == operand.cell_bytes * block.cells;
  };
  if (!origin && space_ == Space::host && axes > 2 && std::ranges::all_of(operands, has_no_gaps))
    block.cells *= std::exchange(block.rows, 1);
  if (wave_ > 0)
    waves_per_poll_ = std::max<Index>(
        thresholds.cells_per_poll / (wave_ * block.rows * block.cells * (std::ssize(calls_) + 1)), 1);
  // A block has planes, rows and cells. Any other axes take a call for each of their indices.
  Shape others = Shape::filled(axes, 1);
  for (int a = 1; a < axes - 2; ++a) others[a] = box.extent(a);
  for_each_point(others, [&](const Point& other) {
    Call call{&kernel, block, {}, {}, axes > 1 ? steps[0] : 1};
    for (int a = 0; a < axes; ++a) call.block.origin[a] += other[a];
    for (const Operand& operand : operands) {
      const Layout& layout = layouts_[operand.layout];
      Point first = operand.first;
      for (int a = 0; a < axes; ++a) first[a] += other[a];
      Stream& stream = call.streams.emplace_back();
      stream.offset = layout.offset_of(first, axes > 1 ? 1 : 0);
      stream.row_stride = axes > 2 ? steps[axes - 2] * layout.strides[axes - 2] : 0;
      std::ranges::copy(layout.strides, stream.strides);
      if (operand.guarded != nullptr && default_space() == Space::host) {
        stream.guard = &guards_.emplace_back(
            StencilGuard{operand.guarded->data(), static_cast<int>(operand.guarded->size()), false, {}});
      }
      call.planes.emplace_back(operand.layout, plane_in(layout, first));
    }
    add_step({time, block.past, Step::Kind::call, static_cast<int>(calls_.size())});
    calls_.push_back(std::move(call));
  });
}

std::byte* const* Tile::planes_of(int number, Slots slots, PlaneLists& lists) const {
  const Layout& layout = layouts_[number];
  const bool several = layout.box.axes() > 1;
  const Index stride = several ? layout.strides[0] : 0;
  const Index count = several ? layout.box.extent(0) : 1;
  std::byte* const first = slots[layout.address.slot] + layout.address.offset;
  std::vector<std::byte*>& planes = lists[{first, stride, layout.ring, count}];
  planes.reserve(count);
  for (Index i = std::ssize(planes); i < count; ++i)
    planes.push_back(first + (layout.ring > 0 ? i % layout.ring : i) * stride);
  return planes.data();
}

void Tile::finish() {
  plan_prefetch();
  for (std::vector<Copy>& copies : device_copies_)
    device_lists_.emplace_back("selvage::load", std::move(copies), Space::device, CopyList::Freedom{});
}

void Tile::attach(Slots slots, Slots device_slots, PlaneLists& lists) {
  device_slots_ = device_slots;
  for (Call& call : calls_) {
    for (std::size_t s = 0; s < call.streams.size(); ++s) {
      const auto [layout, first] = call.planes[s];
      Stream& stream = call.streams[s];
      stream.planes = planes_of(layout, slots, lists) + first;
      stream.base =
          slots[layouts_[layout].address.slot] + layouts_[layout].address.offset + first * stream.strides[0];
    }
    call.block.streams = call.streams.data();
  }
  for (Forecast& forecast : forecasts_)
    forecast.first = slots[forecast.address.slot] + forecast.address.offset;
  for (PointList& points : points_) points.attach(slots);
  for (PlaneCopy& copy : copies_) {
    for (Planes* side : {&copy.to, &copy.from}) {
      const Layout& layout = layouts_[side->layout];
      if (layout.ring > 0) {
        side->listed = planes_of(side->layout, slots, lists) + side->first;
        continue;
      }
      const Index stride = wave_ > 0 ? layout.strides[0] : 0;
      side->base = slots[layout.address.slot] + layout.address.offset + side->first * stride;
      side->stride = side->step * stride;
    }
  }
}

inline void Tile::run_step(const Step& step, Index first, Index past,
                           std::span<const std::byte* const> runs) const {
  if (step.kind == Step::Kind::call) {
    const Call& call = calls_[step.number];
    Block block = call.block;
    block.first = first;
    block.past = past;
    block.prefetch.runs = runs.data();
    block.prefetch.count = block.prefetch.bytes > 0 ? static_cast<int>(runs.size()) : 0;
    if (call.plane_step == 1) return call.kernel->run(block);
    for (block.first = round_up(first, call.plane_step); block.first < past; block.first += call.plane_step) {
      block.past = block.first + 1;
      call.kernel->run(block);
    }
    return;
  }
  if (step.kind == Step::Kind::points) return points_[step.number].run(first, past);
  const PlaneCopy& copy = copies_[step.number];
  for (Index plane = first; plane < past; ++plane) {
    const std::array slots = {copy.to[plane], copy.from[plane]};
    copy.task.run(slots.data());
  }
}

void Tile::run(const Queue& queue, void (*poll)()) const {
  if (space_ == Space::device) {
    for (const Step& step : steps_) {
      if (step.kind == Step::Kind::call) {
        calls_[step.number].kernel->launch(calls_[step.number].block, queue.instance());
      } else {
        device_lists_[step.number].run(queue, device_slots_);
      }
    }
    return;
  }
  for (const Step& step : wave_ > 0 ? openings_ : steps_) run_step(step, 0, step.planes);
  for (Index front = start_, waves = 1; wave_ > 0 && front < end_; front += wave_, ++waves) {
    const std::byte* runs[most_runs];
    const std::size_t count = runs_of_wave(front + wave_, runs);
    for (const Step& step : steps_) {
      const Index first = std::max<Index>(front - step.time, 0);
      const Index past = std::min(front + wave_ - step.time, step.planes);
      if (first < past) run_step(step, first, past, {runs, count});
    }
    if (poll != nullptr && waves % waves_per_poll_ == 0) poll();
  }
}

const StencilGuard* Tile::take_tripped() {
  const StencilGuard* tripped = nullptr;
  for (StencilGuard& guard : guards_) {
    if (std::exchange(guard.tripped, false)) tripped = &guard;
  }
  return tripped;
}

}  // namespace selvage::detail
