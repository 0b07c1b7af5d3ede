#include "io/file/variable.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/thresholds.hpp"
#include "io/file/types.hpp"
#include "kernels/copy/layout.hpp"

namespace selvage::detail::io {

namespace {

Box box_from(const Hyperslab& region) {
  Box box = {region.start, region.count};
  for (int a = 0; a < box.axes(); ++a) box.hi[a] += box.lo[a];
  return box;
}

/// Copies the cells that two dense regions have in common.
void copy_common(std::byte* to, const Hyperslab& to_region, const std::byte* from,
                 const Hyperslab& from_region, std::size_t cell_size) {
  copy_box(to, box_from(to_region), from, box_from(from_region),
           box_from(common_part(to_region, from_region)), {cell_size, CellType::Kind::opaque});
}

/// HDF5 and netCDF-C take as long for each run of bytes as for hundreds of bytes more. If `region` has short
/// runs in a dataset of that shape, this returns tiles around it that are long runs each, to be copied from
/// or to memory by our own kernels. Only with `widen` may they hold other cells too.
std::vector<Hyperslab> tiles_for(const Hyperslab& region, const Extents& shape, const Extents& chunk,
                                 hid_t memory, bool widen) {
  const auto size = static_cast<Index>(H5Tget_size(memory));
  const Extents& unit = chunk.empty() ? shape : chunk;
  if (shape.size() > max_axes || has_variable_length(memory)) return {};
  if (!chunk.empty() && product(chunk) * size < thresholds.least_chunk_bytes) return {};
  Hyperslab wide = region;
  Index run = size;
  bool is_broken = false;
  for (std::size_t a = shape.size(); a-- > 1;) {
    run *= unit[a];
    is_broken = is_broken || (region.count[a] != unit[a] || region.start[a] % unit[a] != 0);
    if (run > thresholds.short_run_bytes) break;
    if (!widen) continue;
    wide.start[a] -= wide.start[a] % unit[a];
    wide.count[a] = std::min(round_up(region.start[a] + region.count[a], unit[a]), shape[a]) - wide.start[a];
  }
  const bool is_short = !shape.empty() && unit.back() * size <= thresholds.short_run_bytes;
  if (!is_broken || !is_short || (chunk.empty() && wide.count == region.count)) return {};

  std::vector<Hyperslab> tiles;
  for (const Hyperslab& part : chunk.empty() ? std::vector{wide} : cut_at_chunks(wide, chunk)) {
    // Within one chunk there is only one part, since each part would undo the chunk's filters again.
    const Index most_cells = chunk.empty() ? thresholds.file_run_bytes / size : product(part.count);
    for (Hyperslab& tile : cut_into_slabs(part, {}, std::max<Index>(most_cells, 1)))
      tiles.push_back(std::move(tile));
  }
  return tiles;
}

/// Sets `count` cells to the one at `cell`.
void repeat_cell(std::byte* cells, Index count, const std::vector<std::byte>& cell) {
  for (Index i = 0; i < count; ++i) std::memcpy(cells + i * cell.size(), cell.data(), cell.size());
}

void read_classic(const Variable& variable, const Hyperslab& region, hid_t memory, std::byte* cells) {
  if (H5Tequal(variable.type, memory) > 0) return variable.netcdf->read(variable.entry, region, cells);
  const Index count = product(region.count);
  std::vector<std::byte> stored(count * variable.cell_size());
  variable.netcdf->read(variable.entry, region, stored.data());
  convert(variable.type, stored.data(), memory, cells, count);
}

/// A netCDF-4 variable is as long as its unlimited dimensions, however little of it has been written.
/// netCDF-C gives the value of the rest, but puts it in the wrong places unless only the first axis is short.
void read_hdf5(const Variable& variable, const Hyperslab& region, hid_t memory, std::byte* cells) {
  const Dataset& dataset = *variable.dataset;
  const Hyperslab stored = common_part(region, {Extents(dataset.shape.size()), dataset.shape});
  const bool is_short = stored.count != region.count;
  if (is_short || dataset.may_lack_cells()) {
    std::vector<std::byte> fill(H5Tget_size(memory));
    if (is_short && !has_variable_length(memory)) {
      const Handle native = own(H5Tget_native_type(dataset.type, H5T_DIR_DEFAULT));
      std::vector<std::byte> last(std::max(H5Tget_size(native), sizeof(char*)));
      Hyperslab corner = {variable.shape, Extents(variable.shape.size(), 1)};
      for (Index& index : corner.start) --index;
      variable.netcdf->read(variable.entry, corner, last.data());
      convert(native, last.data(), memory, fill.data(), 1);
    }
    repeat_cell(cells, product(region.count), fill);
  }
  if (product(stored.count) == 0) return;
  check(H5Dread(dataset.id, memory, select_in_memory(region, stored), select(dataset.id, stored), H5P_DEFAULT,
                cells));
}

/// The transfer is independent: the collective writes of Open MPI 4.1 can corrupt a file.
void write_dense(const Variable& variable, const Hyperslab& region, hid_t memory, const std::byte* cells) {
  if (variable.dataset) {
    const hid_t id = variable.dataset->id;
    check(H5Dwrite(id, memory, space_of(region.count), select(id, region), H5P_DEFAULT, cells));
    return;
  }
  const Index count = product(region.count);
  std::vector<std::byte> stored(count * variable.cell_size());
  convert(memory, cells, variable.type, stored.data(), count);
  variable.netcdf->write(variable.entry, region, stored.data());
}

}  // namespace

Variable::Variable(Dataset stored)
    : label(stored.label),
      type(stored.type),
      shape(stored.shape),
      attributes(Attributes::of(stored.id, stored.label)),
      dataset(std::make_shared<const Dataset>(std::move(stored))) {}

Variable::Variable(const std::shared_ptr<Netcdf>& file, const Netcdf::Entry& found, std::string shown_as)
    : label(std::move(shown_as)),
      type(file->type_of(found)),
      shape(found.shape()),
      attributes(Netcdf::attributes_of(file, found, label)),
      netcdf(file),
      entry(found) {}

void Variable::require_readable() const {
  if (!refusal.empty()) throw Error(refusal);
  if (dataset) dataset->require_filters();
}

void Variable::require_plain_cells() const {
  if (dataset) dataset->require_plain_cells();
  require_readable();
}

Shape Variable::array_shape(int skipped) const {
  const Extents kept(shape.begin() + skipped, shape.end());
  if (kept.size() > max_axes) {
    fail("{} has {} axes, but an array has at most {}; store it with fewer", label, shape.size(), max_axes);
  }
  return kept;
}

Grain Variable::grain(const Shape& array, std::size_t array_cell_size, const Extents& origin) const {
  if (!dataset || dataset->shape.size() != shape.size()) return grain_of(array, array_cell_size);
  return grain_of(array, array_cell_size, origin, dataset->chunk, !dataset->filters().empty());
}

void Variable::read(const Hyperslab& region, hid_t memory, std::byte* cells) const {
  attempt(fmt::format("read {}, which may be damaged", label), [&] {
    const auto read_dense = dataset ? read_hdf5 : read_classic;
    const std::vector<Hyperslab> tiles = tiles_for(region, shape, chunk(), memory, true);
    if (tiles.empty()) return read_dense(*this, region, memory, cells);
    std::vector<std::byte> room;
    for (const Hyperslab& tile : tiles) {
      room.resize(product(tile.count) * H5Tget_size(memory));
      read_dense(*this, tile, memory, room.data());
      copy_common(cells, region, room.data(), tile, H5Tget_size(memory));
    }
  });
}

void Variable::write(const Hyperslab& region, hid_t memory, const std::byte* cells) const {
  attempt("write " + label, [&] {
    const std::vector<Hyperslab> tiles = tiles_for(region, shape, chunk(), memory, false);
    if (tiles.empty()) return write_dense(*this, region, memory, cells);
    std::vector<std::byte> room;
    for (const Hyperslab& tile : tiles) {
      room.resize(product(tile.count) * H5Tget_size(memory));
      copy_common(room.data(), tile, cells, region, H5Tget_size(memory));
      write_dense(*this, tile, memory, room.data());
    }
  });
}

}  // namespace selvage::detail::io
