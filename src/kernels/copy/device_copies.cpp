#include "kernels/copy/device_copies.hpp"

#include <algorithm>

#include "base/thresholds.hpp"
#include "kernels/copy/device_rows.hpp"
#include "kernels/device/teams.hpp"

namespace selvage::detail {

namespace copying {

DeviceRows::DeviceRows(const Copy& copy)
    : row_bytes(static_cast<int>(copy.row_bytes)),
      depth(copy.depth),
      // A chunk of a copy that computes must hold whole numbers, wherever they lie.
      skew_mask(copy.row_bytes >= thresholds.aligned_row_bytes && !copy.computes() ? line_bytes - 1 : 0),
      action(copy.action),
      negate(copy.negate),
      number(copy.number) {
  threads = {static_cast<int>(ceil_div(copy.row_bytes + skew_mask, chunk_bytes)),
             static_cast<int>(copy.loops[0].count), static_cast<int>(copy.rows() / copy.loops[0].count)};
  for (int level = 0; level < depth; ++level) {
    const Loop& loop = copy.loops[level];
    levels[level] = {Divisor(loop.count), {loop.to_stride, loop.from_stride}};
  }
}

namespace {

/// The most copies that share a kernel.
constexpr int most_results = 8;

/// Each thread writes the same chunk of all results, so what it reads for the first is in cache for the
/// others.
template <bool Computes>
struct CopyGroup {
  DeviceRows rows;
  int count;
  Ends ends[most_results];
  std::byte* const* slots;

  SELVAGE_HOST_DEVICE void operator()(int x, int y, int z) const {
    rows.run<Computes>(slots, ends, count, x, y, z);
  }
};

struct TableCopy {
  DeviceRows rows;
  Ends ends;
  Lanes lanes;
};

struct alignas(16) TableBlock {
  int copy;
  Dim3 index;
};

struct CopyTable {
  const TableBlock* blocks;
  const TableCopy* copies;
  std::byte* const* slots;

  SELVAGE_HOST_DEVICE void operator()(int lane, int row, int /*plane*/) const {
    const TableBlock block = blocks[row];
    const TableCopy& copy = copies[block.copy];
    const Dim3 at = copy.lanes.thread(block.index, lane);
    const DeviceRows& rows = copy.rows;
    if (copy.lanes.place(lane).z >= copy.lanes.shape().z || at.y >= rows.threads.y || at.z >= rows.threads.z)
      return;
    rows.computes() ? rows.run<true>(slots, &copy.ends, 1, at.x, at.y, at.z)
                    : rows.run<false>(slots, &copy.ends, 1, at.x, at.y, at.z);
  }
};

template <bool Computes>
Launch group_launch(std::span<const Copy> group) {
  CopyGroup<Computes> kernel{DeviceRows(group.front()), static_cast<int>(group.size()), {}, nullptr};
  std::ranges::transform(group, kernel.ends, [](const Copy& copy) { return Ends{copy.to, copy.from}; });
  return [kernel](const std::string& label, const void* instance, std::byte* const* slots) {
    CopyGroup<Computes> bound = kernel;
    bound.slots = slots;
    launch_threads(label, instance_or_default(instance), bound.rows.threads, bound);
  };
}

bool share_a_kernel(const Copy& a, const Copy& b) {
  return !a.computes() && !b.computes() && a.from.slot == b.from.slot && a.row_bytes == b.row_bytes &&
         std::ranges::equal(a.loops, b.loops);
}

Index chunks_of(const Copy& copy) { return copy.rows() * ceil_div(copy.row_bytes, chunk_bytes); }

/// The first half of a copy of several chunks, or the second.
Copy half_of(Copy copy, bool second) {
  Index* count = &copy.row_bytes;
  Index first = ceil_div(copy.row_bytes, chunk_bytes) / 2 * chunk_bytes;
  Offsets stride{1, 1};
  for (Loop& loop : copy.loops) {
    if (loop.count == 1) continue;
    count = &loop.count;
    first = loop.count / 2;
    stride = {loop.to_stride, loop.from_stride};
  }
  *count = second ? *count - first : first;
  copy.to.offset += second ? first * stride.to : 0;
  copy.from.offset += second ? first * stride.from : 0;
  return copy;
}

}  // namespace

}  // namespace copying

DeviceCopies::DeviceCopies(std::span<const Copy> copies) {
  std::vector<Copy> small;
  while (!copies.empty()) {
    std::size_t count = 1;
    while (count < std::min<std::size_t>(copies.size(), copying::most_results) &&
           copying::share_a_kernel(copies.front(), copies[count]))
      ++count;
    add_group(copies.first(count), small);
    copies = copies.subspan(count);
  }
  if (!small.empty()) add_table(small);
}

void DeviceCopies::add_group(std::span<const Copy> group, std::vector<Copy>& small) {
  using namespace copying;
  const Copy& copy = group.front();
  const Index chunks = chunks_of(copy);
  if (chunks > 1 && std::max(chunks, copy.row_bytes) > thresholds.launch_cells) {
    for (const bool second : {false, true}) {
      std::vector<Copy> halves;
      for (const Copy& whole : group) halves.push_back(half_of(whole, second));
      add_group(halves, small);
    }
  } else if (chunks * std::ssize(group) < thresholds.own_kernel_chunks) {
    small.insert(small.end(), group.begin(), group.end());
  } else if (tiled_transpose(copy)) {
    std::ranges::transform(group, std::back_inserter(launches_), tiled_transpose);
  } else {
    launches_.push_back(copy.computes() ? group_launch<true>(group) : group_launch<false>(group));
  }
}

void DeviceCopies::add_table(std::span<const Copy> small) {
  using namespace copying;
  std::vector<TableCopy> copies;
  std::vector<TableBlock> blocks;
  int most_lanes = 1;
  for (const Copy& copy : small) {
    const DeviceRows rows(copy);
    const Lanes lanes(block_for(rows.threads));
    const Dim3 counts = lanes.blocks_for(rows.threads);
    for_each_point(Shape{counts.z, counts.y, counts.x}, [&](const Point& index) {
      blocks.push_back(
          {static_cast<int>(copies.size()),
           {static_cast<int>(index[2]), static_cast<int>(index[1]), static_cast<int>(index[0])}});
    });
    copies.push_back({rows, {copy.to, copy.from}, lanes});
    most_lanes = std::max(most_lanes, lanes.count());
  }
  const auto block_bytes = std::as_bytes(std::span(blocks));
  const auto copy_bytes = std::as_bytes(std::span(copies));
  table_.reserve(block_bytes.size() + copy_bytes.size());
  std::byte* const first_block = table_.data();
  std::byte* const first_copy = first_block + block_bytes.size();
  const Queue queue;
  queue.upload(first_block, block_bytes.data(), block_bytes.size());
  queue.upload(first_copy, copy_bytes.data(), copy_bytes.size());
  queue.fence();
  const Dim3 threads{most_lanes, static_cast<int>(blocks.size()), 1};
  launches_.emplace_back([=](const std::string& label, const void* instance, std::byte* const* slots) {
    launch_threads(label, instance_or_default(instance), threads,
                   CopyTable{reinterpret_cast<const TableBlock*>(first_block),
                             reinterpret_cast<const TableCopy*>(first_copy), slots});
  });
}

void DeviceCopies::run(const std::string& label, const Queue& queue, std::byte* const* slots) const {
  for (const copying::Launch& launch : launches_) launch(label, queue.instance(), slots);
}

}  // namespace selvage::detail
