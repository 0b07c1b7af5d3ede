#include "io/file/reading.hpp"

#include <complex>

#include "io/file/attributes.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

void read_shard(const Dataset& dataset, hid_t memory, const Extents& origin, const Grid& grid,
                std::byte* cells, const Progress& progress) {
  const Hyperslab shard = hyperslab_of(grid.owned(), origin);
  const std::vector<Hyperslab> slabs = slabs_of(dataset, shard, H5Tget_size(memory));
  const auto read_slab = [&](std::size_t s) {
    attempt(fmt::format("read {}, which may be damaged", dataset.label), [&] {
      check(H5Dread(dataset.id, memory, select_in_memory(shard, slabs[s]), select(dataset.id, slabs[s]),
                    H5P_DEFAULT, cells));
    });
  };
  in_rounds(grid.comm(), slabs.size(), read_slab, progress);
}

bool is_matlab_logical(const Dataset& dataset) {
  return cell_type_in(dataset.type) == cell_type_of<std::uint8_t>() &&
         text_attribute(dataset.id, "MATLAB_class") == "logical";
}

/// The type to suggest for reading a stored one.
std::string advice_for(hid_t stored, bool unpack) {
  const CellType own_type = cell_type_in(stored);
  const bool standard = own_type.kind != CellType::Kind::floating && own_type.kind != CellType::Kind::complex;
  if (own_type.kind == CellType::Kind::opaque && !fits(stored, cell_type_of<std::complex<double>>())) {
    return fmt::format("a struct of {} bytes", own_type.size);
  }
  if (standard && !unpack && own_type.kind != CellType::Kind::opaque) return to_string(own_type);
  for (const CellType type : {cell_type_of<float>(), cell_type_of<double>(), cell_type_of<long double>(),
                              cell_type_of<std::complex<float>>(), cell_type_of<std::complex<double>>()}) {
    if (fits(stored, type)) return to_string(type);
  }
  return to_string(own_type);
}

Extents origin_of_step(const Dataset& dataset, Index step) {
  if (dataset.shape.empty()) fail("{} has no axes, so it has no steps; leave .step out", dataset.label);
  const Index steps = dataset.shape[0];
  if (step < -steps || step >= steps) {
    fail("{} has {} steps, so there is no step {}; the first is 0 and the last -1", dataset.label, steps,
         step);
  }
  Extents origin(dataset.shape.size());
  origin[0] = step < 0 ? step + steps : step;
  return origin;
}

}  // namespace

void read_bytes(const Dataset& dataset, const Extents& origin, const AnyArray& into,
                const Progress& progress) {
  into.write_on_host(
      [&](std::byte* cells) { read_shard(dataset, dataset.type, origin, into.grid(), cells, progress); });
}

Reading::Reading(Dataset dataset, CellType type, const ReadOptions& options) : dataset_(std::move(dataset)) {
  dataset_.require_plain_cells();
  if (options.step) origin_ = origin_of_step(dataset_, *options.step);
  shape_ = dataset_.array_shape(options.step ? 1 : 0);
  if (options.unpack && type.kind != CellType::Kind::floating) {
    fail(".unpack gives fractions and NaN, which {} cannot hold; read {} as float or double", to_string(type),
         dataset_.label);
  }
  if (!fits(dataset_.type, type) && !(type.kind == CellType::Kind::boolean && is_matlab_logical(dataset_))) {
    fail("{} holds {}, which {} cannot hold without loss; read it as {}", dataset_.label,
         type_text(dataset_.type), to_string(type), advice_for(dataset_.type, options.unpack));
  }
  memory_type_ = memory_type(dataset_.type, type);
  if (options.unpack) packing_.emplace(dataset_);
}

void Reading::fill(const AnyArray& into) const {
  if (into.shape() != shape_) {
    fail("{} has the shape {}{}, but the array is {}; make the array's grid with the dataset's shape",
         dataset_.label, shape_text(shape_), origin_.empty() ? "" : " at each step",
         shape_text(into.shape()));
  }
  into.write_on_host([&](std::byte* cells) {
    read_shard(dataset_, memory_type_, origin_, into.grid(), cells, {});
    const std::size_t count = into.grid().owned().size();
    finish_cells(dataset_.type, into.type(), cells, count);
    if (packing_) packing_->unpack(into.type(), cells, count);
  });
}

}  // namespace selvage::detail::io
