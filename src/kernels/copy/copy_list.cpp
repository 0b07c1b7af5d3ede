#include "kernels/copy/copy_list.hpp"

#include <algorithm>

#include "base/thresholds.hpp"

namespace selvage::detail {

namespace {

Index slabs_for(std::span<const Copy> copies) {
  if (std::ranges::any_of(copies, &Copy::overlaps_itself)) return 1;
  Index touched = 0;
  for (const Copy& copy : copies) {
    // A slab of a transpose must have enough of the target's rows to fill its tiles.
    touched += transposed_loop(copy) > 0
                   ? copy.bytes() / 8
                   : copy.rows() * std::max(copy.row_bytes, thresholds.least_touched_bytes);
  }
  return std::max<Index>(
      touched / std::max(thresholds.slab_bytes, thresholds.least_share_bytes * std::ssize(copies)), 1);
}

/// The bytes between two rows, if moving those too makes one long row at little cost; or else 0.
Index small_gap(const Copy& copy) {
  const Loop& rows = copy.loops[0];
  const Index gap = rows.to_stride - copy.row_bytes;
  const bool bridges = copy.depth > 0 && rows.to_stride == rows.from_stride && !copy.computes();
  const bool is_small =
      gap > 0 && gap < copy.row_bytes && gap <= copy.row_bytes / thresholds.row_bytes_per_gap;
  return bridges && is_small && copy.row_bytes > thresholds.twin_bytes ? gap : 0;
}

/// Joins rows across small gaps, and puts those copies before any that fill their gaps. A row is longer than
/// its gap, so a copy that lies in another's gap has the smaller one.
void bridge_gaps(std::span<Copy> copies) {
  std::stable_sort(copies.begin(), copies.end(),
                   [](const Copy& a, const Copy& b) { return small_gap(a) > small_gap(b); });
  for (Copy& copy : copies) {
    if (small_gap(copy) == 0) break;
    copy.row_bytes += (copy.loops[0].count - 1) * copy.loops[0].to_stride;
    std::shift_left(std::begin(copy.loops), std::end(copy.loops), 1);
    copy.loops[--copy.depth] = {};
  }
}

}  // namespace

CopyList::CopyList(std::string label, std::vector<Copy> copies, Space space, Freedom freedom)
    : label_(std::move(label)) {
  for (auto first = copies.begin(); first != copies.end();) {
    const auto past = std::find_if(first + 1, copies.end(), [](const Copy& copy) { return copy.ordered; });
    const std::span<Copy> stage(first, past);
    first = past;
    if (space == Space::device) {
      device_.emplace_back(stage);
    } else {
      host_.push_back(host_stage(stage, freedom));
    }
  }
}

CopyList::HostStage CopyList::host_stage(std::span<Copy> copies, Freedom freedom) {
  HostStage stage;
  if (slabs_for(copies) == 1) {
    // Only a single slab runs its copies in order, so it stays single though bridging makes it larger.
    if (freedom.bridge) bridge_gaps(copies);
    stage.add_group(copies, 1, false);
    return stage;
  }
  Index written = 0;
  for (const Copy& copy : copies) written += copy.bytes();
  std::ranges::stable_sort(copies, {}, &Copy::group);
  for (auto first = copies.begin(); first != copies.end();) {
    const auto past =
        std::find_if(first, copies.end(), [&](const Copy& copy) { return copy.group != first->group; });
    const std::span<const Copy> group(first, past);
    stage.add_group(group, slabs_for(group), freedom.stream && written >= thresholds.streaming_bytes);
    first = past;
  }
  return stage;
}

void CopyList::HostStage::add_group(std::span<const Copy> copies, Index parts, bool streaming) {
  const std::size_t first = tasks.size();
  for (const Copy& copy : copies) {
    const auto recent =
        std::span(tasks).last(std::min<std::size_t>(tasks.size() - first, thresholds.twin_distance));
    if (std::ranges::any_of(recent, [&](HostTask& task) { return task.take_twin(copy); })) continue;
    tasks.emplace_back(copy, streaming);
  }
  for (Index part = 0; part < parts; ++part) slabs.push_back({first, tasks.size() - first, part, parts});
}

void CopyList::run_stages(const Queue& queue, Slots slots, void (*poll)()) const {
  for (const DeviceCopies& stage : device_) stage.run(label_, queue, slots);
  for (const HostStage& stage : host_) {
    const Index slabs = std::ssize(stage.slabs);
    if (slabs == 1 && !queue.is_watched()) {
      for (const HostTask& task : stage.tasks) task.run(slots);
      continue;
    }
    const Index batch = poll != nullptr ? thresholds.slabs_per_poll * queue.host_threads() : slabs;
    for (Index first = 0; first < slabs; first += batch) {
      if (first > 0) poll();
      queue.on_host(label_, first, std::min(first + batch, slabs), [&](Index index) {
        const Slab& slab = stage.slabs[index];
        for (const HostTask& task : std::span(stage.tasks).subspan(slab.first_task, slab.tasks)) {
          task.run_part(slots, slab.part, slab.parts);
        }
      });
    }
  }
}

}  // namespace selvage::detail
