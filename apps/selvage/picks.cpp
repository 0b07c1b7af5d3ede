#include "picks.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"

namespace selvage::command {

namespace {

using detail::ceil_div;
using io::Hyperslab;

/// The result, cut where its picks wrap around the end of the source.
std::vector<Hyperslab> unwrapped_parts(const Picks& picks) {
  std::vector<Hyperslab> parts = {{io::Extents(picks.size()), shape_after(picks)}};
  for (std::size_t a = 0; a < picks.size(); ++a) {
    const Index before_end = ceil_div(picks[a].length - picks[a].start, picks[a].step);
    if (before_end >= picks[a].count) continue;
    for (Hyperslab& part : std::exchange(parts, {})) {
      part.count[a] = before_end;
      parts.push_back(part);
      part.start[a] = before_end;
      part.count[a] = picks[a].count - before_end;
      parts.push_back(part);
    }
  }
  return parts;
}

/// Appends every `step`th cell along the axes from `axis` of a dense block, from its first to its last.
void append_picked(std::vector<std::byte>& picked, const std::byte* block, std::size_t bytes,
                   const io::Extents& shape, const Picks& picks, std::size_t axis) {
  if (std::all_of(picks.begin() + axis, picks.end(), [](const Pick& pick) { return pick.step == 1; })) {
    picked.insert(picked.end(), block, block + bytes);
    return;
  }
  const std::size_t each = bytes / shape[axis];
  for (Index i = 0; i < ceil_div(shape[axis], picks[axis].step); ++i)
    append_picked(picked, block + i * picks[axis].step * each, each, shape, picks, axis + 1);
}

/// Copies those cells of a part of the result that lie in `slab`. `first` is where the part's first cell
/// lies.
void copy_slab(const io::Variable& from, const Picks& picks, const io::Variable& to, Hyperslab part,
               const io::Extents& first, Hyperslab slab) {
  for (std::size_t a = 0; a < picks.size(); ++a) {
    const Index skipped = ceil_div(slab.start[a] - first[a], picks[a].step);
    part.start[a] += skipped;
    part.count[a] = ceil_div(slab.start[a] + slab.count[a] - first[a], picks[a].step) - skipped;
    if (part.count[a] == 0) return;
    slab.start[a] = first[a] + skipped * picks[a].step;
    slab.count[a] = (part.count[a] - 1) * picks[a].step + 1;
  }
  io::Values cells(from.type, io::space_of(slab.count));
  from.read(slab, from.type, cells.data());
  std::vector<std::byte> picked;
  append_picked(picked, cells.data(), detail::product(slab.count) * from.cell_size(), slab.count, picks, 0);
  to.write(part, from.type, picked.data());
}

}  // namespace

io::Extents shape_after(const Picks& picks) {
  io::Extents shape(picks.size());
  std::ranges::transform(picks, shape.begin(), &Pick::count);
  return shape;
}

void copy_picked(const io::Variable& from, const Picks& picks, const io::Variable& to) {
  if (detail::product(shape_after(picks)) == 0) return;
  const Index most_cells =
      std::max<Index>(detail::thresholds.band_bytes / static_cast<Index>(from.cell_size()), 1);
  for (const Hyperslab& part : unwrapped_parts(picks)) {
    Hyperslab around = part;
    for (std::size_t a = 0; a < picks.size(); ++a) {
      around.start[a] = (picks[a].start + part.start[a] * picks[a].step) % picks[a].length;
      around.count[a] = (part.count[a] - 1) * picks[a].step + 1;
    }
    const bool is_chunked = !from.chunk().empty();
    for (const Hyperslab& slab : is_chunked ? io::slabs_of(*from.dataset, around, from.cell_size())
                                            : io::cut_into_slabs(around, {}, most_cells))
      copy_slab(from, picks, to, part, around.start, slab);
  }
}

}  // namespace selvage::command
