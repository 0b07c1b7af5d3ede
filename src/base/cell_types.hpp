#pragma once

#include <selvage/geometry/cell_type.hpp>

namespace selvage::detail {

/// The type of each half of a complex cell; any other type itself.
[[nodiscard]] constexpr CellType part_of(CellType type) {
  return type.kind == CellType::Kind::complex ? CellType{type.size / 2, CellType::Kind::floating} : type;
}

}  // namespace selvage::detail
