#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <selvage/geometry/scalar.hpp>

#include "base/cell_types.hpp"
#include "base/text.hpp"

namespace selvage::detail {

namespace {

using Kind = CellType::Kind;

/// Holds every 64-bit integer exactly, on the processors where it is wider than a double.
using Wide = long double;

/// Calls `visit` with a zero of the type of a cell, or of each half of a complex one.
template <class Visit>
void with_part(CellType type, const Visit& visit) {
  if (type.kind == Kind::boolean) return visit(false);
  type.is_computable() ? with_number(*real_number_of(type), visit) : visit(Wide{});
}

Wide load(CellType type, const std::byte* part) {
  Wide result = 0;
  with_part(type, [&](auto value) {
    std::memcpy(&value, part, sizeof(value));
    result = static_cast<Wide>(value);
  });
  return result;
}

/// False if the type cannot hold the value.
bool store(CellType type, Wide value, std::byte* part) {
  bool fits = false;
  with_part(type, [&]<class T>(T converted) {
    if constexpr (std::is_floating_point_v<T>) {
      converted = static_cast<T>(value);
      fits = std::isfinite(converted) == std::isfinite(value);
    } else {
      fits = value >= static_cast<Wide>(std::numeric_limits<T>::min()) &&
             value <= static_cast<Wide>(std::numeric_limits<T>::max()) && value == std::trunc(value);
      if (fits) converted = static_cast<T>(value);
    }
    std::memcpy(part, &converted, sizeof(T));
  });
  return fits;
}

}  // namespace

bool store_exactly(CellType type, long double value, std::byte* cell) {
  return store(type, value, cell) && (load(type, cell) == value || std::isnan(value));
}

Scalar::Scalar(CellType type, const void* value) : type_(type) {
  const auto* bytes = static_cast<const std::byte*>(value);
  if (type.size <= small_.size()) {
    std::copy_n(bytes, type.size, small_.data());
  } else {
    large_ = std::make_shared<const std::vector<std::byte>>(bytes, bytes + type.size);
  }
}

void Scalar::write(const char* call, CellType type, std::byte* cell) const {
  if (type == type_ || (type_.kind == Kind::opaque && type.size == type_.size)) {
    std::copy_n(data(), type.size, cell);
    return;
  }
  if (type_.kind == Kind::opaque) {
    fail("{}: the constant is a {}, but the cells are {}; give a constant of the cell type", call,
         to_string(type_), to_string(type));
  }
  const Wide real = load(type_, data());
  const Wide imaginary = type_.kind == Kind::complex ? load(type_, data() + part_of(type_).size) : 0;
  bool fits = false;
  if (type.kind == Kind::opaque) {
    std::fill_n(cell, type.size, std::byte{0});
    fits = real == 0 && imaginary == 0;
  } else if (type.kind == Kind::complex) {
    fits = store(type, real, cell) && store(type, imaginary, cell + part_of(type).size);
  } else {
    fits = imaginary == 0 && store(type, real, cell);
  }
  if (!fits) {
    fail("{}: the constant {}{} cannot be held by a cell of type {}; give one that can", call,
         static_cast<double>(real),
         imaginary == 0 ? "" : fmt::format("{:+}i", static_cast<double>(imaginary)), to_string(type));
  }
}

}  // namespace selvage::detail
