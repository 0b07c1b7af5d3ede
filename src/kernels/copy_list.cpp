#include "kernels/copy_list.hpp"

#include <algorithm>

namespace selvage::detail {

namespace {

/// The memory that one slab touches. What it reads then stays in a core's own cache.
constexpr Index slab_bytes = Index{256} << 10;

/// The least that a slab should give an average copy, to be worth the copy's set-up.
constexpr Index least_share_bytes = Index{2} << 10;

/// Each thread's slabs between two polls.
constexpr Index slabs_per_poll = 16;

/// Lists that write this much gain by not reading the lines that they overwrite.
constexpr Index streaming_bytes = Index{24} << 20;

/// A short row costs a whole cache line.
Index bytes_touched(const Copy& copy) { return copy.rows() * std::max<Index>(copy.row_bytes, 64); }

}  // namespace

CopyList::CopyList(std::string label, const std::vector<Copy>& copies, Space space, bool may_stream)
    : label_(std::move(label)) {
  for (auto first = copies.begin(); first != copies.end();) {
    const auto past = std::find_if(first + 1, copies.end(), [](const Copy& copy) { return copy.ordered; });
    const std::span<const Copy> stage(first, past);
    first = past;
    if (space == Space::device) {
      device_.emplace_back(stage);
      continue;
    }
    Index touched = 0;
    Index written = 0;
    for (const Copy& copy : stage) {
      touched += bytes_touched(copy);
      written += copy.bytes();
    }
    const Index slab = std::max(slab_bytes, least_share_bytes * static_cast<Index>(stage.size()));
    HostStage& host = host_.emplace_back(HostStage{{}, std::max<Index>(touched / slab, 1)});
    for (const Copy& copy : stage) host.tasks.emplace_back(copy, may_stream && written >= streaming_bytes);
  }
}

void CopyList::run_stages(const Queue& queue, Slots slots, void (*poll)()) const {
  for (const DeviceCopies& stage : device_) stage.run(label_, queue, slots);
  for (const HostStage& stage : host_) {
    if (stage.slabs == 1 && !tools_listening()) {
      for (const HostTask& task : stage.tasks) task.run(slots);
      continue;
    }
    const Index batch = poll != nullptr ? slabs_per_poll * queue.host_threads() : stage.slabs;
    for (Index first = 0; first < stage.slabs; first += batch) {
      if (first > 0) poll();
      queue.on_host(label_, first, std::min(first + batch, stage.slabs), [&](Index slab) {
        for (const HostTask& task : stage.tasks) task.run_part(slots, slab, stage.slabs);
      });
    }
  }
}

}  // namespace selvage::detail
