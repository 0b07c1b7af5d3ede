#include "base/text.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cstring>
#include <ostream>

#include "base/cell_types.hpp"

namespace selvage::detail {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Index& first_index() {
  thread_local Index first = 0;
  return first;
}

std::string cell_text(CellType type, const std::byte* cell) {
  if (type.kind == CellType::Kind::boolean) return *cell == std::byte{0} ? "false" : "true";
  if (type.kind == CellType::Kind::complex)
    return fmt::format("({}, {})", cell_text(part_of(type), cell),
                       cell_text(part_of(type), cell + type.size / 2));
  std::string text = "...";
  const auto print = [&](auto value) {
    std::memcpy(&value, cell, sizeof(value));
    text = fmt::format("{}", +value);
  };
  if (const std::optional<Number> number = number_of(type)) with_number(*number, print);
  return text;
}

std::string shape_text(std::span<const Index> shape) {
  return shape.empty() ? "()" : fmt::format("{}", fmt::join(shape, "x"));
}

std::string point_text(std::span<const Index> point) { return fmt::format("({})", fmt::join(point, ", ")); }

std::string bytes_text(double bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
}

std::string axes_text(Index axes) { return fmt::format("{} {}", axes, axes == 1 ? "axis" : "axes"); }

int checked_axis(const char* call, Index axis, int axes) {
  if (axes == 0) fail("{}: there is no axis {}, because the array has no axes", call, axis);
  if (axis < -axes || axis >= axes) {
    fail("{}: there is no axis {}; with {}, give one from {} to {}", call, axis, axes_text(axes), -axes,
         axes - 1);
  }
  return static_cast<int>(axis < 0 ? axis + axes : axis);
}

void refuse_axis_count(std::size_t count, int limit) {
  fail("{} axes were given, but the limit is {}", count, limit);
}

std::string to_string(CellType type) {
  const std::size_t bits = 8 * type.size;
  switch (type.kind) {
    case CellType::Kind::boolean: return "bool";
    case CellType::Kind::signed_integer: return fmt::format("int{}", bits);
    case CellType::Kind::unsigned_integer: return fmt::format("uint{}", bits);
    case CellType::Kind::floating: return fmt::format("float{}", bits);
    case CellType::Kind::complex: return fmt::format("complex{}", bits);
    case CellType::Kind::opaque: break;
  }
  return fmt::format("{}-byte cell", type.size);
}

std::ostream& operator<<(std::ostream& out, const Indices<max_axes>& indices) {
  return out << point_text(indices);
}

}  // namespace selvage::detail
