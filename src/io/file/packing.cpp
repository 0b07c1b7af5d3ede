#include "io/file/packing.hpp"

#include <algorithm>
#include <cmath>

#include "io/file/attributes.hpp"
#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

using Kind = CellType::Kind;

double factor(const Dataset& dataset, const char* name, double otherwise) {
  if (!has_attribute(dataset.id, name)) return otherwise;
  const Attribute attribute(dataset.id, name, dataset.label);
  if (!attribute.is_number() || attribute.count != 1) {
    fail("{} is not one number; mend it, or read without .unpack", attribute.label);
  }
  return static_cast<double>(attribute.numbers<long double>().front());
}

}  // namespace

Packing::Packing(const Dataset& dataset)
    : scale_(factor(dataset, "scale_factor", 1)), offset_(factor(dataset, "add_offset", 0)) {
  scaled_ = scale_ != 1 || offset_ != 0;
  const CellType stored = cell_type_in(dataset.type);
  const std::string is_unsigned = text_attribute(dataset.id, "_Unsigned");
  if (stored.kind == Kind::signed_integer && (is_unsigned == "true" || is_unsigned == "True")) {
    wrap_ = std::ldexp(1.0L, static_cast<int>(8 * stored.size));
  }
  missing_ = as_stored(dataset, "_FillValue");
  for (const long double value : as_stored(dataset, "missing_value")) missing_.push_back(value);
  restrict_to(dataset, "valid_min", true, false);
  restrict_to(dataset, "valid_max", false, true);
  restrict_to(dataset, "valid_range", true, true);
}

std::vector<long double> Packing::as_stored(const Dataset& dataset, const char* name) const {
  if (!has_attribute(dataset.id, name)) return {};
  const Attribute attribute(dataset.id, name, dataset.label);
  if (!attribute.is_number()) return {};
  const bool single_precision = cell_type_in(dataset.type) == cell_type_of<float>();
  const bool integers = H5Tget_class(attribute.type) == H5T_INTEGER;
  std::vector<long double> numbers = attribute.numbers<long double>();
  for (long double& number : numbers) {
    if (single_precision) number = static_cast<float>(number);
    if (integers && number < 0) number += wrap_;
  }
  return numbers;
}

void Packing::restrict_to(const Dataset& dataset, const char* name, bool low, bool high) {
  const std::vector<long double> bounds = as_stored(dataset, name);
  if (bounds.size() != (low && high ? 2 : 1)) return;
  // Floating bounds on packed integers can only be meant for the values.
  const bool on_values = scaled_ && H5Tget_class(dataset.type) == H5T_INTEGER &&
                         H5Tget_class(Attribute(dataset.id, name).type) == H5T_FLOAT;
  Interval& valid = on_values ? valid_values_ : valid_stored_;
  if (low) valid.low = bounds.front();
  if (high) valid.high = bounds.back();
}

template <class Real>
void Packing::unpack(Real* cells, std::size_t count) const {
  using Wide = std::common_type_t<Real, double>;
  const std::vector<Wide> missing(missing_.begin(), missing_.end());
  const auto outside = [](const Interval& valid) {
    return [low = static_cast<Wide>(valid.low), high = static_cast<Wide>(valid.high)](Wide number) {
      return number < low || number > high;
    };
  };
  const auto invalid_stored = outside(valid_stored_);
  const auto invalid_value = outside(valid_values_);
  const auto wrap = static_cast<Wide>(wrap_);
  for (std::size_t i = 0; i < count; ++i) {
    const Wide stored = cells[i] < 0 ? cells[i] + wrap : cells[i];
    const Wide value = scaled_ ? stored * scale_ + offset_ : stored;
    const bool absent =
        invalid_stored(stored) || invalid_value(value) || std::ranges::count(missing, stored) > 0;
    cells[i] = absent ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(value);
  }
}

void Packing::unpack(CellType type, std::byte* cells, std::size_t count) const {
  if (type.size == sizeof(float)) {
    unpack(reinterpret_cast<float*>(cells), count);
  } else if (type.size == sizeof(double)) {
    unpack(reinterpret_cast<double*>(cells), count);
  } else {
    unpack(reinterpret_cast<long double*>(cells), count);
  }
}

}  // namespace selvage::detail::io
