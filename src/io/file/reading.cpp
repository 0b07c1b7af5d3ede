#include "io/file/reading.hpp"

#include <complex>

#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

bool is_matlab_logical(const Variable& variable) {
  return cell_type_in(variable.type) == cell_type_of<std::uint8_t>() &&
         variable.attributes.text("MATLAB_class") == "logical";
}

bool is_long_integer(hid_t stored) {
  return H5Tget_class(stored) == H5T_INTEGER && H5Tget_size(stored) == sizeof(std::int64_t);
}

/// The type to suggest for reading a stored one.
std::string advice_for(hid_t stored, bool unpack) {
  if (unpack && is_long_integer(stored)) return "float64";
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

Extents origin_of_step(const Variable& variable, Index step) {
  if (variable.shape.empty()) fail("{} has no axes, so it has no steps; leave .step out", variable.label);
  const Index steps = variable.shape[0];
  if (step < -steps || step >= steps) {
    fail("{} has {} steps, so there is no step {}; the first is 0 and the last -1", variable.label, steps,
         step);
  }
  Extents origin(variable.shape.size());
  origin[0] = step < 0 ? step + steps : step;
  return origin;
}

}  // namespace

void read_bytes(const Variable& variable, const Extents& origin, const AnyArray& into,
                const Progress& progress) {
  const std::size_t size = into.type().size;
  Bands(into.grid(), size, variable.grain(into.shape(), size, origin), {}, progress)
      .scatter(into, [&](const Box& band, std::byte* cells) {
        variable.read(hyperslab_of(band, origin), variable.type, cells);
      });
}

Reading::Reading(Variable variable, CellType type, const ReadOptions& options)
    : variable_(std::move(variable)), exact_type_(type) {
  variable_.require_plain_cells();
  if (options.step) origin_ = origin_of_step(variable_, *options.step);
  shape_ = variable_.array_shape(options.step ? 1 : 0);
  const bool unpacks = options.unpack || options.default_fill;
  if (unpacks && type.kind != CellType::Kind::floating) {
    fail(".unpack gives fractions and NaN, which {} cannot hold; read {} as float or double", to_string(type),
         variable_.label);
  }
  if (unpacks && type == cell_type_of<double>() && is_long_integer(variable_.type))
    exact_type_ = cell_type_of<long double>();
  if (!fits(variable_.type, exact_type_) &&
      !(type.kind == CellType::Kind::boolean && is_matlab_logical(variable_))) {
    fail("{} holds {}, which {} cannot hold without loss; read it as {}", variable_.label,
         type_text(variable_.type), to_string(type), advice_for(variable_.type, unpacks));
  }
  memory_type_ = memory_type(variable_.type, exact_type_);
  if (unpacks) packing_.emplace(variable_, options.default_fill);
}

void Reading::fill(const AnyArray& into) const {
  if (into.shape() != shape_) {
    fail("{} has the shape {}{}, but the array is {}; make the array's grid with the dataset's shape",
         variable_.label, shape_text(shape_), origin_.empty() ? "" : " at each step",
         shape_text(into.shape()));
  }
  const CellType type = into.type();
  std::vector<std::byte> wider;
  const auto read_band = [&](const Box& band, std::byte* cells) {
    const std::size_t count = band.size();
    if (exact_type_ != type) wider.resize(count * exact_type_.size);
    std::byte* const exact = exact_type_ != type ? wider.data() : cells;
    variable_.read(hyperslab_of(band, origin_), memory_type_, exact);
    finish_cells(variable_.type, exact_type_, exact, count);
    if (packing_) packing_->unpack(exact_type_, exact, type, cells, count);
  };
  Bands(into.grid(), type.size, variable_.grain(shape_, type.size, origin_)).scatter(into, read_band);
}

}  // namespace selvage::detail::io
