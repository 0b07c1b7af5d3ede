#include "io/file/slabs.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"

namespace selvage::detail::io {

namespace {

/// For each axis, the distance between cuts, or 0 for none. Later axes are kept whole first.
Extents cut_spacing(const Extents& count, Extents unit, Index most_cells) {
  if (unit.empty() || product(unit) > most_cells) unit.assign(count.size(), 1);
  Index cells = 1;
  for (std::size_t a = 0; a < count.size(); ++a) cells *= std::min(unit[a], count[a]);
  for (std::size_t a = count.size(); a-- > 0;) {
    cells /= std::min(unit[a], count[a]);
    const Index room = most_cells / cells;
    if (room < count[a]) {
      unit[a] *= room / unit[a];
      break;
    }
    unit[a] = 0;
    cells *= count[a];
  }
  return unit;
}

Handle with_selection(Handle space, const Hyperslab& region) {
  if (region.count.empty()) return space;
  const auto unsigned_copy = [](const Extents& values) {
    return std::vector<hsize_t>(values.begin(), values.end());
  };

  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, unsigned_copy(region.start).data(), nullptr,
                            unsigned_copy(region.count).data(), nullptr));
  return space;
}

}  // namespace

Hyperslab hyperslab_of(const Box& box, const Extents& origin) {
  const std::size_t axes = std::max(origin.size(), box.lo.size());
  Hyperslab region = {origin, Extents(axes, 1)};
  region.start.resize(axes);
  const std::size_t first = axes - box.lo.size();
  for (int a = 0; a < box.axes(); ++a) {
    region.start[first + a] += box.lo[a];
    region.count[first + a] = box.extent(a);
  }
  return region;
}

Hyperslab common_part(const Hyperslab& a, const Hyperslab& b) {
  Hyperslab common = a;
  for (std::size_t i = 0; i < a.start.size(); ++i) {
    common.start[i] = std::max(a.start[i], b.start[i]);
    const Index end = std::min(a.start[i] + a.count[i], b.start[i] + b.count[i]);
    common.count[i] = std::max<Index>(end - common.start[i], 0);
  }
  return common;
}

std::vector<Hyperslab> cut_into_slabs(const Hyperslab& region, const Extents& chunk, Index most_cells) {
  if (std::ranges::count(region.count, 0) > 0) return {};
  return cut_at_chunks(region, cut_spacing(region.count, chunk, most_cells));
}

std::vector<Hyperslab> cut_at_chunks(const Hyperslab& region, const Extents& chunk) {
  std::vector<Hyperslab> slabs = {region};
  for (std::size_t a = 0; a < chunk.size(); ++a) {
    if (chunk[a] == 0) continue;
    const Index end = region.start[a] + region.count[a];
    for (Hyperslab& slab : std::exchange(slabs, {})) {
      for (; slab.start[a] < end; slab.start[a] += slab.count[a]) {
        slab.count[a] = std::min(chunk[a] - slab.start[a] % chunk[a], end - slab.start[a]);
        slabs.push_back(slab);
      }
    }
  }
  return slabs;
}

std::vector<Hyperslab> slabs_of(const Dataset& dataset, const Hyperslab& region, std::size_t cell_size) {
  const auto size = static_cast<Index>(std::max(cell_size, dataset.cell_size()));
  Index cells = thresholds.file_slab_bytes / size;
  if (!dataset.chunk.empty()) {
    const Index chunk_cells = product(dataset.chunk);
    cells = std::min(std::clamp(cells, chunk_cells, thresholds.most_slab_chunks * chunk_cells),
                     thresholds.most_file_slab_bytes / size);
  }
  return cut_into_slabs(region, dataset.chunk, std::max<Index>(cells, 1));
}

Handle select(hid_t dataset, const Hyperslab& region) {
  return with_selection(own(H5Dget_space(dataset)), region);
}

Handle select_in_memory(const Hyperslab& whole, const Hyperslab& slab) {
  Hyperslab inside = slab;
  for (std::size_t a = 0; a < inside.start.size(); ++a) inside.start[a] -= whole.start[a];
  return with_selection(space_of(whole.count), inside);
}

}  // namespace selvage::detail::io
