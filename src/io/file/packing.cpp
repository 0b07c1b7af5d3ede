#include "io/file/packing.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

#include "io/file/types.hpp"

namespace selvage::detail::io {

namespace {

using Kind = CellType::Kind;

double factor(const Variable& variable, const char* name, double otherwise) {
  const std::optional<Attribute> attribute = variable.attributes.find(name);
  if (!attribute) return otherwise;
  if (!attribute->is_number() || attribute->count != 1) {
    fail("{} is not one number; mend it, or read without .unpack", attribute->label);
  }
  return static_cast<double>(attribute->numbers<long double>().front());
}

/// Whether signed integers, of which there are `values`, stand for unsigned ones. `_Unsigned` says so, and so
/// does a valid range that only unsigned ones can fill.
bool stands_for_unsigned(const Variable& variable, long double values) {
  const std::string mark = variable.attributes.text("_Unsigned");
  if (!mark.empty()) return ::strcasecmp(mark.c_str(), "true") == 0;
  const auto integers = [&](const char* name) {
    const std::optional<Attribute> attribute = variable.attributes.find(name);
    const bool usable = attribute && H5Tget_class(attribute->type) == H5T_INTEGER;
    return usable ? attribute->numbers<long double>() : std::vector<long double>();
  };
  std::vector<long double> range = integers("valid_range");
  if (range.size() != 2) {
    range = integers("valid_min");
    for (const long double high : integers("valid_max")) range.push_back(high);
  }
  // Bounds of the variable's own type have wrapped round as its cells have.
  return range.size() == 2 && range[0] >= 0 &&
         (range[1] < 0 || (range[1] >= values / 2 && range[1] < values));
}

/// The values of the netCDF Users Guide, which cells have until they are written.
long double default_fill_of(CellType type) {
  const long double values = std::ldexp(1.0L, static_cast<int>(8 * type.size));
  const int from_the_end = type.size == sizeof(std::int64_t) ? 2 : 1;
  if (type.kind == Kind::signed_integer) return from_the_end - values / 2;
  if (type.kind == Kind::unsigned_integer) return values - from_the_end;
  return 9.9692099683868690e+36;
}

}  // namespace

Packing::Packing(const Variable& variable, bool default_fill)
    : scale_(factor(variable, "scale_factor", 1)), offset_(factor(variable, "add_offset", 0)) {
  scaled_ = scale_ != 1 || offset_ != 0;
  const CellType stored = cell_type_in(variable.type);
  const long double values = std::ldexp(1.0L, static_cast<int>(8 * stored.size));
  if (stored.kind == Kind::signed_integer && stands_for_unsigned(variable, values)) wrap_ = values;
  missing_ = as_stored(variable, "_FillValue");
  if (default_fill && missing_.empty()) {
    const long double fill = default_fill_of(stored);
    missing_.push_back(fill < 0 ? fill + wrap_ : fill);
  }
  for (const long double value : as_stored(variable, "missing_value")) missing_.push_back(value);
  restrict_to(variable, "valid_min", true, false);
  restrict_to(variable, "valid_max", false, true);
  restrict_to(variable, "valid_range", true, true);
}

std::vector<long double> Packing::as_stored(const Variable& variable, const char* name) const {
  const std::optional<Attribute> attribute = variable.attributes.find(name);
  if (!attribute || !attribute->is_number()) return {};
  const bool single_precision = cell_type_in(variable.type) == cell_type_of<float>();
  const bool integers = H5Tget_class(attribute->type) == H5T_INTEGER;
  std::vector<long double> numbers = attribute->numbers<long double>();
  for (long double& number : numbers) {
    if (single_precision) number = static_cast<float>(number);
    if (integers && number < 0) number += wrap_;
  }
  return numbers;
}

void Packing::restrict_to(const Variable& variable, const char* name, bool low, bool high) {
  const std::vector<long double> bounds = as_stored(variable, name);
  if (bounds.size() != (low && high ? 2 : 1)) return;
  // Floating bounds on packed integers can only be meant for the values.
  const bool on_values = scaled_ && H5Tget_class(variable.type) == H5T_INTEGER &&
                         H5Tget_class(variable.attributes.at(name).type) == H5T_FLOAT;
  Interval& valid = on_values ? valid_values_ : valid_stored_;
  if (low) valid.low = bounds.front();
  if (high) valid.high = bounds.back();
}

template <class Exact, class Real>
void Packing::unpack(const std::byte* from, std::byte* to, std::size_t count) const {
  using Stored = std::common_type_t<Exact, double>;
  using Value = std::common_type_t<Real, double>;
  const std::vector<Stored> missing(missing_.begin(), missing_.end());
  const auto outside = [](const Interval& valid) {
    return [low = static_cast<Stored>(valid.low), high = static_cast<Stored>(valid.high)](Stored number) {
      return number < low || number > high;
    };
  };
  const auto invalid_stored = outside(valid_stored_);
  const auto invalid_value = outside(valid_values_);
  const auto wrap = static_cast<Stored>(wrap_);
  const auto* const numbers = reinterpret_cast<const Exact*>(from);
  auto* const cells = reinterpret_cast<Real*>(to);
  for (std::size_t i = 0; i < count; ++i) {
    const Stored stored = numbers[i] < 0 ? numbers[i] + wrap : numbers[i];
    const auto rounded = static_cast<Value>(stored);
    const Value value = scaled_ ? rounded * scale_ + offset_ : rounded;
    const bool absent =
        invalid_stored(stored) || invalid_value(value) || std::ranges::count(missing, stored) > 0;
    cells[i] = absent ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(value);
  }
}

void Packing::unpack(CellType exact, const std::byte* stored, CellType type, std::byte* cells,
                     std::size_t count) const {
  if (exact != type) return unpack<long double, double>(stored, cells, count);
  if (type.size == sizeof(float)) return unpack<float, float>(stored, cells, count);
  if (type.size == sizeof(double)) return unpack<double, double>(stored, cells, count);
  unpack<long double, long double>(stored, cells, count);
}

}  // namespace selvage::detail::io
