#include "kernels/copy/layout.hpp"

#include "geometry/box_set.hpp"
#include "kernels/copy/host_task.hpp"

namespace selvage::detail {

Layout Layout::dense(Address address, const Box& box, std::size_t cell_size) {
  return {address, box, dense_strides(box, static_cast<Index>(cell_size))};
}

Layout Layout::repeated(Address address, int axes) {
  return {address, no_offset(axes), Point::filled(axes, 0)};
}

Layout Layout::part(const Box& inner) const {
  return {{address.slot, address.offset + offset_of(inner.lo)}, inner, strides};
}

bool Layout::is_packed(Index cell_size, bool column_major) const {
  for (int i = 0; i < box.axes(); ++i) {
    const int a = column_major ? i : box.axes() - 1 - i;
    if (box.extent(a) > 1 && strides[a] != cell_size) return false;
    cell_size *= box.extent(a);
  }
  return true;
}

Address Layout::address_of(Point cell) const {
  if (ring > 0) cell[0] = box.lo[0] + (cell[0] - box.lo[0]) % ring;
  return {address.slot, address.offset + offset_of(cell)};
}

Index Layout::offset_of(const Point& cell, int first) const {
  Index offset = 0;
  for (int a = first; a < cell.axes(); ++a) offset += (cell[a] - box.lo[a]) * strides[a];
  return offset;
}

Copy copy_of(const Layout& to, const Layout& from, const Piece& piece, CellType type, int first) {
  Point target;
  Point source;
  std::vector<Loop> loops;
  for (int a = 0; a < piece.runs.axes(); ++a) {
    const Run& run = piece.runs[a];
    target.push_back(run.to);
    source.push_back(run.from);
    if (a < first) continue;
    loops.push_back({run.count, to.strides[a], run.from_step * from.strides[a]});
    loops.push_back({run.repeats, run.period * to.strides[a], 0});
  }
  return make_copy({to.address.slot, to.address.offset + to.offset_of(target, first)},
                   {from.address.slot, from.address.offset + from.offset_of(source, first)}, loops, type,
                   Action::assign, piece.negate);
}

void copy_box(std::byte* to, const Box& to_box, const std::byte* from, const Box& from_box, const Box& box,
              CellType type) {
  if (box.empty()) return;
  const Piece all = pieces_of(box, std::vector<AxisMap>(box.axes())).front();
  const std::array slots = {to, const_cast<std::byte*>(from)};
  HostTask(copy_of(Layout::dense({0, 0}, to_box, type.size), Layout::dense({1, 0}, from_box, type.size), all,
                   type),
           false)
      .run(slots.data());
}

}  // namespace selvage::detail
