// The one list of the cell types that kernels compute with.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <selvage/geometry/cell_type.hpp>
#include <selvage/geometry/indices.hpp>

namespace selvage::detail {

template <class T>
struct ComplexCell {
  using Part = T;
  T real;
  T imag;
};

// Each row is a name, the C++ type and its kind. The order is that of `selvage_type` in selvage.h.
#define SELVAGE_REAL_NUMBERS(X)           \
  X(i8, std::int8_t, signed_integer)      \
  X(i16, std::int16_t, signed_integer)    \
  X(i32, std::int32_t, signed_integer)    \
  X(i64, std::int64_t, signed_integer)    \
  X(u8, std::uint8_t, unsigned_integer)   \
  X(u16, std::uint16_t, unsigned_integer) \
  X(u32, std::uint32_t, unsigned_integer) \
  X(u64, std::uint64_t, unsigned_integer) \
  X(f32, float, floating)                 \
  X(f64, double, floating)
#define SELVAGE_NUMBERS(X)            \
  X(boolean, bool, boolean)           \
  SELVAGE_REAL_NUMBERS(X)             \
  X(c64, ComplexCell<float>, complex) \
  X(c128, ComplexCell<double>, complex)

#define SELVAGE_ROW(name, Type, kind) name,
enum class Number : std::uint8_t { SELVAGE_NUMBERS(SELVAGE_ROW) };
#undef SELVAGE_ROW

#define SELVAGE_ROW(name, Type, kind) CellType{sizeof(Type), CellType::Kind::kind},
inline constexpr std::array number_types = {SELVAGE_NUMBERS(SELVAGE_ROW)};
#undef SELVAGE_ROW

#define SELVAGE_ROW(name, Type, kind) Type,
template <Number Which>
using CellOfNumber =
    std::tuple_element_t<static_cast<std::size_t>(Which), std::tuple<SELVAGE_NUMBERS(SELVAGE_ROW) void>>;
#undef SELVAGE_ROW

[[nodiscard]] constexpr CellType type_of(Number number) { return number_types[static_cast<int>(number)]; }

/// Opaque cells and long doubles have none.
[[nodiscard]] constexpr std::optional<Number> number_of(CellType type) {
  const auto index = std::find(number_types.begin(), number_types.end(), type) - number_types.begin();
  return index < std::ssize(number_types) ? std::optional(static_cast<Number>(index)) : std::nullopt;
}

/// The type of each half of a complex cell. Any other type is its own part.
[[nodiscard]] constexpr CellType part_of(CellType type) {
  return type.kind == CellType::Kind::complex ? CellType{type.size / 2, CellType::Kind::floating} : type;
}

/// The real numbers that a cell is made of: a complex cell is two, and a bool is a byte.
[[nodiscard]] constexpr std::optional<Number> real_number_of(CellType type) {
  return type.kind == CellType::Kind::boolean ? Number::u8 : number_of(part_of(type));
}

/// Writes `value` as a cell of a real type, and returns whether the cell holds it exactly.
[[nodiscard]] bool store_exactly(CellType type, long double value, std::byte* cell);

/// Calls `visit` with a zero of that type, which is a real one. `visit` may be a function for the host alone.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Visit>
SELVAGE_HOST_DEVICE void with_number(Number number, const Visit& visit) {
#define SELVAGE_ROW(name, Type, kind) \
  case Number::name: return visit(static_cast<Type>(0));
  switch (number) {
    SELVAGE_REAL_NUMBERS(SELVAGE_ROW)
    default: break;
  }
#undef SELVAGE_ROW
}

}  // namespace selvage::detail
